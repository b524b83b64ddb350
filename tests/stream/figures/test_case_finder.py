from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stream.figures.series import perfect_series, series_of
from tests.stream.results.scripted import HELPING, SEWING, TOOLS, observations
from toolsight.stream.figures.case_finder import CaseFinder, find_spans
from toolsight.stream.figures.cases import summarise
from toolsight.stream.hands.states import SIDES
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.tracking.records import Outage
from toolsight.stream.tracking.series import UNKNOWN

WORK = [("empty", 3), ("needle_driver", 10), ("empty", 4)]


def one_hand(script, fps=10):
    return series_of(observations([(None, s) for _, s in script], script, fps))


def live_spans(series, finder=None):
    finder = finder or CaseFinder()
    events = [event for state in series.states() for event in finder.push(state)] + finder.flush()
    assert [event.kind for event in events] == ["start", "end"] * (len(events) // 2)
    return [(event.start_s, event.end_s) for event in events[1::2]]


def rounded(spans):
    return [(round(start_s, 3), round(end_s, 3)) for start_s, end_s in spans]


def test_a_case_runs_from_the_hands_arrival_to_their_leaving():
    series = one_hand([(None, 50), *WORK, (None, 30), *WORK, (None, 50)])
    assert rounded(find_spans(series)) == [(50, 67), (97, 114)]


def test_hands_that_rest_in_view_between_cases_leave_a_margin():
    assert rounded(find_spans(one_hand([*WORK, ("empty", 60), *WORK]))) == [(0, 15), (78, 94)]


@pytest.mark.parametrize("pause", [None, "empty"])
def test_a_pause_of_ten_seconds_splits_nothing(pause):
    assert len(find_spans(one_hand([*WORK, (pause, 10), *WORK]))) == 1


def test_stray_sightings_neither_make_a_case_nor_join_two():
    strays = [(None, 9), ("scissors", 0.3)] * 4
    assert find_spans(one_hand([*strays, (None, 5), ("scissors", 1.5), (None, 9)])) == []
    assert len(find_spans(one_hand([*WORK, *strays, (None, 5), *WORK]))) == 2


@pytest.mark.parametrize(("outage_s", "cases"), [(120, 1), (400, 2)])
def test_an_outage_is_not_idle_time_unless_it_is_long(outage_s, cases):
    after = observations(start_s=20 + outage_s)
    series = series_of([*observations(), Outage(20), *after])
    assert len(find_spans(series)) == cases
    assert rounded(live_spans(series)) == rounded(find_spans(series))


def test_a_case_of_an_earlier_run_is_taken_up():
    finder = CaseFinder()
    finder.resume(-200, -90)
    events = [event for state in one_hand(WORK).states() for event in finder.push(state)]
    assert (events, finder.open_since_s) == ([], -200)
    assert finder.advance(100) == []
    (ended,) = finder.advance(400)
    assert (ended.start_s, ended.end_s) == pytest.approx((-200, 17))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "empty", "forceps"]),
            st.sampled_from([0.25, 0.5, 1, 2, 3.25, 14, 19.75, 20, 31]),
        ),
        min_size=2,
        max_size=10,
    )
)
def test_a_feed_and_a_file_give_the_same_cases(script):
    series = one_hand(script, fps=4)
    spans = rounded(find_spans(series))
    assert rounded(live_spans(series)) == spans
    assert [edge for span in spans for edge in span] == sorted(np.ravel(spans))


def test_a_recording_without_idle_gaps_is_one_case_and_an_idle_feed_is_none():
    figures, (case,) = summarise(one_hand([(None, 8), *WORK, (None, 8)]))
    assert (case.span, case.figures) == ((0, 33), figures)
    idle = one_hand([(None, 30)])
    assert [len(summarise(idle, whole=whole)[1]) for whole in (True, False)] == [1, 0]


def test_two_attempts_in_one_file_are_not_one_suture():
    sewing, gap = [("empty", 1), ("needle_driver", 19)], [(None, 30)]
    figures, cases = summarise(
        series_of(observations(HELPING + gap + HELPING, sewing + gap + SEWING))
    )
    assert [case.figures.procedure.time_per_suture for case in cases] == [None, 14]
    assert figures.procedure.time_per_suture == 14
    assert cases[0].figures.procedure.stops_mid_work


def flat(content, path=""):
    """Without the moments, which move with a case."""
    if isinstance(content, list):
        content = dict(enumerate(content))
    if not isinstance(content, dict):
        return {path: content}
    parts = (flat(v, f"{path}/{k}") for k, v in content.items() if k not in ("start", "end"))
    return {key: value for part in parts for key, value in part.items()}


@pytest.mark.slow
def test_the_99_true_timelines_end_to_end_give_the_figures_that_they_have_alone(shared_data):
    folder, sensors = shared_data / "vts/timelines", np.load(shared_data / "vts/motion.npz")
    paths = sorted((folder / "tools_left").glob("*.txt"))
    tools, centres = [], []
    for number, path in enumerate(paths):
        hands = [read_frame_ranges(folder / f"tools_{side}" / path.name) for side in SIDES]
        own = np.array([[TOOLS.index(tool) for tool in hand] for hand in hands], np.int16).T
        moved = sensors[path.stem if path.stem in sensors else "side_view"][:, :, :2] * 800
        gap = np.full((900 + 37 * number, 2), UNKNOWN, np.int16)
        tools += [own, gap]
        centres += [np.resize(moved, (len(own), 2, 2)), np.zeros((len(gap), 2, 2))]

    _, cases = summarise(perfect_series(np.concatenate(tools), np.concatenate(centres)))
    assert len(cases) == len(paths) == 99
    for case, own, moved in zip(cases, tools[::2], centres[::2], strict=True):
        alone, _ = summarise(perfect_series(own, moved))
        assert flat(asdict(case.figures)) == pytest.approx(flat(asdict(alone)), abs=0.0021)
