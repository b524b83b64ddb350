from collections import Counter

import numpy as np

from toolsight.stream.hands.states import Candidate, Hand, HandState, Observation, absent
from toolsight.training.hands.frame_choice import Glimpse, choose_frames, pick_frames

SURE, TORN, NOTHING = (0.95, 0.01), (0.5, 0.45), (0.01, 0.01)


def glimpses(*frames):
    """Each frame is a grey level and the scores of both hands."""
    return [
        Glimpse.of(
            Observation(index, index / 4, ((Candidate((0, 0, 9, 9), scores),),) * 2),
            np.full((48, 64, 3), grey, np.uint8),
        )
        for index, (grey, scores) in enumerate(frames)
    ]


def test_rare_doubtful_frames_and_misses_are_picked_among_many_sure_ones():
    frames = [(grey, SURE) for grey in range(200)]
    frames[50], frames[120], frames[170] = (50, TORN), (120, TORN), (170, NOTHING)
    chosen = choose_frames(glimpses(*frames), 2, 5)
    assert (chosen[50], chosen[120], chosen[170]) == ("uncertain", "uncertain", "nothing_found")
    assert Counter(chosen.values())["varied"] == 2


def test_a_long_idle_stretch_does_not_crowd_out_the_rest():
    idle = [(10 + index % 3, SURE) for index in range(300)]
    chosen = choose_frames(glimpses(*idle, (90, SURE), (160, SURE), (240, SURE)), 2, 4)
    assert list(chosen)[1:] == [300, 301, 302]


def test_a_frozen_picture_is_picked_once():
    assert len(choose_frames(glimpses(*[(80, SURE), (80, TORN)] * 20), 2, 10)) == 1


def test_a_camera_that_the_model_cannot_read_still_fills_the_count():
    chosen = choose_frames(glimpses(*[(grey, NOTHING) for grey in range(0, 250, 5)]), 2, 12)
    assert list(chosen.values()) == ["nothing_found"] * 12


def recording():
    """Two minutes: an empty bench, then sewing, with a short use of the scissors."""
    for frame in range(3600):
        tool, x = (
            "scissors" if 2000 <= frame < 2090 else "needle_driver",
            200 + abs(frame % 200 - 100),
        )
        left = Hand("left", "forceps", 0.9, (400, 200, 500, 300), "detected")
        right = Hand("right", tool, 0.9, (x, 200, x + 100, 300), "detected")
        hands = (left, right) if frame >= 900 else (absent("left"), absent("right"))
        yield HandState(frame, frame / 30, *hands)


def test_a_few_frames_show_each_tool_at_work_and_are_far_apart():
    frames = [state.frame for state in pick_frames(recording(), 5)]
    assert len(frames) == 5
    assert any(2015 <= frame < 2075 for frame in frames)
    assert sum(frame < 900 for frame in frames) <= 1
    assert min(np.diff(frames)) > 30
    more = [state.frame for state in pick_frames(recording(), 5, taken=frames)]
    assert min(np.diff(sorted(frames + more))) > 15


def test_frames_are_picked_where_no_hand_was_found_too():
    unseen = [state for state in recording() if state.frame < 900]
    assert min(np.diff([state.frame for state in pick_frames(unseen, 5)])) > 200
    assert (len(pick_frames(unseen[:2], 5)), pick_frames([], 5)) == (2, [])
