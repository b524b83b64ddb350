import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.timelines.evaluation import evaluate_timeline
from toolsight.stream.timelines.exchange import export_timeline, import_timeline, timeline_texts
from toolsight.stream.timelines.reading import TimelineFiles, read_timeline
from toolsight.ui.cli.timeline import app

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2026-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">
<HEADER>
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="1000"/>
</HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2" TIME_VALUE="4000"/>
</TIME_ORDER>
<TIER TIER_ID="Phase" LINGUISTIC_TYPE_REF="a"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
  <ANNOTATION_VALUE>bite</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>
</ANNOTATION></TIER>
<TIER TIER_ID="RH-tool" PARENT_REF="Phase" LINGUISTIC_TYPE_REF="b"><ANNOTATION>
  <REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1">
  <ANNOTATION_VALUE>Needle driver</ANNOTATION_VALUE></REF_ANNOTATION>
</ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>
"""
AGGREGATED = """\
Observation id\tTime offset (s)\tSubject\tBehavior\tBehavior type\tStart (s)\tStop (s)
other\t0\tRight hand\tscissors\tSTATE\t0.000\t9.000
a\t10\tRight hand\tneedle driver\tSTATE\t12.000\t14.999
a\t10\tRight hand\tslip\tPOINT\t13.000\t13.000
"""
TABULAR = """Observation id,Subject,Behavior,Behavior type,Time,Media file name
x,No focal subject,Right needle driver,START,2.000,C:\\videos\\a.mp4
x,No focal subject,Right needle driver,STOP,4.999,C:\\videos\\a.mp4
y,No focal subject,Right scissors,START,1.000,C:\\videos\\b.mp4
"""
PROJECT = {
    "behaviors_conf": {
        "0": {"code": "T1", "type": "State event"},
        "1": {"code": "slip", "type": "Point event"},
    },
    "observations": {
        "first try": {
            "file": {"1": ["/videos/a.mp4"]},
            "time offset": 1.0,
            "events": [
                [3, "R", "T1", "", "", 20],
                [4, "R", "slip", "", ""],
                [6, "R", "T1", "", ""],
            ],
        },
        "live": {"file": [], "events": []},
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("exchange") / "a")


@pytest.fixture(scope="module")
def read(results):
    def from_text(text):
        path.write_text(text, encoding="utf-8")
        return read_timeline(TimelineFiles(path), series, "a.mp4")

    path, series = results.folder.with_name("timeline"), results.series()
    return from_text


@pytest.mark.parametrize("form", ["vts", "boris", "elan"])
def test_a_timeline_comes_back_as_it_went_out(tmp_path, form):
    left = [("empty", 1.1), (None, 1), ("forceps", 17.9)]
    first = write_results(tmp_path / "a", observations(left, fps=30), 30)
    blank = write_results(tmp_path / "b", observations([(None, 20)], [("empty", 20)], 30), 30)
    paths = list(map(str, export_timeline(first.folder, form, tmp_path)))
    files = ["--left", paths[0], "--right", paths[1]] if form == "vts" else paths
    result = CliRunner().invoke(app, ["timeline", "import", str(blank.folder), *files])
    assert result.exit_code == 0
    assert blank.series().segments() == first.series().segments()
    assert blank.figures.checked_share == 0.975
    with pytest.raises(OutputError, match="exists already"):
        export_timeline(first.folder, form, tmp_path)


def test_frame_ranges_use_the_codes_at_any_frame_rate(results, tmp_path):
    assert timeline_texts(results, "vts")["a.left.txt"] == "0 19 T0\n20 99 T2\n100 199 T0\n"
    left, _ = export_timeline(results.folder, "vts", tmp_path, fps=25)
    assert left.read_text() == "0 49 T0\n50 249 T2\n250 499 T0\n"
    assert evaluate_timeline(results.folder, left=left, fps=25).scores.accuracy == 1
    assert "another frame rate" in evaluate_timeline(results.folder, left=left).warnings[0]


@pytest.mark.parametrize("text", [EAF, AGGREGATED, TABULAR, json.dumps(PROJECT)])
def test_files_as_the_programs_write_them(read, text):
    assert read(text).tools == {"right": [None] * 20 + ["needle_driver"] * 30 + [None] * 150}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EAF[:400], "not a whole ELAN file"),
        (EAF.replace("RH-tool", "tool"), "put 'left' or 'right'"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "document type"),
        ("<html/>", "no ANNOTATION_DOCUMENT"),
        ('{"observations": 1}', "not a whole BORIS project"),
        (TABULAR.replace("a.mp4", "c.mp4"), "no observations of a.mp4"),
        (TABULAR.replace("b.mp4", "a.mp4"), "2 observations"),
        ("Subject,Behavior,Time\nleft,forceps,1\n", "never stops"),
        (AGGREGATED.replace("other\t0", "a\t0"), "holds both scissors and needle_driver"),
    ],
)
def test_errors_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@settings(max_examples=40)
@given(
    st.sampled_from([EAF, TABULAR, json.dumps(PROJECT)]), st.integers(0, 900), st.text(max_size=3)
)
def test_a_damaged_file_is_read_or_refused(read, text, place, damage):
    with suppress(InputError):
        assert read(text[:place] + damage + text[place + 3 :]).tools


def test_gaps_stay_as_they_are_unless_told_and_new_tools_need_consent(tmp_path):
    results = write_results(tmp_path / "a")
    (uses := tmp_path / "uses.txt").write_text("0 9 clamp")
    with pytest.raises(InputError, match="names clamp"):
        import_timeline(results, left=uses)
    held = import_timeline(results, left=uses, add_tools=True).edited.figures.hands["left"]
    assert held.time_per_tool == {"clamp": 1, "empty": 11, "forceps": 8}
    held = import_timeline(results, left=uses, gaps_empty=True).edited.figures.hands["left"]
    assert held.time_per_tool == {"clamp": 1, "empty": 19}
