import math
import random
import tracemalloc

import pytest

from tests.stream.report.scripted import HAND_PX, HELPING, SEWING, TOOLS, observations, still
from toolsight.stream.hands.states import Segment
from toolsight.stream.report import tool_use
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.report.wording import clock, duration
from toolsight.stream.results.segments import Segmenter
from toolsight.stream.smoothing.methods import unsmoothed

HOLDING = [("empty", 2), ("forceps", 20)]


def summarise(seen):
    figures, segmenter = ProcedureFigures(), Segmenter(0.1)
    for observation in seen:
        figures.observe(observation)
        figures.add(unsmoothed(observation, TOOLS))
        segmenter.add(unsmoothed(observation, TOOLS))
    return figures.summarise(segmenter.segments())


def sutures_of(*script):
    segments, time_s = [], 0
    for tool, seconds in script:
        segments.append(Segment("right", tool, time_s, time_s + seconds, 0, 0))
        time_s += seconds
    return tool_use.sutures(segments)


def test_figures_of_one_suture():
    summary = summarise(observations())
    assert summary["warnings"] == []
    assert summary["procedure"] == {
        "active": {"start": 1, "end": 15},
        "active_duration": 14,
        "sutures": [{"start": 1, "end": 15}],
        "time_per_suture": 14,
        "dominant_hand": "right",
        "hand_width_px": HAND_PX,
    }
    right = summary["hands"]["right"]
    assert right["time_per_tool"] == {"empty": 7, "needle_driver": 11, "scissors": 2}
    assert (right["tool_changes"], right["seen_share"]) == (4, 1)
    assert right["uses_per_tool"] == {"needle_driver": 1, "scissors": 1}
    assert summarise(observations(SEWING, HELPING))["procedure"]["dominant_hand"] == "left"


@pytest.mark.parametrize("fps", [5, 10, 25, 30, 60])
def test_path_length_is_the_same_at_any_frame_rate_and_with_a_larger_box(fps):
    hands = summarise(observations(HOLDING, HOLDING, fps))["hands"]
    # A few frames at each end of a stretch are lost.
    assert hands["right"]["path_length"] == pytest.approx(20, abs=0.4 + 2 / fps)
    assert hands["left"]["mean_speed"] == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_movements_are_counted_between_pauses(fps):
    def reaching(hand, time_s):
        moves, phase = divmod(time_s, 2)
        return 200 + 100 * math.cos(math.pi * (moves + min(phase, 1))), 240

    assert (
        summarise(observations(HOLDING, HOLDING, fps, reaching))["hands"]["left"]["movements"] == 10
    )


def test_a_jittering_box_is_no_movement():
    noise = random.Random(0)
    seen = observations(HOLDING, HOLDING, 30, lambda *_: (noise.gauss(200, 2), noise.gauss(200, 2)))
    left = summarise(seen)["hands"]["left"]
    assert left["movements"] == 0
    assert left["mean_speed"] < 0.1


@pytest.mark.parametrize("between", [[], [(None, 2)]])
def test_a_jump_at_a_tool_change_or_out_of_view_adds_no_path(between):
    script = [("forceps", 5), *between, ("forceps" if between else "scissors", 5)]
    seen = observations(script, script, path=lambda _, time_s: (100 if time_s < 5 else 400, 240))
    left = summarise(seen)["hands"]["left"]
    assert (left["path_length"], left["tool_changes"]) == (0, 0 if between else 1)


def test_a_poorly_seen_hand_is_named():
    summary = summarise(observations([("forceps", 4), (None, 16)], [("forceps", 20)]))
    assert summary["hands"]["left"]["seen_share"] == pytest.approx(0.2, abs=0.01)
    assert summary["hands"]["left"]["unknown_time"] == 16
    assert (summary["poorly_seen"], summary["detector_fits"]) == (["left"], True)
    assert "left hand was seen only 20%" in summary["warnings"][0]


def test_an_empty_room_before_the_work_is_no_warning():
    summary = summarise(observations([(None, 100), *HELPING], [(None, 100), *SEWING]))
    assert summary["hands"]["left"]["seen_share"] == pytest.approx(1 / 6, abs=0.01)
    assert summary["warnings"] == []


def test_an_outage_is_time_unseen():
    seen = [o for o in observations() if not 5 <= o.time_s < 15]
    assert summarise(seen)["hands"]["left"]["seen_share"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("script", [{"score": 0.4}, {"left": [(None, 9)], "right": [(None, 9)]}])
def test_faint_or_missing_hands_mean_that_the_detector_does_not_fit(script):
    summary = summarise(observations(**script))
    assert not summary["detector_fits"]
    assert summary["warnings"][0].startswith("The detector does not seem to fit this camera")


@pytest.mark.parametrize("frames", [0, 1, 2, 3])
def test_too_few_frames_give_no_motion_figures(frames):
    script = [("forceps", frames / 30)]
    left = summarise(observations(script, script, 30))["hands"]["left"]
    assert (left["seen_share"], left["path_length"]) == (min(frames, 1), None)


def test_what_ends_a_suture():
    sew, cut, rest = ("needle_driver", 20), ("scissors", 2), ("empty", 5)
    assert sutures_of(cut, sew) == []
    assert sutures_of(sew, cut, rest, sew, cut) == [(0, 22), (27, 49)]
    assert sutures_of(sew, cut, rest, cut) == [(0, 29)]
    assert sutures_of(sew, ("scissors", 0.5), sew, cut) == [(0, 42.5)]


def test_twelve_hours_would_take_under_six_megabytes():
    script = [("forceps", 25), ("empty", 5)] * 10
    states = [unsmoothed(seen, TOOLS) for seen in observations(script, script, path=still)]
    tracemalloc.start()
    figures = ProcedureFigures()
    for state in states:
        figures.add(state)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held * 12 * 12 < 6e6


def test_times_never_read_sixty():
    assert [duration(s) for s in (59.94, 59.96, 119.6, 3599.6)] == [
        "59.9 s",
        "1 min 00 s",
        "2 min 00 s",
        "1 h 00 min",
    ]
    assert [clock(s) for s in (59.9, 3661)] == ["0:59", "1:01:01"]
