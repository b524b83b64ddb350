from itertools import groupby, pairwise

import numpy as np
import pytest

from tests.stream.smoothing.feeds import feed, seen, smooth
from toolsight.stream.settings.smoothing import OFFLINE

every_rate = pytest.mark.parametrize("fps", [10, 30, 60])
every_delay = pytest.mark.parametrize("delay_s", [0, 1, OFFLINE])


def script(*stretches, fps=30):
    """Each stretch is its seconds, and what is seen in them."""
    return [entry for seconds, entry in stretches for _ in range(round(seconds * fps))]


def left_hand(left, delay_s, fps=30):
    return [state.left for state in smooth(feed(left, fps=fps), "markov", delay_s)]


def order(values):
    return [value for value, _ in groupby(values)]


@every_rate
@every_delay
def test_a_burst_of_confusion_is_no_tool_change(fps, delay_s):
    held = (3, seen("needle_driver"))
    hands = left_hand(script(held, (0.4, seen("empty", 0.55)), held, fps=fps), delay_s, fps)
    assert order(hand.tool for hand in hands) == ["needle_driver"]


@every_rate
@every_delay
def test_the_short_gap_between_two_tools_survives(fps, delay_s):
    left = script((3, seen("needle_driver")), (0.4, seen("empty")), (3, seen("scissors")), fps=fps)
    tools = [hand.tool for hand in left_hand(left, delay_s, fps)]
    assert order(tools) == ["needle_driver", "empty", "scissors"]
    assert tools.index("scissors") / fps == pytest.approx(3.4, abs=0.11 if delay_s else 0.3)


@every_delay
def test_a_tool_that_is_only_ever_seen_weakly_still_wins(delay_s):
    hands = left_hand(script((3, seen("empty")), (5, seen("forceps", 0.35))), delay_s)
    assert {hand.tool for hand in hands[6 * 30 :]} == {"forceps"}


@every_rate
@every_delay
def test_a_hand_out_of_view_loses_its_box_and_then_its_tool(fps, delay_s):
    gone = left_hand(script((1, seen("forceps")), (5, None), fps=fps), delay_s, fps)[fps:]
    assert [hand.source for hand in gone] == ["imputed"] * fps + ["absent"] * 4 * fps
    assert [hand.tool for hand in gone] == ["forceps"] * 3 * fps + [None] * 2 * fps
    assert all(a.confidence > b.confidence for a, b in pairwise(gone[: 3 * fps + 1]))


@pytest.mark.parametrize("score", [0.4, 0.9])
def test_confidence_follows_the_detector(score):
    hands = left_hand(script((3, seen("forceps", score))), 1)
    assert hands[45].confidence == pytest.approx(score, abs=0.01)


def test_a_gap_is_interpolated_only_with_look_ahead():
    left = script((1, seen(x=100)), (0.8, None), (1, seen(x=180)))
    causal, ahead = (
        [hand.box[0] for hand in left_hand(left, delay_s)[30:54]] for delay_s in (0, 1)
    )
    assert causal == pytest.approx([100] * 24)
    assert ahead == sorted(ahead)
    assert ahead[12] == pytest.approx(140, abs=8)


@every_delay
def test_a_box_that_jumps_away_for_a_moment_is_rejected(delay_s):
    hands = left_hand(script((1, seen()), (0.1, seen(x=500)), (1, seen())), delay_s)
    assert [hand.box[0] for hand in hands] == pytest.approx([100] * 63)
    assert order(hand.source for hand in hands) == ["detected", "imputed", "detected"]


@pytest.mark.parametrize(("delay_s", "late_frames"), [(0, 8), (1, 0)])
def test_after_a_cut_the_hand_is_found_again(delay_s, late_frames):
    hands = left_hand(script((1, seen()), (1, seen(x=500))), delay_s)
    expected = [100] * (30 + late_frames) + [500] * (30 - late_frames)
    assert [hand.box[0] for hand in hands] == pytest.approx(expected)
    assert sum(hand.source == "imputed" for hand in hands) == late_frames


@every_delay
def test_a_bystander_must_outscore_the_surgeon_for_long(delay_s):
    surgeon = seen("forceps", 0.7)
    both = [seen("empty", 0.9, x=500), surgeon]
    brief = left_hand(script((1, surgeon), (0.8, both), (1, surgeon)), delay_s)
    assert {(hand.tool, round(hand.box[0])) for hand in brief} == {("forceps", 100)}
    lasting = left_hand(script((1, surgeon), (3, both)), delay_s)
    assert (lasting[-1].tool, round(lasting[-1].box[0])) == ("empty", 500)


@every_delay
@pytest.mark.parametrize("as_left", [seen(score=0.6), None])
def test_one_hand_seen_as_both_stays_with_its_track(delay_s, as_left):
    left = script((1, seen()), (0.2, as_left), (1, seen()))
    right = script((1, None), (0.2, seen(score=0.8, x=104)), (1, None))
    states = smooth(feed(left, right), "markov", delay_s)
    assert {state.right.tool for state in states} == {None}
    assert all(state.left.box for state in states)


def test_a_hand_first_taken_for_the_wrong_side_is_handed_over():
    left = script((0.1, seen(score=0.5)), (3, seen(score=0.3)))
    right = script((0.1, None), (3, seen(score=0.8)))
    last = smooth(feed(left, right), "markov", 0)[-1]
    assert (last.left.source, last.right.source) == ("absent", "detected")


def test_hands_that_cross_are_both_followed():
    left, right = (
        [seen(x=x, y=y) for x in xs] for xs, y in [(range(0, 300, 5), 0), (range(300, 0, -5), 30)]
    )
    states = smooth(feed(left, right), "markov", 1)
    assert {hand.source for state in states for hand in state.hands} == {"detected"}


def test_a_faint_candidate_continues_a_track_for_a_while_but_starts_none():
    faint = seen(score=0.15)
    hands = left_hand(script((1, faint), (1, seen()), (6, faint)), 0)
    assert order(hand.source for hand in hands) == ["absent", "detected", "imputed", "absent"]
    assert hands[4 * 30].source == "detected"


def test_both_hands_are_served_alike():
    hand = script((1, seen("needle_driver")), (0.3, seen("forceps", 0.6)), (1, None), (1, seen()))
    as_right = smooth(feed([None] * len(hand), hand), "markov", 1)
    assert [state.right[1:] for state in as_right] == [left[1:] for left in left_hand(hand, 1)]


@pytest.mark.parametrize("zoom", [1, 8])
@pytest.mark.parametrize(("delay_s", "share"), [(0, 0.65), (1, 0.3)])
def test_jitter_falls_at_any_resolution(delay_s, share, zoom):
    path = 30 * np.sin(np.arange(300) / 30)
    noise = np.random.default_rng(0).normal(0, 1.5, 300)
    hands = left_hand([seen(x=zoom * x, size=zoom * 100) for x in path + noise], delay_s)
    error = np.array([hand.box[0] for hand in hands]) / zoom - path
    assert np.diff(error).std() < share * np.diff(noise).std()
    assert error.std() < noise.std()
