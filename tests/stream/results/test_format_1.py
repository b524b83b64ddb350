"""format_1.zip holds folders that version 0.1.0 wrote for a drawn clip, in /tmp/format-1.

`typed` has corrections in its segments.csv, and `corrected` has the same ones applied. `outage`
and `killed` came from an RTSP feed, and `library` from the web app.
"""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from toolsight.stream.analysis.rebuilding import rebuild, refresh
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.models.folder import bundled_folder, precision_file
from toolsight.stream.results.editing import edit, undo
from toolsight.stream.results.folder import Results, find_results
from toolsight.stream.settings.detection import Detection
from toolsight.stream.tracking.edits import Note, SetTool

FINISHED = ["plain", "corrected", "outage", "library/try1"]


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tools_in(folder):
    with (folder / "hands.csv").open(newline="") as file:
        return [row["tool"] or None for row in csv.DictReader(file)]


def tools_of(results):
    return [hand.tool for state in results.states() for hand in state.hands]


def test_reading_gives_all_and_changes_nothing(old):
    before, folders = contents(old), find_results(old)
    assert len(folders) == 6
    for folder in folders:
        results = Results(folder)
        assert results.summary == json.loads((folder / "summary.json").read_text())
        assert tools_of(results) == tools_in(folder)
        assert len([*filter(None, results.observations())]) == len(results.series())
        assert results.pending_corrections == (folder.name == "typed")
        assert results.manifest.finished == (folder.name != "killed")
        assert not results.stale
    assert contents(old) == before


@pytest.mark.parametrize("name", FINISHED)
def test_rebuilding_keeps_the_tables_and_every_key(old, name):
    folder = old / name
    tables = {file: (folder / file).read_text() for file in ("hands.csv", "segments.csv")}
    before, looked = Results(folder).summary, list(Results(folder).observations())
    results, notes = rebuild(folder)
    assert {file: (folder / file).read_text() for file in tables} == tables
    assert (notes, list(results.observations())) == ([], looked)
    summary = results.summary
    assert summary["format_version"] == 2
    assert before.keys() - summary.keys() <= {"timeline_checksum"}
    for key in "frames", "duration", "edited", "events", "video", "complete", "model", "start_utc":
        assert summary.get(key) == before.get(key)
    assert summary["settings"].items() >= before["settings"].items()
    assert not any(b"format-1" in content for content in contents(folder).values())


@pytest.mark.parametrize("name", ["corrected", "typed"])
def test_corrections_become_edits(old, name):
    corrected = tools_in(old / "corrected")
    results = rebuild(old / name).results
    assert results.edits() == [SetTool("left", 2, 4, "scissors"), SetTool("right", 8, 9, None)]
    assert tools_in(results.folder) == corrected
    left = rebuild(results.folder, "none").results.series(2, 4).segments()[0]
    assert left[:4] == ("left", "scissors", 2, 4)
    rebuild(results.folder, "markov")
    undo(results, results.history()[0].id)
    assert tools_in(refresh(results.folder).folder) == tools_in(old / "plain")


@pytest.mark.parametrize("name", FINISHED)
def test_a_first_edit_upgrades_the_folder(old, name):
    results, tools = Results(old / name), tools_in(old / name)
    created = results.manifest.created
    edit(results, Note("a", 1, "slow start"))
    assert (results.summary["format_version"], results.manifest.created) == (2, created)
    assert tools_of(results) == tools
    assert (results.stale, results.pending_corrections) == (True, False)


def test_a_killed_run_is_completed_as_a_copy(old):
    with pytest.raises(OutputError, match="unfinished"):
        rebuild(old / "killed")
    results = rebuild(old / "killed", out=old / "whole").results
    assert tools_of(results) == tools_in(old / "killed")
    assert (results.summary["edited"], results.summary["complete"]) == (False, False)


def test_a_library_that_has_moved_finds_its_upload(old):
    folder = (old / "library").rename(old / "renamed") / "try1"
    (upload,) = (old / "renamed/uploads").glob("*/*.mp4")
    assert Results(folder).source_path() == upload
    assert rebuild(folder, "window").results.video_path() == folder / "annotated.mp4"
    assert Results(folder).source_path() == upload


def test_a_video_that_the_earlier_bundled_model_analysed_is_not_done_again(old):
    (video,) = (old / "library/uploads").glob("*/*.mp4")
    results = Results(old / "library/try1")
    settings = replace(results.manifest.settings, detection=Detection())
    for _ in "as it was", "converted":
        before = contents(results.folder)
        assert analyze(video, old / "library", settings).folder == results.folder
        assert contents(results.folder) == before
        edit(results, Note("a", 1, "slow start"))
    named = HandDetector(precision_file(bundled_folder("hands"), "fp32"))
    with pytest.raises(OutputError, match=r"other settings \(model\)"):
        analyze(video, old / "library", settings, named)


def test_tables_without_their_log_can_be_read_but_not_smoothed(old):
    (old / "corrected/observations.bin").unlink()
    assert tools_of(Results(old / "corrected")) == tools_in(old / "corrected")
    with pytest.raises(InputError, match="cannot be rebuilt"):
        rebuild(old / "corrected", "none")
    assert tools_of(Results(old / "corrected")) == tools_in(old / "corrected")


def test_a_log_that_was_cut_is_not_taken_for_whole(old):
    log = old / "plain/observations.bin"
    log.write_bytes(log.read_bytes()[:2000])
    with pytest.raises(InputError, match="of 100 frames"):
        rebuild(old / "plain")
    assert Results(old / "plain").is_format_1
