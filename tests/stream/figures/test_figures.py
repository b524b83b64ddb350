import math
import random
from dataclasses import asdict

import pytest

from tests.stream.figures.series import series_of
from tests.stream.results.scripted import HAND_PX, HELPING, SEWING, observations, still
from toolsight.stream.figures import tool_use
from toolsight.stream.figures.summary import measure
from toolsight.stream.hands.states import Segment
from toolsight.stream.report.wording import clock, duration
from toolsight.stream.tracking.records import Outage

HOLDING = [("empty", 2), ("forceps", 20)]


def summarise(seen):
    return asdict(measure(series_of(seen)))


def sutures_of(*script):
    segments, time_s = [], 0
    for tool, seconds in script:
        segments.append(Segment("right", tool, time_s, time_s + seconds, 0, 0))
        time_s += seconds
    return tool_use.sutures(segments)


def test_figures_of_one_suture():
    summary = summarise(observations())
    assert summary["warnings"] == []
    assert (summary["doubtful"], summary["uncertain"]) == ([], [])
    (suture,) = summary["procedure"].pop("sutures")
    assert (suture["start"], suture["end"]) == (1, 15)
    assert suture["hands"]["right"]["path_length"] == summary["hands"]["right"]["path_length"]
    assert summary["procedure"] == {
        "active": {"start": 1, "end": 15},
        "active_duration": 14,
        "time_per_suture": 14,
        "dominant_hand": "right",
        "hand_width_px": HAND_PX,
        "idle_time": 0,
        "coordination": None,
        "outage_time": 0,
        "starts_mid_work": False,
        "stops_mid_work": False,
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


def test_an_outage_is_time_unseen_and_not_active():
    seen = list(observations())
    summary = summarise([*seen[:50], Outage(5), *seen[100:]])
    assert summary["hands"]["left"]["seen_share"] == pytest.approx(0.75, abs=0.01)
    assert (summary["procedure"]["active_duration"], summary["procedure"]["outage_time"]) == (9, 5)


def test_faint_hands_mean_that_the_detector_does_not_fit():
    summary = summarise(observations(score=0.4))
    assert not summary["detector_fits"]
    assert summary["warnings"][0].startswith("The detector does not seem to fit this camera")


def test_the_general_network_is_not_held_to_the_fast_ones_scores():
    seen = (one._replace(network="general") for one in observations(score=0.4))
    assert summarise(seen)["warnings"] == []


def test_idle_time_is_no_misfit():
    idle = [(None, 600)]
    summary = summarise(observations(HELPING + idle + HELPING, SEWING + idle + SEWING))
    assert (summary["warnings"], summary["hands"]["left"]["active_seen_share"]) == ([], 1)
    assert summary["procedure"]["active_duration"] == 28
    nobody = summarise(observations(idle, idle))
    assert (nobody["detector_fits"], nobody["warnings"][0][:16]) == (True, "Hardly any hands")


def test_idle_time_needs_both_hands_at_rest():
    def pausing(hand, time_s):
        pause = (5, 10) if hand else (7, 12)
        return 30 * (min(time_s, pause[0]) + max(time_s - pause[1], 0)) * 2, 240

    summary = summarise(observations(HOLDING, HOLDING, 30, pausing))
    assert summary["procedure"]["idle_time"] == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(("lag_s", "coordination"), [(0, 1), (1, -1)])
def test_coordination_tells_hands_that_move_as_one_from_hands_that_take_turns(lag_s, coordination):
    def surging(hand, time_s):
        return 100 * time_s + 25 * math.sin(math.pi * (time_s + hand * lag_s)), 240

    found = summarise(observations(HOLDING, HOLDING, 30, surging))["procedure"]["coordination"]
    assert found == pytest.approx(coordination, abs=0.01)


def test_working_area_and_jerk_of_a_circle():
    def circle(hand, time_s):
        radius = HAND_PX * (hand + 1)
        return radius * math.cos(time_s * math.pi / 2), radius * math.sin(time_s * math.pi / 2)

    hands = summarise(observations(HOLDING, HOLDING, 30, circle))["hands"]
    for radius, hand in enumerate(hands.values(), 1):
        assert hand["working_area"] == pytest.approx(math.pi * radius**2, rel=0.01)
        assert hand["jerk"] == pytest.approx(radius * (math.pi / 2) ** 3, rel=0.08)
    resting = summarise(observations(path=still))["hands"]["left"]
    assert (resting["working_area"], resting["jerk"]) == (0, 0)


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


def test_times_never_read_sixty():
    assert [duration(s) for s in (59.94, 59.96, 119.6, 3599.6)] == [
        "59.9 s",
        "1 min 00 s",
        "2 min 00 s",
        "1 h 00 min",
    ]
    assert [clock(s) for s in (59.9, 3661)] == ["0:59", "1:01:01"]
