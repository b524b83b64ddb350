"""Cases, people and their comparison, through their routes."""

import csv
import io
import time

from tests.media import numbered, write_video
from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from tests.ui.web.library.app import running

PAUSE = [("empty", 30)]


def spans(view):
    return [(round(case["start"]), round(case["end"])) for case in view["cases"]]


def people(app):
    return {title: row["person"] for title, row in app.rows().items()}


def test_cases_are_split_joined_trimmed_removed_started_and_ended(app):
    write_results(
        app.folder / "day", observations(HELPING + PAUSE + HELPING, SEWING + PAUSE + SEWING)
    )
    assert list(app.rows()) == ["day.mp4, case 1", "day.mp4, case 2"]
    second = spans(app.read("recordings/day"))[1]
    steps = [
        ("trim_case", {"case": 5, "start": 0, "end": 20}, [(0, 20), second]),
        ("split_case", {"time": 8}, [(0, 8), (8, 20), second]),
        ("join_cases", {"case": 4}, [(0, 20), second]),
        ("start_case", {"time": 2}, [(2, 20), second]),
        ("remove_case", {"case": 60}, [(2, 20)]),
        ("start_case", {"time": 45}, [(2, 20), (45, 70)]),
        ("end_case", {"time": 68}, [(2, 20), (45, 68)]),
    ]
    for action, values, wanted in steps:
        assert spans(app.edit("day", action, **values)["view"]) == wanted, action
    app.edit("day", "describe_case", case=50, values={"name": "Second try", "rating:OSATS": "21"})
    assert list(app.rows()) == ["day.mp4, case 1", "Second try"]
    table = list(csv.DictReader(io.StringIO(app.file("comparison.csv").decode())))
    assert sorted(row["rating_osats"] for row in table) == ["", "21.0"]
    assert len(app.file("sutures.csv").splitlines()) == 3


def test_an_imported_roster_stays_with_its_recordings(app, clip, tmp_path):
    others = [write_video(tmp_path / f"{count}.mp4", numbered(count)) for count in (40, 41)]
    app.add(clip, "try1.mp4")
    write_results(app.folder / "try2")
    roster = b"video;person;date\ntry1.mp4;Ann;2026-03-02\ntry2.mp4;Bob;someday\n"
    said = app.call("library/roster", upload=app.upload("people.csv", roster))
    assert "2 recordings" in said[0] and said[1].startswith("people.csv, line 3")
    app.add(others[0], "try1.mp4")
    assert people(app) == {"try1.mp4": "Ann", "try1-2.mp4": "", "try2.mp4": "Bob"}
    app.call("recordings/try1/remove")
    app.add(others[1], "try1.mp4")
    assert people(app) == {"try1.mp4": "", "try1-2.mp4": "", "try2.mp4": "Bob"}


def test_a_roster_in_the_folder_binds_each_line_to_the_first_video_that_fits(
    tmp_path, models, clip
):
    other = write_video(tmp_path / "other.mp4", numbered(40))
    with running(tmp_path / "library", models) as app:
        (app.folder / "roster.csv").write_text("video,person\ntry1.mp4,An\n")
        assert not people(app)
        app.add(clip, "try1.mp4")
        assert people(app) == {"try1.mp4": "An"}
        (app.folder / "roster.csv").write_text("video,person\ntry1.mp4,Ann\n")
        assert people(app) == {"try1.mp4": "Ann"}
        app.call("recordings/try1/remove")
    with running(tmp_path / "library", models) as app:
        app.add(other, "try1.mp4")
        (app.folder / "roster.csv").write_text("video,person,group\ntry1.mp4,Ann,residents\n")
        assert people(app) == {"try1.mp4": ""}
        (app.folder / "roster.csv").write_bytes(b"\0not a table")
        assert len(app.rows()) == 1 and app.read("library")["notes"][0].startswith("roster.csv")


def test_the_reference_group_lasts_and_a_trainees_page_names_nobody_else(tmp_path, models):
    with running(tmp_path / "library", models) as app:
        for person, group in ("Ann", "residents"), ("Bob", "attendings"):
            write_results(app.folder / person.lower())
            app.edit(
                person.lower(), "describe_case", case=5, values={"person": person, "group": group}
            )
        app.edit("ann", "note", time=13.5, text="<b>Cut closer</b>")
        app.call("library/choices", reference="attendings")
    with running(tmp_path / "library", models) as app:
        assert app.read("library")["reference"] == "attendings"
        page = app.file("trainee.html?person=Ann&shown=1").decode()
        assert "&lt;b&gt;Cut closer" in page and "recording=ann&amp;t=13.5" in page
        assert "bob" not in page.lower()
        assert "recording=" not in app.file("trainee.html?person=Ann").decode()
        app.call("recordings/bob/remove")
        assert app.read("library")["reference"] is None


def test_a_feeds_cases_are_listed_with_its_name_and_the_example_is_not_ranked(tmp_path, models):
    write_results(tmp_path / "cases" / "20270102", name="Room 1", start_utc_s=1.8e9)
    with running(tmp_path / "library", models, tmp_path / "cases") as app:
        write_results(app.folder / "Drawn example")
        known = app.read("library")["revision"]
        assert app.read("library", known=known) is None
        assert {title: row["rank"] for title, row in app.rows().items()} == {
            "Drawn example.mp4": None,
            time.strftime("Room 1, %Y-%m-%d %H:%M", time.localtime(1.8e9)): 1,
        }
        app.edit(".feed-20270102", "describe_case", case=5, values={"name": "Knots"})
        assert app.read("library", known=known)["rows"]
        assert "Knots (Room 1)" in app.rows()
