from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.smoothing.feeds import TOOLS, feed, feeds, seen, smooth
from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing, parse_window
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.tracking.tracker import Tracker


def near(frames, at, reach):
    """Nearest first, and the past before the future."""
    return sorted(range(max(0, at - reach), min(frames, at + reach + 1)), key=lambda i: abs(i - at))


def plain_label(labels, at):
    if labels[at] and [labels[i] for i in near(len(labels), at, 3)].count(labels[at]) > 1:
        return labels[at]
    for reach in range(2, 31):
        votes = Counter(labels[i] for i in near(len(labels), at, reach))
        missing = votes.pop(None, 0)
        if votes and max(votes.values()) >= missing:
            return votes.most_common(1)[0][0]
    return None


def plain_box(boxes, at):
    sightings = [i for i in range(at + 1) if boxes[i]]
    if not sightings or at - sightings[-1] > 30:
        return None
    last = sightings[-1]
    if len(sightings) == 1 or last - sightings[-2] > 30:
        return np.array(boxes[last])
    moved = np.subtract(boxes[last], boxes[sightings[-2]]).reshape(2, 2).mean(axis=0)
    return boxes[last] + np.tile(moved, 2) * (at - last) / (last - sightings[-2])


def plain_rules(raw):
    """The rules on a whole sequence at 30 fps, by frame number."""
    filled = [plain_box([hand.box for hand in raw], at) for at in range(len(raw))]
    for at in range(len(raw)):
        label, box = plain_label([hand.tool for hand in raw], at), None
        if label and filled[at] is not None:
            used = [i for i in near(len(raw), at, 2) if filled[i] is not None]
            weights = [0.7 if abs(i - at) == 2 else 1 for i in used]
            box = pytest.approx(np.average([filled[i] for i in used], 0, weights), abs=1e-4)
        yield label, box


@given(feeds(steady=True), st.sampled_from([1.0, 2.0, OFFLINE]))
def test_a_delay_that_covers_their_reach_gives_the_whole_sequence_rules(observations, delay_s):
    expected = plain_rules([unsmoothed(one, TOOLS).left for one in observations])
    for state, (label, box) in zip(smooth(observations, "window", delay_s), expected, strict=True):
        assert (state.left.tool, state.left.box) == (label, box)


@given(feeds(steady=True), st.sampled_from([0, 1, 5]))
def test_a_short_delay_uses_the_future_that_it_has(observations, ahead):
    labels = [unsmoothed(one, TOOLS).right.tool for one in observations]
    expected = [plain_label(labels[: at + ahead + 1], at) for at in range(len(labels))]
    assert [state.right.tool for state in smooth(observations, "window", ahead / 30)] == expected


def test_a_lone_label_gives_way_but_a_pair_stays():
    tools = ["empty"] * 5 + ["forceps"] + ["empty"] * 5 + ["scissors"] * 2 + ["empty"] * 5
    states = smooth(feed([seen(tool) for tool in tools]), "window", 1)
    assert [state.left.tool for state in states] == [*tools[:5], "empty", *tools[6:]]


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_missing_box_keeps_its_velocity_and_a_lost_hand_becomes_absent(fps):
    left = [seen(x=300 * frame / fps) for frame in range(2 * fps)] + [None] * 2 * fps
    states = smooth(feed(left, fps=fps), "window", 0.1)
    imputed = states[round(2.2 * fps)].left
    assert (imputed.source, imputed.box[0]) == ("imputed", pytest.approx(660))
    assert {state.left.source for state in states[3 * fps :]} == {"absent"}


def with_window(entries, left):
    settings = Smoothing("window", window=parse_window(entries))
    return [state.left for state in Tracker(settings, TOOLS, (0, 0, 999, 999)).follow(feed(left))]


def test_the_weights_are_settings():
    moving = [seen(x=100.0 + 10 * frame) for frame in range(9)]
    assert with_window(["weights=3,1,0"], moving)[4].box[0] == pytest.approx(132.5)
    assert with_window(["Weights = 1"], moving)[0].box[0] == 100


def test_the_sizes_are_settings():
    pair = [seen()] * 8 + [seen("forceps"), seen(), seen("forceps")] + [seen()] * 8
    tools = [with_window([f"neighbours={n}"], pair)[8].tool for n in (3, 1, 0)]
    assert tools == ["forceps", "empty", "forceps"]
    gap = [seen("forceps")] * 6 + [seen()] * 2 + [None] + [seen()] + [seen("forceps")] * 6
    assert [with_window([f"votes={n}"], gap)[8].tool for n in (5, 11)] == ["empty", "forceps"]
    lost = [seen()] * 20 + [None] * 5 + [seen()] * 20
    assert [with_window([f"limit={n}"], lost)[23].source for n in (30, 3)] == ["imputed", "absent"]


@pytest.mark.parametrize(
    "entry",
    ["votes=4", "votes=-1", "votes=2.5", "limit=1", "weights=1,1", "weights=1,0,1", "size=3"],
)
def test_a_wrong_window_is_refused(entry):
    with pytest.raises(SettingsError, match=entry.partition("=")[0]):
        parse_window([entry])
