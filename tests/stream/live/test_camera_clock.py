import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.live.sources.camera_clock import CameraClock


def test_network_jitter_leaves_the_stamped_steps_alone():
    clock, jitter = CameraClock(30, 0.0, True), random.Random(0)
    times = [
        clock.place(100 + n / 30, n / 30 + jitter.uniform(0, 0.03) * (n > 0)) for n in range(300)
    ]
    assert times == pytest.approx([n / 30 for n in range(300)], abs=1e-5)


@pytest.mark.parametrize("drift", [-1e-3, 1e-4, 1e-3])
def test_a_drifting_camera_stays_on_this_machines_clock(drift):
    clock = CameraClock(2, 0.0, True)
    errors = [clock.place(n / 2, at := n / 2 * (1 + drift)) - at for n in range(2 * 3600)]
    assert max(map(abs, errors)) < 0.03


def test_buffered_frames_at_the_start_do_not_shift_the_day():
    clock = CameraClock(30, 0.0, True)
    times = [clock.place(n / 30, max(0, n / 30 - 2)) for n in range(300)]
    assert times[-1] == pytest.approx(299 / 30 - 2, abs=0.03)


def test_a_hiccup_is_no_backlog_but_a_lasting_delay_is():
    clock, worst_s = CameraClock(30, 0.0, True), 0
    for n in range(150):
        clock.place(n / 30, 3.5 if 60 <= n < 105 else n / 30)
        worst_s = max(worst_s, clock.behind_s)
    assert worst_s < 0.01
    for n in range(150, 240):
        clock.place(n / 30, n / 30 + 1)
    assert clock.behind_s > 0.9


def test_jumps():
    clock = CameraClock(30, 0.0, True)
    clock.place(50.0, 0.0)
    assert clock.jumps(10.0, 0.03)
    assert clock.jumps(90.0, 0.03)
    assert not clock.jumps(52.5, 2.5)
    assert not clock.jumps(50.0, 0.03)


@given(
    st.lists(st.tuples(st.none() | st.floats(-1e6, 1e6), st.floats(0, 2)), max_size=40),
    st.booleans(),
)
def test_time_only_rises(frames, trust):
    clock, arrival_s = CameraClock(30, 1.0, trust), 0.0
    times = [clock.place(stamp_s, arrival_s := arrival_s + wait_s) for stamp_s, wait_s in frames]
    assert all(a < b for a, b in pairwise([0.999, *times]))


@pytest.mark.parametrize("speed", [1.2, 3, 10])
def test_stamps_that_run_fast_give_way_to_arrival(speed):
    clock = CameraClock(30, 0.0, True)
    ahead_s = [clock.place(speed * n / 30, n / 30) - n / 30 for n in range(1800)]
    assert max(ahead_s) <= 1.001
    assert max(map(abs, ahead_s[180:])) < 0.001


def test_bursts_do_not_pass_for_fast_stamps():
    clock = CameraClock(30, 0.0, True)
    for n in range(900):
        clock.place(n / 30, max(n / 300, (n // 20 * 20 + 19) / 30 - 4))
    assert clock.trust_stamps


def test_a_backlog_that_clears_slowly_does_not_pass_for_fast_stamps():
    clock = CameraClock(30, 0.0, True)
    for n in range(900):
        clock.place(n / 30, n / 30 + max(0, 1.5 - abs(n / 30 - 15) / 5))
    assert clock.trust_stamps
