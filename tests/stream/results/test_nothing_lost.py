"""Kills, locked files and other runs, at any moment."""

import csv
import itertools
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stream.results.kills import killed_at
from tests.stream.results.scripted import TOOLS, manifest_of, observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild, refresh
from toolsight.stream.hands.states import SIDES
from toolsight.stream.report.page import render_report
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.editing import edit, redo, undo
from toolsight.stream.results.folder import Results
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.tracking.edits import Confirm, Note, SetTool, notes

SECONDS = 6
FLICKER = [("forceps", 2), ("scissors", 0.1), ("forceps", 1.9), ("empty", 2)]


def record(recorder, records):
    for one in records:
        recorder.log(one)
        recorder.add([unsmoothed(one, TOOLS)])


def analyse_again(folder):
    """As with another model, which sees other tools."""
    script = [("needle_driver", 3), ("empty", 3)]
    with Draft(folder) as draft, Recorder(draft, manifest_of(folder)) as recorder:
        record(recorder, observations(script, script))
        recorder.finish(render_report)


def type_row(folder, side, tool, start_s, end_s):
    with (folder / "segments.csv").open("a") as table:
        table.write(f"{side},{tool},{start_s},{end_s}\n")


def tools_in(folder):
    with (folder / "hands.csv").open(newline="") as file:
        return {(row["hand"], int(row["frame"])): row["tool"] for row in csv.DictReader(file)}


stretches = st.tuples(
    st.sampled_from(SIDES), st.sampled_from(TOOLS), st.integers(0, SECONDS - 2), st.integers(1, 2)
)
kinds = ["tool", "tool", "typed", "confirm", "note", "undo", "redo", "again", "refresh"]
steps = st.tuples(
    st.sampled_from([*kinds, "markov", "window", "none"]), stretches, st.none() | st.integers(0, 30)
)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(steps, min_size=3, max_size=8))
def test_no_edit_is_ever_lost(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("edits") / "case"
    write_results(folder, observations(FLICKER, FLICKER))
    said = {}
    """By action: whether it is in force, the tool of each frame that it names, and its note."""
    for number, (kind, (side, tool, start_s, length_s), kill) in enumerate(steps):
        end_s, results = start_s + length_s, Results(folder)
        frames = range(10 * start_s, 10 * end_s)
        now = [getattr(state, side).tool for state in results.series(start_s, end_s).states()]
        tools = now if kind == "confirm" else [tool] * len(frames)
        named = {(side, frame): held for frame, held in zip(frames, tools, strict=True)}
        chosen = list(said)[start_s % len(said)] if said else None
        if kind == "typed":
            refresh(folder)
            type_row(folder, side, tool, start_s, end_s)
        returned = False
        with killed_at(kill):
            if kind == "tool":
                edit(results, SetTool(side, start_s, end_s, tool))
            elif kind == "confirm":
                edit(results, Confirm(side, start_s, end_s))
            elif kind == "note":
                edit(results, Note(str(number), start_s, "noted"))
            elif kind in ("undo", "redo"):
                chosen and {"undo": undo, "redo": redo}[kind](results, chosen)
            elif kind == "again":
                analyse_again(folder)
            else:
                rebuild(folder, None if kind in ("typed", "refresh") else kind)
            returned = True
        if kind == "typed" and not returned:
            rebuild(folder)
        # A step that was killed may count or not. One that returned must.
        history = {action.id: action for action in Results(folder).history()}
        new = history.keys() - said.keys()
        if kind == "typed":
            assert len(new) == (set(now) != {tool})
        elif returned:
            assert len(new) == (kind in ("tool", "confirm", "note"))
        for action in new:
            said[action] = [True, {}, str(number)] if kind == "note" else [True, named, None]
        if kind in ("undo", "redo") and chosen:
            said[chosen][0] = kind == "redo" if returned else not history[chosen].undone

    results = rebuild(folder).results
    in_force = [entry for entry in said.values() if entry[0]]
    expected = {place: held for _, named, _ in in_force for place, held in named.items()}
    assert expected.items() <= tools_in(folder).items()
    assert results.series().checked.sum() == len(expected)
    assert {note.id for note in notes(results.edits())} == {e[2] for e in in_force} - {None}
    assert not list(folder.glob(".unfinished*"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Exception ignored")  # A kill may fall in a finalizer.
@pytest.mark.parametrize("was", ["format 1", "format 2"])
def test_a_kill_at_any_step_leaves_the_old_results_or_the_new(tmp_path, was):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    if was == "format 2":
        rebuild(tmp_path / "plain")
    type_row(tmp_path / "plain", "left", "scissors", 2, 4)
    outcomes = set()
    for step in itertools.count():
        folder = shutil.copytree(tmp_path / "plain", tmp_path / str(step))
        with killed_at(step) as tried:
            rebuild(folder, "none")
        assert "left,scissors,2" in (folder / "segments.csv").read_text()
        results = Results(folder)
        method = results.manifest.settings.smoothing.method
        assert json.loads((folder / "summary.json").read_text())["settings"]["smoother"] == method
        outcomes.add((method, tools_in(folder)["left", 30]))
        if "fsync" not in tried[step : step + 1]:  # That one changes no file.
            assert refresh(folder).edits() == [SetTool("left", 2, 4, "scissors")]
            assert tools_in(folder)["left", 30] == "scissors"
        if len(tried) <= step:
            break
    assert outcomes == {("markov", "forceps"), ("none", "scissors")}


def test_new_files_reach_the_disk_before_they_count(tmp_path, monkeypatch):
    folder, synced, fsync = write_results(tmp_path / "case").folder, set(), os.fsync

    def rename(old, new):
        assert {file.stat().st_ino for file in (*Path(old).iterdir(), Path(old))} <= synced
        synced.clear()
        os.replace(old, new)  # noqa: PTH105

    monkeypatch.setattr(os, "fsync", lambda file: synced.add(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(os, "rename", rename)
    rebuild(folder, "window")
    assert folder.stat().st_ino in synced
    edit(folder, Note("a", 0, "noted"))
    assert (folder / "edits.jsonl").stat().st_ino in synced


def test_an_edit_that_a_kill_cut_in_half_hides_no_other(tmp_path):
    folder = write_results(tmp_path / "case").folder
    edit(folder, Note("a", 0, "first"))
    with (folder / "edits.jsonl").open("a") as file:
        file.write('{"at": "20')
    edit(folder, Note("b", 1, "second"))
    assert [note.text for note in Results(folder).edits()] == ["first", "second"]


def test_two_people_and_a_rebuild_at_once(tmp_path):
    folder = write_results(tmp_path / "case").folder

    def correct(side):
        return [edit(folder, SetTool(side, s, s + 1, "scissors"), by=side) for s in range(10)]

    with ThreadPoolExecutor(3) as pool:
        smoothing = pool.submit(lambda: [rebuild(folder, m) for m in ("window", "markov")])
        ids = [done.action_id for steps in pool.map(correct, SIDES) for done in steps]
        smoothing.result()
    assert sorted(ids) == list(range(1, 21))
    summary = Results(folder).summary
    assert (summary["settings"]["smoother"], summary["checked_share"]) == ("markov", 0.5)


def test_a_table_that_another_program_holds_open_loses_nothing(tmp_path, monkeypatch):
    folder, records, real = tmp_path / "feed", list(observations()), os.replace

    def as_on_windows(old, new):
        if Path(new) == folder / "segments.csv":
            raise PermissionError(13, "in use by another process")
        real(old, new)

    with Recorder(folder, manifest_of(folder)) as recorder, monkeypatch.context() as patch:
        for first in range(0, 200, 50):
            record(recorder, records[first : first + 50])
            recorder.checkpoint()
            patch.setattr(os, "replace", as_on_windows)
        results = recorder.finish(render_report)
        assert (len(results.series()), results.pending_corrections) == (200, False)
        edit(results, SetTool("left", 0, 1, "scissors"))
        rebuild(folder)
    assert Results(folder).edits() == [SetTool("left", 0, 1, "scissors")]
    table = (folder / "segments.csv").read_text()
    assert "left,scissors,0.0,1.0" in table and "right,empty,15.0,20.0" in table
    assert not list(folder.glob("*earlier*"))


def test_a_live_folder_shows_at_each_checkpoint_what_a_finished_one_would(tmp_path):
    folder, records = tmp_path / "feed", list(observations())
    with Recorder(folder, replace(manifest_of(folder), start_utc_s=0.0)) as recorder:
        for first in range(0, 200, 7):
            record(recorder, records[first : first + 7])
            recorder.checkpoint()
        running = {name: (folder / name).read_text() for name in ("hands.csv", "segments.csv")}
        assert Results(folder).summary["complete"] is False
        recorder.finish(render_report)
    rebuild(folder)
    assert {name: (folder / name).read_text() for name in running} == running
