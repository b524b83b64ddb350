import csv
import shutil

import pytest

from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.cases.roster_import import import_roster
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison

GAP = [(None, 30)]


@pytest.fixture
def library(tmp_path):
    write_results(tmp_path / "library/try1")
    write_results(
        tmp_path / "library/two", observations(HELPING + GAP + HELPING, SEWING + GAP + SEWING)
    )
    return tmp_path / "library"


def roster(library, *lines):
    (path := library.with_name("roster.csv")).write_text("\n".join(lines))
    return path


def credited(library, table=None):
    return {attempt.name: attempt.person for attempt in compare(library, table).attempts}


def test_identity_stays_with_the_recording(library):
    import_roster(roster(library, "video,person", "try1.mp4,Ann"), library)
    (library / "try1").rename(library / "renamed")
    write_results(library / "try1")
    assert (credited(library)["renamed"], credited(library)["try1"]) == ("Ann", "")
    shutil.rmtree(library / "renamed")
    assert "Ann" not in credited(library).values()


def test_a_credited_case_is_not_given_to_another_unasked(library):
    import_roster(roster(library, "video,person", "try1,Ann"), library)
    table = roster(library, "video,person", "try1,Bob")
    assert "credited to Ann already" in import_roster(table, library).problems[0]
    assert credited(library, table)["try1"] == "Ann"
    assert import_roster(table, library, replace=True).problems == []
    assert credited(library)["try1"] == "Bob"


@pytest.mark.parametrize(
    ("lines", "people"),
    [
        (["video,person", "two,Ann"], ["Ann", "Ann"]),
        (["video,person,case", "two,Ann,2", "two,Bob,1"], ["Bob", "Ann"]),
        (["video,person,start,end", "two,Ann,,0:18", "two,Bob,0:45,"], ["Ann", "Bob"]),
    ],
)
def test_lines_name_a_video_a_case_or_a_span(library, lines, people):
    table = roster(library, *lines)
    names = ["two, case 1", "two, case 2"]
    assert [credited(library, table)[name] for name in names] == people
    assert set(credited(library).values()) == {""}
    for _ in range(2):
        assert import_roster(table, library).problems == []
    assert [credited(library)[name] for name in names] == people


def test_bad_lines_spoil_no_others(library):
    lines = "try1,Ann,Monday", "two,Bob,,0,30", "two,Cy,,20,60", "two,Di,,500,600", "lost,Ed"
    comparison = compare(library, roster(library, "video,person,date,start,end", *lines))
    assert sorted(attempt.person for attempt in comparison.attempts) == ["", "", "Ann"]
    problems = " ".join(comparison.unreadable)
    assert all(cause in problems for cause in ("not a date", "the same part", "0 to 70 s only"))


def test_the_tables_hold_every_column_the_model_and_the_settings(library, tmp_path):
    table = roster(
        library, "video;person;Year;OSATS;model;case", "two;Ann;=2;21,5;pig;2", "try1;Bob"
    )
    import_roster(table, library)
    out = save_comparison(compare(library), tmp_path / "out").parent
    for name, figure in ("comparison.csv", "active_duration"), ("sutures.csv", "duration"):
        rows = list(csv.DictReader((out / name).read_text().splitlines()))
        row = next(row for row in rows if row["video"] == "two, case 2")
        assert (len(rows), row[figure], row["start"]) == (3, "14.0", "50.0")
        assert (row["year"], row["rating_osats"], row["roster_model"]) == ("'=2", "21.5", "pig")
        assert (row["model"], row["smoother"]) == ("script/fp32.onnx", "none")
        assert float(row["dominant_path_length"]) > float(row["other_path_length"])
