"""Uploads, their jobs and their files, across restarts."""

import json
import os
import shutil
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.media import number_in, numbered, write_video
from tests.stream.results.scripted import write_results
from tests.ui.web.library.app import running
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.ui.web.library.removed import REMOVED
from toolsight.ui.web.library.waiting import UPLOADS
from toolsight.ui.web.library_parts import open_stores
from toolsight.ui.web.scratch import KEEP_HOURS, Scratch
from toolsight.ui.web.settings import Serving

FORMAT_1 = Path(__file__).parents[3] / "stream" / "results" / "format_1.zip"


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    with closing(Scratch(tmp_path_factory.mktemp("scratch"))) as made:
        yield made


def entries(app):
    return {entry["title"]: entry for entry in app.read("recordings")["entries"]}


def test_no_upload_replaces_earlier_results(app, clip, tmp_path):
    others = [write_video(tmp_path / f"{count}.mp4", numbered(count)) for count in (5, 6)]
    assert [app.add(clip), app.add(others[0], "case.mp4")] == ["case", "case-2"]
    assert app.add(others[1], "uploads.mp4") == "uploads-2"
    assert list(entries(app)) == ["uploads-2.mp4", "case-2.mp4", "case.mp4"]


def test_a_video_that_is_here_already_keeps_its_row_its_date_and_its_edits(app, clip, monkeypatch):
    app.add(clip)
    created = app.edit("case", "tool", start=0, end=1, tool="forceps")["view"]["created"]
    with monkeypatch.context() as patched:
        patched.delattr(HandDetector, "look")
        app.call("recordings/case/smooth", smoother="window", delay="all")
        app.settled("case")
        assert app.add(clip, "a copy.mp4") == "case"
    assert app.add(clip, mirror=True) == "case"
    view = app.read("recordings/case")
    assert (view["settings"]["smoother"], view["settings"]["mirror"]) == ("window", True)
    assert (view["created"], view["segments"]["left"][0]) == (created, [0, 1, "forceps"])
    assert [entry["error"] for entry in entries(app).values()] == [None]
    assert len(list(app.folder.glob(f"{UPLOADS}/*"))) == 1


def test_a_program_gets_the_settings_that_it_asks_for(app, clip):
    def results(method):
        upload = Path(app.upload(clip.name, clip.read_bytes()))
        return app.store.results_of(upload, Analysis(Smoothing(method), video=False)).name

    assert [results(method) for method in ("none", "window", "none")] == ["case", "case-2", "case"]


def test_chapters_that_come_together_are_one_recording(app, tmp_path):
    names = "GX020042.MP4", "GX010042.MP4"
    videos = [write_video(tmp_path / name, numbered(6 + n)) for n, name in enumerate(names)]
    uploads = [app.upload(video.name, video.read_bytes()) for video in videos]
    name = app.settled(app.call("recordings", uploads=uploads)["name"])
    assert len(app.pictures(f"{name}/footage-0.mp4")) == 13


def test_a_restart_keeps_failures_and_takes_up_waiting_uploads(tmp_path, models, clip):
    (notes := tmp_path / "notes.mp4").write_text("not a video")
    with running(tmp_path / "library", models) as app:
        app.add(notes)
        error, release = entries(app)["notes.mp4"]["error"], threading.Event()
        for _ in range(64):
            app.store._workers.pool.submit(release.wait)
        app.call("recordings", uploads=[app.upload(clip.name, clip.read_bytes())], mirror=True)
        app.store.close()
        release.set()
    assert error.startswith("notes.mp4: ")
    with running(tmp_path / "library", models) as app:
        assert app.read(f"recordings/{app.settled('case')}")["settings"]["mirror"]
        assert entries(app)["notes.mp4"]["error"] == error
        app.call("recordings/notes/cancel")
    with running(tmp_path / "library", models) as app:
        assert list(entries(app)) == ["case.mp4"]


def test_a_renamed_library_finds_its_uploads(tmp_path, models, clip):
    with running(tmp_path / "library", models) as app:
        app.add(clip)
    with running((tmp_path / "library").rename(tmp_path / "renamed"), models) as app:
        app.call("recordings/case/smooth", smoother="none", delay="0")
        app.settled("case")
        assert number_in(app.pictures("case/footage-0.mp4")[40]) == 40
        assert len(app.pictures("case/annotated.mp4")) == 60


def test_a_library_of_the_released_version_opens_whole(tmp_path, models):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    folder = tmp_path / "library" / "try1"
    before, table = (
        (json.loads((folder / "summary.json").read_text())),
        (folder / "hands.csv").read_bytes(),
    )
    with running(tmp_path / "library", models) as app:
        row, view = app.rows()["try1.mp4"], app.read("recordings/try1")
        assert (row["person"], row["group"]) == ("T01", "residents")
        assert row["values"][0] == pytest.approx(before["procedure"]["active_duration"], abs=0.01)
        assert app.file("try1/hands.csv") == table
        for video in ("footage-0.mp4", "annotated.mp4"):
            assert len(app.pictures(f"try1/{video}")) == before["frames"]
        app.edit("try1", "tool", start=0, end=view["end"], tool="scissors")
        app.call("recordings/try1/analyse")
        app.settled("try1")
        assert app.file("try1/segments.csv").count(b"left,") == 1
        assert b"left,scissors" in app.file("try1/segments.csv")
        assert app.rows()["try1.mp4"]["person"] == "T01"


def test_an_upgrade_shows_no_video_that_the_released_version_kept_out_of_sight(tmp_path, models):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    video, summary = tmp_path / "videos" / "drawn.mp4", tmp_path / "plain" / "summary.json"
    about = json.loads(summary.read_text())
    about["source"]["path"] = str(video)
    summary.write_text(json.dumps(about))
    (tmp_path / "results").mkdir()
    folder = summary.parent.rename(tmp_path / "results" / "plain")
    with running(tmp_path / "results", models) as app:
        assert Results(folder).source_path() == video
        assert not app.read("recordings/plain")["footage"]
        assert not app.edit("plain", "note", time=1, text="Upgrades it")["view"]["footage"]
        for file in ("still.jpg?time=1", "case-1.mp4", "annotated.mp4"):
            assert "not shared" in app.get(f"/results/plain/{file}").text
        assert "not shared" in app.refusal("recordings/plain/analyse")
        assert app.add(video) == "plain"
        assert app.file("plain/still.jpg?time=1")


def test_results_whose_video_is_lost_can_be_corrected_and_get_it_back(app, clip, models, tmp_path):
    moved = shutil.copy(clip, tmp_path / "case.mp4")
    analyze(moved, app.folder, Analysis(video=False), models.hands)
    moved.unlink()
    view = app.edit("case", "tool", start=0, end=1, tool="forceps")["view"]
    assert not view["footage"] and "not on the server" in app.refusal("recordings/case/analyse")
    assert app.add(clip) == "case"
    assert len(app.pictures("case/footage-0.mp4")) == 60


def test_hands_only_holds_for_a_video_that_comes_back_or_says_that_it_does_not(
    app, clip, models, tmp_path
):
    moved = shutil.copy(clip, tmp_path / "case.mp4")
    analyze(moved, app.folder, Analysis(video=False), models.hands)
    moved.unlink()
    app.edit("case", "note", time=1, text="Stays")

    def send():
        uploads = [app.upload(clip.name, clip.read_bytes())]
        return app.call("recordings", uploads=uploads, hands_only=True)["remark"]

    with app.store.recording("case").changing:
        assert "analysed again" in send()
        assert "not applied" in send()
    view = app.read(f"recordings/{app.settled('case')}")
    assert view["settings"]["hands_only"] and view["footage"] and view["notes"]
    assert len(list(app.folder.glob(f"{UPLOADS}/*"))) == 1


@pytest.mark.parametrize("lasting", [True, False])
def test_removing_deletes_nothing_from_a_library(app, clip, lasting):
    app.store.lasting = lasting
    app.pictures(f"{app.add(clip)}/footage-0.mp4")
    app.call("recordings/case/remove")
    assert not entries(app)
    kept = [path.relative_to(app.folder) for path in app.folder.rglob("*.mp4")]
    assert [(path.parts[0], path.name) for path in kept] == [(REMOVED, "case.mp4")] * lasting


def test_what_was_removed_is_put_back_with_its_video_or_deleted_for_good(app, clip):
    app.add(clip)
    app.call("recordings/case/remove")
    write_results(app.folder / "CASE")
    (item,) = app.read("removed")
    assert (item["name"], item["is_model"], app.read("recordings")["removed"]) == ("case", False, 1)
    app.call(f"removed/{item['key']}/put-back")
    assert len(app.pictures("case (2)/footage-0.mp4")) == 60
    assert "already" in app.refusal(f"removed/{item['key']}/delete")

    app.call("recordings/case (2)/remove")
    app.call(f"removed/{app.read('removed')[0]['key']}/delete")
    assert app.read("removed") == []
    assert not list(app.folder.rglob("*.mp4"))
    assert (app.folder / "CASE/summary.json").exists()


def test_a_removed_model_is_put_back_among_the_models(app):
    (model := app.store.taught.folder / "uploads").mkdir(parents=True)
    (model / "fp32.onnx").touch()
    app.call("models/uploads/remove")
    (item,) = app.read("removed")
    assert item["is_model"] and not app.store.models()
    app.call(f"removed/{item['key']}/put-back")
    assert app.store.models() == {"uploads": model}


def test_a_damaged_summary_hides_only_its_own_results_and_is_named(app):
    write_results(app.folder / "whole")
    for name, text in ("cut", '{"format_'), ("bare", '{"format_version": 1, "procedure": {}}'):
        (app.folder / name).mkdir()
        (app.folder / name / "summary.json").write_text(text)
    assert list(app.rows()) == ["whole.mp4"]
    assert "left out: bare, cut." in app.read("library")["notes"][0]


def test_a_name_cannot_leave_the_store(app):
    write_results(app.folder.parent / "outside")
    write_results(app.folder / ".hidden")
    for name in ("..", "../outside", str(app.folder.parent / "outside"), "", "\0", ".hidden"):
        assert app.store.entry(name) is None


def test_idle_files_expire_and_so_do_those_of_a_killed_server(tmp_path, models):
    killed, scratch = Scratch(tmp_path), Scratch(tmp_path)
    with closing(open_stores(Serving(), scratch, models)) as stores:
        idle, active = stores.of("idle"), stores.of("active")
        picture = scratch.new_folder("active")
        long_ago = time.time() - KEEP_HOURS * 3600 - 1
        for folder in (killed.root, scratch.root, idle.folder, active.folder, picture):
            os.utime(folder, (long_ago, long_ago))
        stores.of("active")
        stores.expire()
    assert active.folder.exists()
    assert not (killed.root.exists() or idle.folder.exists() or picture.exists())


@given(st.text(max_size=400) | st.sampled_from(["../../a", "..", "C:\\a\\b.mp4", "é" * 300]))
def test_any_name_gives_a_file_of_the_visitors_own(scratch, name):
    file = scratch.new_file("visitor", name)
    file.touch()
    assert file.parent.parent == scratch.root / "visitor"
    assert scratch.own_file("visitor", str(file)) == file
    assert scratch.own_file("visit", str(file)) is scratch.own_file("visitor", name) is None
    shutil.rmtree(file.parent)
