"""What holds for every smoother, at every delay."""

import math
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.smoothing.feeds import TOOLS, feed, feeds, seen, smooth
from toolsight.stream.hands.states import SIDES, Observation
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing
from toolsight.stream.smoothing.methods import make_smoother, unsmoothed

pytestmark = pytest.mark.parametrize("method", ["none", "window", "markov"])
delays = st.sampled_from([0.0, 0.1, 0.25, 1.0, 2.0, OFFLINE])


@given(feeds(), delays)
def test_each_frame_comes_out_once_in_order_and_within_the_delay(method, observations, delay_s):
    smoother = make_smoother(Smoothing(method, delay_s), TOOLS)
    assert smoother.delay <= delay_s
    states = []
    for pushed, observation in enumerate(observations, 1):
        states += smoother.push(observation)
        if len(states) < pushed:
            assert observation.time_s - observations[len(states)].time_s < smoother.delay
    states += smoother.flush()
    assert [state[:2] for state in states] == [observation[:2] for observation in observations]


@given(feeds(), delays, st.data())
def test_a_state_does_not_depend_on_frames_beyond_its_delay(method, observations, delay_s, data):
    cut = data.draw(st.integers(0, len(observations) - 1))
    other = ((seen("forceps", 1.0, x=30),), ())
    changed = observations[:cut] + [one._replace(candidates=other) for one in observations[cut:]]
    safe = sum(one.time_s + delay_s + 1e-5 < observations[cut].time_s for one in observations)
    assert smooth(changed, method, delay_s)[:safe] == smooth(observations, method, delay_s)[:safe]


@given(feeds(), delays)
def test_an_estimate_is_never_shown_as_a_sighting(method, observations, delay_s):
    states = smooth(observations, method, delay_s)
    for index, side in enumerate(SIDES):
        seen_s = -math.inf
        for observation, state in zip(observations, states, strict=True):
            hand = state.hands[index]
            # markov may keep a hand's side although the detector gave it the other.
            kept = method == "markov" and unsmoothed(observation, TOOLS).hands[1 - index].box
            if observation.candidates[index] or (kept and not state.hands[1 - index].seen):
                seen_s = state.time_s
            assert hand.side == side
            assert 0 <= hand.confidence <= 1
            assert hand.tool in (*TOOLS, None)
            assert (hand.box is None) == (hand.source == "absent")
            if hand.box:
                assert hand.tool
                assert hand.box[0] < hand.box[2] and hand.box[1] < hand.box[3]
                assert state.time_s - seen_s <= (0 if hand.source == "detected" else 1.02)


@given(feeds(), delays)
def test_advancing_through_a_stall_changes_no_state(method, observations, delay_s):
    smoother = make_smoother(Smoothing(method, delay_s), TOOLS)
    states = []
    for observation in observations:
        states += smoother.advance(observation.time_s - 1e-3) + smoother.push(observation)
    assert states + smoother.flush() == smooth(observations, method, delay_s)


def test_a_stalled_feed_releases_what_is_due(method):
    smoother = make_smoother(Smoothing(method, 0.5), TOOLS)
    states = [state for one in feed([seen()] * 10) for state in smoother.push(one)]
    assert len(states + smoother.advance(9 / 30 + 0.5)) == 10
    assert smoother.flush() == []


@given(feeds(), feeds(), delays)
def test_flush_forgets_the_past(method, first, second, delay_s):
    smoother = make_smoother(Smoothing(method, delay_s), TOOLS)
    for observation in first:
        smoother.push(observation)
    smoother.flush()
    states = [state for one in second for state in smoother.push(one)] + smoother.flush()
    assert states == smooth(second, method, delay_s)


@pytest.mark.parametrize("time_s", [1.0, 0.5, math.nan])
def test_time_must_rise(method, time_s):
    smoother = make_smoother(Smoothing(method), TOOLS)
    smoother.push(Observation(0, 1.0, ((), ())))
    with pytest.raises(ValueError, match="time must rise"):
        smoother.push(Observation(1, time_s, ((), ())))


def test_a_single_frame_is_reported_as_seen(method):
    (observation,) = feed([seen("forceps")], [seen("scissors", 0.2, x=400)])
    ((_, _, left, right),) = smooth([observation], method, 2.0)
    assert (left.tool, left.box, left.source) == ("forceps", (100, 100, 200, 200), "detected")
    assert right == unsmoothed(observation, TOOLS).right == ("right", None, 0, None, "absent")


@pytest.mark.parametrize("tools", [("empty",), ("clamp",), ("clamp", "scissors", "hook")])
def test_any_tools_will_do(method, tools):
    states = smooth(feed([seen(tools[-1], tools=tools)] * 40), method, 0.5, tools)
    assert {state.left.tool for state in states} == {tools[-1]}


@pytest.mark.parametrize("delay_s", [0.0, 2.0, OFFLINE])
def test_memory_stays_flat(method, delay_s):
    smoother = make_smoother(Smoothing(method, delay_s), TOOLS)
    peaks = []
    lefts = [seen(TOOLS[frame // 9 % 4], x=500.0 * (frame // 7 % 2)) for frame in range(1200)]
    observations = feed(lefts, fps=5)
    tracemalloc.start()
    try:
        for frame, observation in enumerate(observations):
            smoother.push(observation)
            if frame in (399, 1199):
                peaks.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20_000
