from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.matching import match_paths
from toolsight.stream.report.comparison.roster import read_roster


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def from_lines(*lines):
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_roster(path)

    path = tmp_path_factory.mktemp("roster") / "roster.csv"
    return from_lines


@pytest.mark.parametrize(
    "dates",
    [
        ("2025-02-01", "2025-03-31"),
        ("1.2.2025", "31.03.25"),
        ("2/1/2025", "3/31/2025 2:15 PM"),
        ("1 Feb 2025", "March 31, 2025"),
        ("2025/02/01 09:30", "2025-03-31T10:00:00Z"),
        ("45689", "45747"),
    ],
)
def test_dates_as_people_write_them(read, dates):
    entries, problems = read("Video;Person;Date", *(f"a;b;{date}" for date in dates))
    assert problems == []
    assert [entry.values["date"][:10] for entry in entries] == ["2025-02-01", "2025-03-31"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,b,01/02/2025"], "line 2: in '01/02/2025', the day or the month may come first"),
        (["a,b,13/02/2025", "c,b,02/13/2025"], "the day or the month"),
        (["a,b,Monday"], "not a date"),
        (["a,,"], "person is blank"),
        (["a,b,,both"], "left or right"),
        (["a,b,,,0:50,0:40"], "the end must come after"),
        (["a,b,,,soon"], "not a time"),
    ],
)
def test_a_bad_line_is_named_and_spares_the_others(read, rows, cause):
    entries, problems = read("video,person,date,dominant hand,start,end", *rows, "z,y,2025-01-01")
    assert cause in problems[0]
    assert entries[-1].values == {"person": "y", "date": "2025-01-01"}
    assert all("date" not in entry.values for entry in entries[:-1])


def test_further_columns_ratings_and_spans(read):
    (entry,), _ = read("video,person,Year,OSATS,rating: Knot,start,end", 'a,b,PGY 2,"21,5",4,1:05,')
    ratings = {"rating:OSATS": "21,5", "rating:knot": "4"}
    assert entry.values == {"person": "b", "year": "PGY 2", **ratings}
    assert entry.span == (65, float("inf"))


def match(read, videos, *rows):
    paths = {folder: (Path("/out", folder), video) for folder, video in videos.items()}
    return match_paths(read("video,person", *rows)[0], paths)


def people(matching):
    return {folder: own[0].values["person"] for folder, own in matching.entries.items()}


def test_videos_are_matched_by_the_end_of_their_path(read):
    videos = {"case.1": "/mnt/lab/case.1.mp4", "week2/x": "x.mp4", "week1/x": "x.mp4"}
    matching = match(read, videos, r"D:\lab\Case.1.MP4,a", "week1/x.mp4,b", "week2/x,c", "w3/x,d")
    assert people(matching) == {"case.1": "a", "week1/x": "b", "week2/x": "c"}
    assert "w3/x" in matching.notes[0]


def test_videos_of_one_name_are_told_apart_by_their_source(read):
    videos = {"x": "/c/ann/x.mp4", "x-2": "/c/bob/x.mp4", "x-3": "/c/bob/x.mov"}
    assert people(match(read, videos, "bob/x.mp4,Bob")) == {"x-2": "Bob"}
    rows = "cy/x.mp4,Cy", "bob/x.mp4,Bob", "ann/x.mp4,Ann"
    assert people(match(read, videos, *rows)) == {"x": "Ann", "x-2": "Bob"}
    rows = "x,a", "x-2,b", "x.MOV,c"
    assert people(match(read, videos, *rows)) == {"x": "a", "x-2": "b", "x-3": "c"}
    ambiguous = match(read, videos, "x.mp4,a")
    assert (people(ambiguous), "may mean x or x-2" in ambiguous.problems[0]) == ({}, True)


@pytest.mark.parametrize("rows", [["ann/try1.mp4,Ann"], ["ann/try1.mp4,Ann", "ann/try2.mp4,Ann"]])
def test_a_video_from_anothers_folder_is_not_credited(read, rows):
    assert people(match(read, {"try1": "/c/bob/try1.mp4"}, *rows)) == {}


def test_a_folder_that_all_lines_share_may_have_been_renamed(read):
    rows = "old/a.mp4,Ann", "old/b.mp4,Bob"
    assert people(match(read, {"a": "/new/a.mp4"}, *rows)) == {"a": "Ann"}


@given(st.lists(st.text('ab,/\\.:-0139 T"', max_size=24), max_size=3))
def test_any_rows_are_read_or_refused(read, rows):
    with suppress(InputError):
        entries, _ = read("video,person,date,start,case", *rows)
        assert match_paths(entries, {"a": (Path("/a"), "a.mp4")}).entries.keys() <= {"a"}
