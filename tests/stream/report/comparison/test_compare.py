import csv
import shutil

import pytest
from typer.testing import CliRunner

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.errors import OutputError, SettingsError
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison
from toolsight.ui.cli.main import app

ROSTER = """video,person,group,task,date
late.mp4,=trainee,novices,suture,2025-03-01
hidden.mp4,=trainee,novices,suture,2025-02-01
early.mp4,=trainee,novices,suture,2025-01-01
fast.mp4,expert 1,Experts,suture,2025-01-01
fast2.mp4,expert 1,Experts,suture,2025-01-02
leftie.mp4,expert 2,Experts,suture,2025-01-01
knot.mp4,=trainee,novices,knot,2025-01-01
lost.mp4,=trainee,novices,knot,2025-01-02
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    seconds = {"late": 12, "hidden": 5, "early": 24, "fast": 6, "fast2": 6, "leftie": 10}
    for name, active_s in (seconds | {"knot": 30, "stray": 5}).items():
        sewing = [("empty", 1), ("needle_driver", active_s - 1), ("scissors", 1), ("empty", 2)]
        other = [(None if name == "hidden" else "empty", active_s + 3)]
        write_results(root / name, observations(*(other, sewing)[:: -1 if name == "leftie" else 1]))
    (root / "roster.csv").write_text(ROSTER)
    return root


@pytest.fixture(scope="module")
def suture(course):
    return compare(course, course / "roster.csv").tasks[0]


def test_ranks_are_within_a_task_and_leave_out_flagged_videos(course):
    comparison = compare(course, course / "roster.csv")
    assert {t.name: [(a.name, a.rank) for a in t.attempts] for t in comparison.tasks} == {
        "suture": [
            ("fast", 1),
            ("fast2", 1),
            ("leftie", 3),
            ("late", 4),
            ("early", 5),
            ("hidden", None),
        ],
        "knot": [("knot", 1)],
        "not in the roster": [("stray", None)],
    }
    assert comparison.tasks[0].attempts[-1].flags == ["left hand poorly seen"]
    assert "lost.mp4" in comparison.notes[0]


def test_each_person_counts_once_in_the_reference(suture):
    assert suture.reference["active_duration"] == (6 + 10) / 2
    assert suture.ratio(suture.attempts[3].values, "active_duration") == 12 / 8


def test_progress_follows_the_dates_without_flagged_attempts(suture):
    assert [(a.name, a.number) for a in suture.progress["=trainee"]] == [("early", 1), ("late", 3)]


def test_a_left_handers_left_is_the_dominant_hand_unless_the_roster_says_otherwise(course, suture):
    leftie = suture.attempts[2]
    assert leftie.dominant_hand == "left"
    assert leftie.values["dominant_mean_speed"] == pytest.approx(0.5, abs=0.02)
    (course / "hands.txt").write_text("video,person,handedness\nleftie,x,R\n")
    comparison = compare(course / "leftie", course / "hands.txt")
    (told,) = comparison.attempts
    assert told.flags == ["not right-handed here: is the camera mirrored?"]
    assert "Is the camera mirrored?" in comparison.notes[0]
    assert told.values["dominant_mean_speed"] == leftie.values["other_mean_speed"]


def test_an_unknown_reference_group_is_refused(course):
    with pytest.raises(SettingsError, match="the groups are: novices, Experts"):
        compare(course, course / "roster.csv", "masters")


def test_corrections_that_are_not_yet_applied_are_flagged(course, tmp_path):
    folder = shutil.copytree(course / "late", tmp_path / "late")
    table = folder / "segments.csv"
    table.write_text(table.read_text().replace(".0,", ","))
    assert compare(folder).tasks[0].attempts[0].rank == 1
    table.write_text(table.read_text() + "left,forceps,2,5\n")
    assert "segments.csv changed" in compare(folder).tasks[0].attempts[0].flags[0]
    rebuild(folder)
    (attempt,) = compare(folder).tasks[0].attempts
    assert (attempt.rank, attempt.edited) == (1, True)


def test_mixed_smoothers_are_pointed_out(course, tmp_path):
    other = rebuild(course / "late", "window", out=tmp_path).results.folder
    assert "differ in model, smoother or delay" in compare([course / "late", other]).notes[0]


def test_the_command_writes_a_table_and_a_page_and_replaces_neither(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = ["compare", str(course), "--roster", str(course / "roster.csv")]
    assert "left hand poorly seen" in CliRunner().invoke(app, call).stdout
    rows = list(csv.DictReader((tmp_path / "comparison/comparison.csv").read_text().splitlines()))
    assert (rows[3]["person"], rows[3]["active_duration_vs_reference"]) == ("'=trainee", "1.5")
    assert (rows[5]["rank"], rows[5]["active_duration_vs_reference"]) == ("", "")
    assert "--overwrite" in str(CliRunner().invoke(app, [*call, "--out", "comparison"]).exception)

    result = CliRunner().invoke(app, [*call, "missing"])
    assert (result.exit_code, "missing is not a results folder" in result.stderr) == (1, True)
    assert (tmp_path / "comparison-2/comparison.html").exists()


def test_a_task_without_sutures_or_motion_gets_its_page(tmp_path):
    for name in "ab":
        write_results(
            tmp_path / name,
            observations([("empty", 4)], [("empty", 1), ("forceps", 2), ("empty", 1)]),
        )
    comparison = compare(tmp_path)
    assert [attempt.rank for attempt in comparison.tasks[0].attempts] == [1, 1]
    page = save_comparison(comparison, tmp_path / "out")
    assert "a/report.html" in page.read_text()
    with pytest.raises(OutputError, match="cannot be written"):
        save_comparison(comparison, page)
