from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import Hand, HandState, NotLooked, absent
from toolsight.stream.results.segment_rows import read_segment_tools
from toolsight.stream.tracking.records import Outage
from toolsight.stream.tracking.series import Series

HEADER = "hand,tool,start,end,start_frame,end_frame\n"


def series(times_s, left, outage_before=None):
    states = [
        HandState(frame, time_s, Hand("left", tool, 1, None, "absent"), absent("right"))
        for frame, (time_s, tool) in enumerate(zip(times_s, left, strict=True))
    ]
    records = [NotLooked(*state[:2]) for state in states]
    if outage_before:
        records.insert(outage_before, Outage(0))
    return Series.of(states, records, "abc")


ANALYSED = series([frame / 2 for frame in range(10)], "aaaabbbbcc")
A, B, C = "left,a,0,2,0,3\n", "left,b,2,4,4,7\n", "left,c,4,5,8,9\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def left_hand(text, analysed=ANALYSED):
        path.write_text(text, encoding="utf-8")
        return "".join(tool or "." for tool in read_segment_tools(path, analysed, "abc")["left"])

    path = tmp_path_factory.mktemp("segments") / "segments.csv"
    return left_hand


@pytest.mark.parametrize(
    ("rows", "tools"),
    [
        pytest.param(C + A + B + A, "aaaabbbbcc", id="sorted, a row twice"),
        pytest.param(A + "Left,C,2,4,4,7\n" + C, "aaaacccccc", id="another tool"),
        pytest.param("left,a,0,3,0,3\n" + B + C, "aaaaaabbcc", id="time alone"),
        pytest.param("left,a,0,2,0,5\n" + B + C, "aaaaaabbcc", id="frame alone"),
        pytest.param("left,a,0,4,0,3\n" + C, "aaaaaaaacc", id="over a deleted row"),
        pytest.param(A + C, "aaaa....cc", id="deleted row"),
        pytest.param(A + B + C + "L,c,0:01,0:01.5\n", "aacabbbbcc", id="inserted by time"),
        pytest.param(A + B + C + "left,,,,1,2\n", "a..abbbbcc", id="inserted by frame"),
        pytest.param("left,a,0,1,0,3\nleft,c,1,2,0,3\n" + B + C, "aaccbbbbcc", id="split copy"),
    ],
)
def test_edits_as_people_make_them(read, rows, tools):
    assert read(HEADER + rows) == tools


def test_a_spreadsheets_own_format(read):
    assert read("Case 4\n\nHand;Tool;Start;End;Note\nLEFT;A;0,5;1,5;ok\n;;;;\n") == ".aa......."


def test_a_frame_before_an_outage_stays_in_its_segment(read):
    analysed = series([0, 1, 60, 61], [None] * 4, outage_before=2)
    assert read("hand,tool,start,end\nleft,a,0,2\nleft,b,60,62", analysed) == "aabb"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no segment"),
        ("both,a,0,2,0,3", "line 2: hand must be left or right"),
        ("left,scisors,0,2,0,3", "must be a, b, c or blank"),
        ("left,a,0,1,0,6", "times and its frames disagree"),
        ("left,a,3,1", "cannot run from 3 to 1"),
        ("left,a,40:00,41:00", "covers none"),
        ("left,a,soon,1", "start must be a number"),
        ("left,a,0,,0,", "needs start and end"),
        ("left,a,,,0,1.5", "whole numbers"),
        ("left,a,0,3\nleft,b,2.5,4", "line 3: this segment overlaps the one in line 2"),
    ],
)
def test_errors_name_the_line_and_the_cause(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(HEADER + rows)


cells = st.sampled_from(["", "0", "2", "4.5", "-1", "1e308", "nan", "0:3", "0:nan", "1:inf", "x"])


@given(st.lists(st.tuples(cells, cells, cells, cells), max_size=3))
def test_any_numbers_are_read_or_refused(read, rows):
    with suppress(InputError):
        assert len(read(HEADER + "".join(f"left,a,{','.join(row)}\n" for row in rows))) == 10
