"""What is learned from, what is kept back, and what is refused. No network is trained."""

import numpy as np
import pytest

import toolsight
from tests.media import quadrants
from tests.stream.results.scripted import write_results
from toolsight.stream.errors import InputError
from toolsight.stream.tracking.edits import boxed_frames
from toolsight.stream.video.frame import Frame
from toolsight.training.teach import checks
from toolsight.training.teach.moments import APART_S, checked_moments, plain_moments, range_moments
from toolsight.training.teach.shots import Mark, Shot

BOX = 0.1, 0.1, 0.4, 0.4


def shot(shade, *marks):
    return Shot(np.full((4, 4, 3), shade, np.uint8), marks, "boxes", False, f"still {shade}")


def moments_after(tmp_path, *edits):
    results = write_results(tmp_path / "case")
    toolsight.edit(results, *edits)
    return checked_moments(results.series(), boxed_frames(results.edits()), 60, "case.mp4")


def test_only_what_a_person_checked_is_learned_and_its_end_is_kept_back(tmp_path):
    moments = moments_after(tmp_path, toolsight.SetTool("left", 3, 10, "scissors"))
    assert {tuple((m.side, m.tool, m.checked) for m in moment.marks) for moment in moments} == {
        (("left", "scissors", True), ("right", "needle_driver", False))
    }
    learned, kept_back = ([m.time_s for m in moments if m.held_out == out] for out in (False, True))
    assert 3.35 < min(learned) < max(learned) <= min(kept_back) - APART_S + 1e-6
    assert max(kept_back) < 9.65
    assert (len(learned), len(kept_back)) == (pytest.approx(44, abs=4), 12)


def test_a_box_that_contradicts_the_checked_timeline_is_named(tmp_path):
    boxes = toolsight.SetBoxes(50, 5.0, (toolsight.LabelledBox("left", "empty", (9, 9, 90, 90)),))
    with pytest.raises(InputError, match=r"case.mp4 at 5.0 s: .* left hand empty, but .* forceps"):
        moments_after(tmp_path, toolsight.Confirm(None, 0, 20), boxes)


def test_a_short_use_of_a_tool_gets_more_than_its_share():
    left = ["empty"] * 3000 + ["scissors"] * 60
    learned = [m for m in range_moments([left, []], 30, None, 50) if not m.held_out]
    scissors = [m.time_s for m in learned if m.marks == (Mark("left", "scissors", None),)]
    assert 3 <= len(scissors) <= 6
    assert all(100.3 < time_s < 101.7 for time_s in scissors)


def test_plain_frames_keep_away_from_labelled_ones():
    taken = range_moments([["empty"] * 150, []], 30, None, 50)
    times_s = [moment.time_s for moment in plain_moments((0, 10), taken, 6)]
    assert len(times_s) == 6
    assert min(times_s) > 5


def test_a_shot_is_cropped_masked_and_turned_back_with_its_boxes():
    picture = quadrants()
    height, width, _ = picture.shape
    view = toolsight.View(mirror=True, crop=(0, 0, 1, 0.5), masks=[(0, 0, 0.25, 0.5)])
    marks = [
        Mark("left", "empty", (0, 0, width / 4, height / 4)),
        Mark("right", "empty", (0, 0.6 * height, width, height)),
    ]
    taken = Shot.of(Frame.from_rgb(picture, view), marks, "boxes", False, "case")
    assert taken.marks == (Mark("left", "empty", (0.75, 0, 1, 0.5)),)
    assert taken.picture[:, -width // 5 :].max() <= 2
    np.testing.assert_allclose(taken.picture[5, 5], picture[5, -5], atol=4)


@pytest.mark.parametrize(
    ("shots", "cause"),
    [
        ([shot(1, Mark("left", "empty", BOX), Mark("right", "empty", BOX))], "boxed both as left"),
        ([shot(1, Mark("left", tool, BOX)) for tool in ("empty", "forceps")], "are one picture"),
    ],
)
def test_contradictions_are_refused(shots, cause):
    with pytest.raises(InputError, match=cause):
        checks.require_consistent(shots)


def test_too_few_labels_get_a_message_that_says_what_to_add():
    shots = [shot(shade, Mark("left", "empty", BOX)) for shade in range(2)]
    with pytest.raises(InputError, match="hands in 2 frames: box the hands in 3"):
        checks.require_enough(shots, ["empty"], plain_will_do=True)
    with pytest.raises(InputError, match="new tool clamp is in one frame only"):
        checks.require_enough([*shots, shot(3, Mark("left", "clamp", BOX))], ["empty"], False)


def test_the_only_frame_of_a_tool_is_not_kept_back():
    tools = "empty", "empty", "scissors", "empty", "empty"
    shots = checks.with_some_kept_back([shot(n, Mark("left", t, BOX)) for n, t in enumerate(tools)])
    assert [s.marks[0].tool for s in shots if s.held_out] == ["empty"]
