from dataclasses import replace

import pytest

from tests.stream.figures.series import series_of
from tests.stream.results.scripted import HELPING, SEWING, TOOLS, observations
from toolsight.stream.figures.cases import summarise
from toolsight.stream.figures.summary import measure
from toolsight.stream.hands.states import Candidate, NotLooked, Observation
from toolsight.stream.tracking.corrections import corrected
from toolsight.stream.tracking.edits import CaseSpans, SetTool


def contested(start_s, end_s, rival="forceps", score=0.2, hand=0, seen=None):
    """The scripted procedure, with a score for another tool in this stretch."""
    for observation in seen or observations():
        if start_s <= observation.time_s < end_s:
            found = list(observation.candidates)
            box, scores = found[hand][0]
            scores = tuple(score if t == rival else s for t, s in zip(TOOLS, scores, strict=True))
            found[hand] = (Candidate(box, scores),)
            observation = observation._replace(candidates=tuple(found))
        yield observation


def test_a_score_for_another_tool_puts_that_stretch_and_the_counts_in_doubt():
    figures = measure(series_of(contested(11, 14)))
    (doubt,) = figures.doubtful
    assert (doubt.hand, doubt.start, doubt.end) == (
        "left",
        pytest.approx(11, abs=0.5),
        pytest.approx(14, abs=0.5),
    )
    assert {"sutures", "tool_changes", "left.tool_changes"} <= set(figures.uncertain)
    assert not {"right.tool_changes", "active_duration"} & set(figures.uncertain)
    assert figures.procedure.sutures[0].doubtful
    assert "in doubt in 1 stretch" in figures.warnings[0]


def test_doubt_beyond_the_work_could_change_its_duration():
    assert "active_duration" in measure(series_of(contested(16, 19))).uncertain


def test_doubt_is_no_fixed_share():
    assert measure(series_of(observations())).doubtful == []
    assert measure(series_of(contested(0, 20, "scissors"))).doubtful_s == pytest.approx(20)


def test_time_in_which_both_hands_are_in_doubt_counts_once():
    both = contested(0, 20, hand=1, seen=contested(0, 20, "scissors"))
    figures = measure(series_of(both))
    assert (len(figures.doubtful), figures.doubtful_s) == (2, pytest.approx(20))


def test_each_case_has_its_own_part_of_the_doubt():
    split = CaseSpans(0, 20, ((0, 5), (5, 12), (12, 20)))
    figures, cases = summarise(series_of(contested(11, 14)), [split])
    (whole,) = figures.doubtful
    parts = [[], [replace(whole, end=12)], [replace(whole, start=12)]]
    assert [case.figures.doubtful for case in cases] == parts


def test_a_tool_that_is_hidden_for_a_moment_is_no_doubt():
    assert measure(series_of(contested(4, 7, "empty", 0.3))).doubtful == []


def test_fewer_looks_give_the_same_stretch():
    sparse = (o if o.frame % 2 == 0 else NotLooked(o.frame, o.time_s) for o in contested(11, 14))
    (doubt,) = measure(series_of(sparse)).doubtful
    assert (doubt.start, doubt.end) == pytest.approx((11, 14), abs=0.5)


def test_a_use_too_brief_to_be_real_is_in_doubt():
    left = [("empty", 5), ("scissors", 0.2), ("empty", 14.8)]
    (doubt,) = measure(series_of(observations(left))).doubtful
    assert doubt.start < 5 < 5.2 < doubt.end < 6


@pytest.mark.parametrize(("after", "doubts"), [("forceps", 1), ("empty", 0)])
def test_a_short_use_is_in_doubt_if_another_tool_follows_at_once(after, doubts):
    left = [("empty", 5), ("scissors", 1.5), (after, 13.5)]
    assert len(measure(series_of(observations(left))).doubtful) == doubts


def test_faint_scores_on_an_empty_bench_are_no_doubt():
    faint = (Candidate((0, 0, 9, 9), (0.1, 0, 0, 0)),)
    bench = [Observation(frame, frame / 10, (faint, ())) for frame in range(200, 600)]
    assert measure(series_of([*observations(HELPING, SEWING), *bench])).doubtful == []


@pytest.mark.parametrize("tool", ["empty", "scissors"])
def test_a_checked_stretch_is_no_longer_in_doubt_and_casts_none(tool):
    series = series_of(contested(11, 14))
    (doubt,) = measure(series).doubtful
    figures = measure(corrected(series, [SetTool("left", doubt.start, doubt.end, tool)]))
    assert (figures.doubtful, figures.uncertain, figures.warnings) == ([], [], [])
    assert figures.checked_share == pytest.approx((doubt.end - doubt.start) / 40, abs=1e-3)


def test_checking_half_leaves_the_other_half():
    series = corrected(series_of(contested(11, 15)), [SetTool("left", 10.2, 13, "empty")])
    (doubt,) = measure(series).doubtful
    assert (doubt.start, doubt.end) == pytest.approx((13, 15), abs=0.5)


def test_the_share_of_each_network():
    series = series_of(observations())
    figures = measure(replace(series, general=series.times_s >= 15))
    assert figures.networks == {"fast": 0.75, "general": 0.25}
