"""Which cases are ranked, and what counts as a change."""

from dataclasses import replace

import pytest

from tests.stream.figures.test_doubt import contested
from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.report.comparison.charts import trend
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.measures import FIGURES
from toolsight.stream.report.comparison.outputs import comparison_text
from toolsight.stream.results.editing import edit
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.tracking.edits import CaseDetails, Confirm
from toolsight.stream.tracking.records import Fault, Outage

FIGURE = {figure.key: figure for figure in FIGURES}
WHOLE = list(observations())


@pytest.mark.parametrize(
    ("records", "fields", "flag"),
    [
        (WHOLE[:110], {}, "unfinished: ends with a tool in hand"),
        (WHOLE[30:], {}, "partial: starts with a tool in hand"),
        (WHOLE, {"settings": Analysis(span=Span(0, 20))}, "partial: only a part of the video"),
        ([*WHOLE[:50], Outage(5), *WHOLE[80:]], {}, "partial: the picture was lost"),
        ([*WHOLE, Fault("frozen", 4, 9, None)], {}, "partial: the picture was lost"),
        (WHOLE, {"problems": ("the file is cut short",)}, "incomplete"),
    ],
)
def test_a_case_that_is_cut_short_is_not_ranked_until_a_person_vouches(
    tmp_path, records, fields, flag
):
    results = write_results(tmp_path / "a", records, **fields)
    (attempt,) = compare(tmp_path).attempts
    assert (attempt.rank, attempt.flags[0][: len(flag)]) == (None, flag)
    edit(results, CaseDetails(0, 20, {"whole": "yes"}))
    assert compare(tmp_path).attempts[0].rank == 1


def test_a_case_that_ends_on_its_last_cut_is_whole(tmp_path):
    write_results(tmp_path / "a", WHOLE[:150])
    assert compare(tmp_path).attempts[0].flags == []


def test_fewer_sutures_than_the_others_is_not_fastest(tmp_path):
    for name, sutures in {"a": 2, "b": 2, "c": 1}.items():
        write_results(tmp_path / name, observations(HELPING * sutures, SEWING * sutures))
    last = compare(tmp_path).attempts[-1]
    assert (last.name, last.rank, last.flags) == (
        "c",
        None,
        ["unfinished: 1 of the usual 2 sutures"],
    )


def test_a_case_in_doubt_is_ranked_once_it_is_checked(tmp_path):
    results = write_results(tmp_path / "a", contested(11, 14))
    comparison = compare(tmp_path)
    assert (comparison.attempts[0].rank, comparison.attempts[0].flags) == (None, ["not checked"])
    forced = compare(tmp_path, rank_unchecked=True)
    assert (forced.attempts[0].rank, " 6? " in comparison_text(forced)) == (1, True)
    (doubt,) = results.figures.doubtful
    edit(results, Confirm(doubt.hand, doubt.start, doubt.end))
    (attempt,) = compare(tmp_path).attempts
    assert (attempt.rank, attempt.text(FIGURE["tool_changes"])) == (1, "6")


def test_a_live_case_that_has_its_own_folder_counts_once(tmp_path):
    write_results(tmp_path / "case")
    edit(write_results(tmp_path / "feed"), CaseDetails(0, 20, {"moved_to": "case"}))
    assert [attempt.name for attempt in compare(tmp_path).attempts] == ["case"]


@pytest.mark.parametrize(("latest", "within_noise"), [(18, True), (12, False)])
def test_a_small_change_is_noise_and_a_reference_of_zero_lies_at_zero(
    tmp_path, latest, within_noise
):
    write_results(tmp_path / "a")
    (task,) = compare(tmp_path).tasks
    key = "dominant_movements"
    attempts = [replace(task.attempts[0], values={key: value}) for value in (20, latest)]
    chart = trend(attempts, FIGURE[key], replace(task, reference={key: 0}))
    assert (chart.within_noise, chart.reference) == (within_noise, 100)


def test_figures_are_not_rounded_into_something_else():
    assert FIGURE["active_duration"].text(57.7) == "57.7 s"
    assert [FIGURE["sutures"].text(value) for value in (0.5, 3, 10)] == ["0.5", "3", "10"]


def test_the_noise_is_wider_between_networks(tmp_path):
    write_results(tmp_path / "a")
    assert compare(tmp_path).tasks[0].noise_scale == 1
    write_results(tmp_path / "b", [one._replace(network="general") for one in WHOLE])
    comparison = compare(tmp_path)
    assert comparison.tasks[0].noise_scale > 2
    assert "Different networks" in comparison.notes[0]
