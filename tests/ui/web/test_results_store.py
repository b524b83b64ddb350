"""Results and temporary files, without a server."""

import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.media import numbered, write_video
from toolsight.stream.errors import OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.settings.view import View
from toolsight.ui.web.results_store import REMOVED, UPLOADS, ResultsStore
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import KEEP_HOURS, Scratch


@pytest.fixture(scope="module")
def detector():
    return HandDetector()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    with closing(Scratch(tmp_path_factory.mktemp("scratch"))) as made:
        yield made


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as made:
        yield made


@pytest.fixture
def library(tmp_path, detector, pool):
    return ResultsStore(tmp_path, detector, pool, lasting=True)


def add(store, scratch, frames=5, name="case.mp4", **settings):
    upload = write_video(scratch.new_file("visitor", name), numbered(frames))
    return store.add(upload, Analysis(**settings))


def test_no_upload_replaces_earlier_results(library, scratch):
    first = library.finished(add(library, scratch))
    assert add(library, scratch) == "case"
    assert library.entry("case") == first
    assert library.finished(add(library, scratch, frames=6)).title == "case-2.mp4"
    assert library.finished(add(library, scratch, view=View(mirror=True))).name == "case-3"
    assert library.finished(add(library, scratch, name="uploads.mp4")).name == "uploads-2"
    assert len(list(library.folder.glob(f"{UPLOADS}/*"))) == len(library.entries()) == 4


def test_smoothing_again_runs_no_detector_and_spares_corrections(library, scratch, monkeypatch):
    library.finished(add(library, scratch))
    monkeypatch.delattr(HandDetector, "observe")
    library.smooth_again("case", Smoothing("none"))
    entry = library.finished("case")
    assert (entry.summary["settings"]["smoother"], entry.summary["video"]) == (
        "none",
        "annotated.mp4",
    )

    segments = library.folder / "case" / "segments.csv"
    segments.write_text(segments.read_text().replace("left,,", "left,scissors,"))
    with pytest.raises(OutputError, match="corrected"):
        library.smooth_again("case", Smoothing())


def test_a_restart_takes_up_waiting_uploads(library, scratch, detector, pool):
    release = threading.Event()
    pool.submit(release.wait)
    add(library, scratch, view=View(mirror=True))
    library.close()
    release.set()
    restarted = ResultsStore(library.folder, detector, pool, lasting=True)
    assert not restarted.entries()
    restarted.resume()
    assert restarted.finished("case").summary["settings"]["mirror"]


@pytest.mark.parametrize("lasting", [True, False])
def test_removing_deletes_nothing_from_a_library(library, scratch, lasting):
    library.lasting = lasting
    library.finished(add(library, scratch))
    library.remove("case")
    assert not library.entries()
    kept = {path.name for path in (library.folder / REMOVED).rglob("*.mp4")}
    assert kept == ({"case.mp4", "annotated.mp4"} if lasting else set())
    assert not list((library.folder / UPLOADS).iterdir())


def test_a_damaged_summary_hides_only_its_own_results(library, scratch):
    library.finished(add(library, scratch))
    for name, text in ("cut", '{"format_'), ("bare", '{"format_version": 1, "procedure": {}}'):
        (library.folder / name).mkdir()
        (library.folder / name / "summary.json").write_text(text)
    assert [entry.name for entry in library.entries()] == ["case"]


def test_a_name_cannot_leave_the_store(library, scratch, detector, pool):
    library.finished(add(library, scratch))
    inner = ResultsStore(library.folder / "case" / "inner", detector, pool, lasting=False)
    inner.folder.mkdir()
    for name in ("..", "../../case", str(library.folder / "case"), "", "\0"):
        assert inner.entry(name) is None


def test_idle_files_expire_and_so_do_those_of_a_killed_server(tmp_path, detector):
    killed, scratch = Scratch(tmp_path), Scratch(tmp_path)
    with closing(ResultsStores(None, scratch, detector)) as stores:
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
