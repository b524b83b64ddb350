import json

import pytest
from typer.testing import CliRunner

from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.report.stored_cases import read_cases
from toolsight.stream.results.folder import Results
from toolsight.ui.cli.cases import app

GAP = [(None, 30)]


@pytest.fixture
def day(tmp_path):
    """Cases from 0 to 20, 50 to 70 and 100 to 120 s."""
    left, right = ([*one, *GAP, *one, *GAP, *one, *GAP] for one in (HELPING, SEWING))
    return write_results(tmp_path / "day", observations(left, right, fps=4), fps=4).folder


def run(folder, command, *arguments):
    result = CliRunner().invoke(app, ["cases", command, str(folder), *map(str, arguments)])
    if result.exception:
        raise result.exception
    return result.stdout


def cases(folder):
    return read_cases(Results(folder))[1]


def spans(folder):
    return [case.span for case in cases(folder)]


def test_cases_are_listed_and_stored_in_the_summary(day):
    assert "2     Case 2  0:50  1:10  14.0 s  1" in run(day, "list")
    stored = json.loads((day / "summary.json").read_text())["cases"]
    assert json.loads(run(day, "list", "--json"))["cases"] == stored
    assert [(c["name"], c["start"], c["end"]) for c in stored][2] == ("Case 3", 100, 120)


def test_trim_split_join_remove_and_undo(day):
    run(day, "trim", 2, "--start", "0:45", "--end", 63)
    assert spans(day) == [(0, 20), (45, 63), (100, 120)]
    assert cases(day)[1].figures.procedure.sutures == []
    run(day, "split", 3, 110)
    run(day, "join", 1, 2)
    assert spans(day) == [(0, 63), (100, 110), (110, 120)]
    assert cases(day)[0].figures.procedure.active_duration == 61
    run(day, "remove", 2)
    assert spans(day) == [(0, 63), (110, 120)]
    for _ in range(4):
        run(day, "undo")
    assert spans(day) == [(0, 20), (50, 70), (100, 120)]
    with pytest.raises(InputError, match="no change"):
        run(day, "undo")


def test_start_and_end(day):
    run(day, "start", 30)
    run(day, "end", 40)
    run(day, "start", 130)
    assert spans(day) == [(0, 20), (30, 40), (50, 70), (100, 120), (130, 150)]
    assert cases(day)[-1].open
    run(day, "end", 140)
    assert (cases(day)[-1].span, cases(day)[-1].open) == ((130, 140), False)


def test_another_gap_finds_other_cases(day):
    run(day, "find", "--gap", 60)
    assert spans(day) == [(0, 120)]


def test_details_stay_with_their_case(day):
    run(day, "set", 2, "person=T01", "Rating:OSATS=21,5", "Year of training=2", "date=2026-03-02")
    run(day, "name", 2, "Second try")
    run(day, "start", 30)
    run(day, "trim", 3, "--end", 90)
    rebuild(day, "markov")
    case = cases(day)[2]
    assert (case.name, case.person, case.date) == ("Second try", "T01", "2026-03-02")
    assert (case.ratings, case.details) == ({"OSATS": 21.5}, {"year_of_training": "2"})
    assert [case.person for case in cases(day)] == ["", "", "T01", ""]
    assert "Second try" in (day / "report.html").read_text()
    run(day, "split", 3, 80)
    assert [(c.person, c.ratings) for c in cases(day)[2:4]] == [("T01", case.ratings), ("T01", {})]


def test_a_case_that_grows_over_a_removed_one_takes_nothing_of_it(day):
    run(day, "set", 1, "person=Bob")
    run(day, "set", 2, "person=Ann", "rating:OSATS=30", "year=5")
    run(day, "remove", 2)
    run(day, "trim", 1, "--end", 75)
    case = cases(day)[0]
    assert (case.person, case.ratings, case.details) == ("Bob", {}, {})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["trim", 1, "--end", 60], "overlap case 2"),
        (["trim", 1, "--start", 25, "--end", 30], "case 1 runs from 0:00 to 0:20"),
        (["trim", 1, "--end", "nan"], "cannot run"),
        (["split", 1, 40], "cannot run"),
        (["split", 4, 10], "no case 4"),
        (["join", 2, 2], "two different"),
        (["start", 500], "runs from 0:00 to 2:30"),
        (["end", 0], "no case has started"),
        (["set", 1, "date=Monday"], "not a date"),
        (["set", 1, "rating:OSATS=good"], "must be a number"),
        (["set", 1, "T01"], "KEY=VALUE"),
        (["note", 999, "late"], "runs from"),
    ],
)
def test_a_change_that_cannot_be_is_refused(day, call, cause):
    with pytest.raises((InputError, SettingsError), match=cause):
        run(day, *call)
    assert Results(day).edits() == []


def test_two_peoples_cases_are_not_joined(day):
    run(day, "set", 1, "person=Ann")
    run(day, "set", 2, "person=Bob")
    with pytest.raises(InputError, match="by Ann and Bob"):
        run(day, "join", 1, 2)
