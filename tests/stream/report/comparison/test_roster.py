from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.roster import match_results, read_roster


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
    entries = read("Video;Person;Date", *(f"a;b;{date}" for date in dates))
    assert [str(entry.date.date()) for entry in entries] == ["2025-02-01", "2025-03-31"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,b,01/02/2025"], "line 2: in '01/02/2025', the day or the month may come first"),
        (["a,b,13/02/2025", "c,b,02/13/2025"], "the day or the month"),
        (["a,b,Monday"], "not a date"),
        (["a,,"], "person is blank"),
        (["a,b,,both"], "left or right"),
        ([], "names no video"),
    ],
)
def test_errors_name_the_cause(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read("video,person,date,dominant hand", *rows)


def test_one_person_in_several_spellings(read):
    entries = read("video,person", "a,Trainée  1", "b,TRAINE\u0301E 1")
    assert [entry.person for entry in entries] == ["Trainée 1"] * 2


def test_videos_are_matched_by_the_end_of_their_path(read):
    entries = read("video,person", r"D:\lab\Case.1.MP4,a", "week1/x.mp4,b", "week2/x,c", "w3/x,d")
    folders = [Path("out/case.1"), Path("week2/x"), Path("week1/x")]
    with pytest.raises(InputError, match="line 5: 'w3/x' may mean"):
        match_results(entries, [*folders, Path("week4/x")])
    assert len(match_results(entries, folders)) == 3
    matched = match_results(entries[:3], folders)
    assert [matched[folder].person for folder in folders] == ["a", "c", "b"]
    assert match_results(entries[:3], folders[1:2])[folders[1]].person == "c"
    with pytest.raises(InputError, match="line 3: line 2 names"):
        match_results(read("video,person", "x,a", "X.mp4,b"), [Path("x")])


def test_videos_of_one_name_are_told_apart_by_their_source(read):
    videos = {Path("x"): "/c/ann/x.mp4", Path("x-2"): "/c/bob/x.mp4", Path("x-3"): "/c/bob/x.mov"}

    def people(*rows):
        matched = match_results(read("video,person", *rows), list(videos), videos)
        return {folder.name: entry.person for folder, entry in matched.items()}

    assert people("bob/x.mp4,Bob") == {"x-2": "Bob"}
    assert people("cy/x.mp4,Cy", "bob/x.mp4,Bob", "ann/x.mp4,Ann") == {"x": "Ann", "x-2": "Bob"}
    assert people("x,a", "x-2,b", "x.MOV,c") == {"x": "a", "x-2": "b", "x-3": "c"}
    with pytest.raises(InputError, match="may mean x or x-2"):
        people("x.mp4,a")


@given(st.lists(st.text('ab,/\\.:-0139 T"', max_size=24), max_size=3))
def test_any_rows_are_read_or_refused(read, rows):
    with suppress(InputError):
        assert len(match_results(read("video,person,date", *rows), [Path("a")])) <= 1
