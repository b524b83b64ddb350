"""Frames that were not looked at, and outages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.smoothing.feeds import TOOLS, feed, feeds, seen
from toolsight.stream.hands.states import NotLooked
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing
from toolsight.stream.tracking.records import Fault, Outage
from toolsight.stream.tracking.tracker import Tracker

REGION = 0, 0, 2000, 1000
methods = st.sampled_from(["none", "window", "markov"])
delays = st.sampled_from([0.0, 0.1, 1.0, OFFLINE])


def thinned(observations, every):
    return [NotLooked(*one[:2]) if n % every else one for n, one in enumerate(observations)]


def follow(records, method="markov", delay_s=2.0):
    return list(Tracker(Smoothing(method, delay_s), TOOLS, REGION).follow(records))


@given(feeds(), st.sampled_from([2, 3, 10, 100]), methods, delays)
def test_each_frame_comes_out_once_and_in_time(observations, every, method, delay_s):
    tracker, records = (
        Tracker(Smoothing(method, delay_s), TOOLS, REGION),
        thinned(observations, every),
    )
    states = []
    for pushed, record in enumerate(records, 1):
        states += tracker.push(record)
        if len(states) < pushed:
            assert record.time_s - records[len(states)].time_s < tracker.delay <= delay_s
    states += tracker.flush()
    assert [state[:2] for state in states] == [record[:2] for record in records]
    for record, state in zip(records, states, strict=True):
        for hand in state.hands:
            assert hand.source != ("detected" if isinstance(record, NotLooked) else "interpolated")
            assert (hand.box is None) == (hand.source == "absent")


@given(feeds(), st.sampled_from([2, 3, 10]), methods, delays)
def test_advancing_through_a_stall_changes_no_state(observations, every, method, delay_s):
    tracker, records = (
        Tracker(Smoothing(method, delay_s), TOOLS, REGION),
        thinned(observations, every),
    )
    states = []
    for record in records:
        states += tracker.advance(record.time_s - 1e-3) + tracker.push(record)
    assert states + tracker.flush() == follow(records, method, delay_s)


@pytest.mark.parametrize("method", ["none", "window", "markov"])
@pytest.mark.parametrize("every", [3, 6, 10, 30])
def test_a_moving_hand_is_followed_between_looks(method, every):
    moving = [seen("forceps" if n < 90 else "scissors", x=100.0 + 2 * n) for n in range(181)]
    hands = [state.left for state in follow(thinned(feed(moving), every), method)]
    assert all(hand.seen for hand in hands)
    assert [hand.box[0] for hand in hands] == pytest.approx([one.box[0] for one in moving], abs=4)
    changed = [hand.tool for hand in hands].index("scissors")
    assert abs(changed - 90) <= every
    assert {hand.tool for hand in hands[changed:]} == {"scissors"}


def test_without_look_ahead_a_box_stays_until_the_next_look():
    states = follow(thinned(feed([seen(x=100.0 + 4 * n) for n in range(60)]), 6), delay_s=0)
    assert {state.left.box for state in states[12:18]} == {states[12].left.box}


def test_a_hand_counts_as_seen_for_as_long_as_at_every_frame():
    observations = feed([seen()] * 58 + [None] * 120 + [seen()] * 62)
    for every in 1, 3, 6:
        count = sum(state.left.seen for state in follow(thinned(observations, every)))
        assert count == pytest.approx(120, abs=every - 1)


def test_a_look_speaks_for_one_second_at_most():
    hands = [state.left for state in follow(thinned(feed([seen()] * 121), 120))]
    assert [hand.seen for hand in hands] == [True] * 31 + [False] * 59 + [True] * 31


@pytest.mark.parametrize("every", [1, 3, 6, 10])
def test_sides_hold_while_the_detector_swaps_them_for_a_moment(every):
    left, right = seen("forceps", x=600), seen("scissors", x=100)
    faint_left, faint_right = seen("forceps", 0.15, x=600), seen("scissors", 0.15, x=100)
    swapped = range(60, 90)
    lefts = [[right, faint_left] if n in swapped else left for n in range(150)]
    rights = [[left, faint_right] if n in swapped else right for n in range(150)]
    for state in follow(thinned(feed(lefts, rights), every)):
        assert state.left.box[0] == pytest.approx(600, abs=5)
        assert (state.left.tool, state.right.tool) == ("forceps", "scissors")


def test_a_lone_hand_keeps_its_side_and_a_lasting_swap_is_believed():
    hand = seen("forceps", x=600)
    lefts = [hand] * 90 + [None] * 30 + [hand] * 60 + [None] * 120
    states = follow(feed(lefts, [None if left else hand for left in lefts]))
    assert all(state.left.seen and not state.right.box for state in states[:180])
    assert all(state.right.seen and not state.left.seen for state in states[260:])


def test_a_side_that_was_wrong_from_the_start_is_soon_put_right():
    hand = seen("forceps", x=600)
    states = follow(feed([hand] * 3 + [None] * 60, [None] * 3 + [hand] * 60))
    assert all(state.right.seen and not state.left.seen for state in states[20:])


def test_an_outage_ends_the_past_and_a_fault_does_not():
    observations = feed([seen("forceps")] * 30 + [None] * 3)
    for record, tool in (Outage(1.0), None), (Fault("dark", 1.0), "forceps"):
        assert follow([*observations[:30], record, *observations[30:]])[-1].left.tool == tool
