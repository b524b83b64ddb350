from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.video.clock import Clock


def times_of(stamps):
    clock = Clock(10)
    return [clock.tick(stamp) for stamp in stamps]


@given(st.lists(st.none() | st.floats(-1e5, 1e5) | st.sampled_from([0, 0.1, 0.2]), min_size=1))
def test_time_starts_at_zero_and_only_rises(stamps):
    times = times_of(stamps)
    assert times[0] == 0
    assert all(later > earlier for earlier, later in pairwise(times))


def test_duplicates_do_not_stretch_the_video():
    assert times_of([n // 2 * 0.2 for n in range(101)])[-1] == pytest.approx(10)


def test_a_stuck_or_missing_clock_runs_at_the_nominal_rate():
    assert times_of([None] * 101)[-1] == pytest.approx(10)
    assert times_of([7] * 101)[-1] == pytest.approx(10, abs=0.2)


def test_a_jump_back_goes_on_from_where_it_was():
    assert times_of([50, 50.1, 3, 3.1, 3.5]) == pytest.approx([0, 0.1, 0.2, 0.3, 0.7])
