"""What `analyze` does about the results, the edits and the other runs that it finds."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import toolsight
from tests.media import decoded, numbered, write_video
from tests.stream.results.kills import killed_at
from toolsight import Analysis, Results, View
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze_unless_finished
from toolsight.stream.results.editing import edit
from toolsight.stream.tracking.edits import AddMask

pytestmark = pytest.mark.slow

TABLES_ONLY = Analysis(video=False)


@pytest.fixture(scope="module")
def detector():
    return toolsight.HandDetector(network="fast")


def clip_in(folder, frames, name="case.mp4"):
    folder.mkdir(exist_ok=True)
    return write_video(folder / name, numbered(frames))


def white(path):
    return write_video(path, np.full((6, 96, 128, 3), 255, np.uint8))


@pytest.mark.parametrize("same_video", [False, True])
def test_two_runs_at_once_into_one_folder(tmp_path, detector, same_video):
    videos = clip_in(tmp_path / "a", 5), clip_in(tmp_path / "b", 5 if same_video else 7)
    both_began, out = threading.Barrier(2), tmp_path / "out"

    def run(video):
        def meet(done_s, total_s):
            both_began.wait(60)

        return toolsight.analyze(video, out, TABLES_ONLY, detector, progress=meet)

    with ThreadPoolExecutor(2) as pool:
        frames = [results.manifest.frames for results in pool.map(run, videos)]
    assert frames == [5, 5 if same_video else 7]
    assert sorted(folder.name for folder in out.iterdir()) == ["case", "case-2"][: 2 - same_video]


def test_a_run_that_reaches_its_video_later_does_not_take_anothers_results(tmp_path, detector):
    mine, other = clip_in(tmp_path / "a", 5), clip_in(tmp_path / "b", 7)
    taken = toolsight.analyze(other, tmp_path / "out", TABLES_ONLY, detector).folder
    for overwrite in False, True:
        results, skipped = analyze_unless_finished(
            mine, taken, TABLES_ONLY, detector, overwrite, lambda *_: None
        )
        assert (results.folder.name, results.manifest.frames, skipped) == ("case-2", 5, False)
    assert Results(taken).manifest.frames == 7


def test_overwrite_spares_another_video_that_had_the_same_path(tmp_path, detector):
    for frames in 5, 7:
        video = clip_in(tmp_path / "card", frames, "GOPR0001.MP4")
        toolsight.analyze(video, tmp_path / "out", TABLES_ONLY, detector, overwrite=True)
    assert sorted(Results(one).manifest.frames for one in (tmp_path / "out").iterdir()) == [5, 7]


def test_overwrite_keeps_corrections_and_added_masks_and_draws_them(tmp_path, detector):
    video = white(tmp_path / "a.mp4")
    first = toolsight.analyze(video, tmp_path, TABLES_ONLY, detector)
    created = first.manifest.created
    edit(first, AddMask((0, 0, 64, 30)))
    with (first.folder / "segments.csv").open("a") as table:
        table.write("left,scissors,0,0.1\n")
    again = toolsight.analyze(video, tmp_path, detector=detector, overwrite=True)
    assert [state.left.tool for state in again.states()] == ["scissors"] * 3 + [None] * 3
    assert (again.manifest.created, again.stale) == (created, False)
    assert again.video_path() == first.folder / "annotated.mp4"
    picture = decoded(again.video_path())[0][1]
    assert picture[:28, :60].max() < 16 < 240 < picture[:28, 70:].min()


def test_a_kill_never_leaves_a_new_mask_with_an_old_video(tmp_path, detector):
    video, masked = white(tmp_path / "a.mp4"), Analysis(view=View(masks=((0, 0, 64, 30),)))
    first = toolsight.analyze(video, tmp_path / "first", detector=detector).folder

    def overwrite(step):
        shutil.copytree(first, out := tmp_path / str(step) / "a")
        with killed_at(step) as tried:
            toolsight.analyze(video, out.parent, masked, detector, overwrite=True)
        return out, tried

    outcomes = set()
    for step, call in enumerate(overwrite(None)[1]):
        if call in ("rename", "replace"):
            results = rebuild(overwrite(step)[0]).results
            is_dark = decoded(results.video_path())[0][1][:28, :60].max() < 16
            outcomes.add((bool(results.view.masks), is_dark))
    assert outcomes == {(False, False), (True, True)}


def test_a_file_that_was_still_being_recorded_is_analysed_again(tmp_path, detector):
    noise = np.random.default_rng(0).integers(0, 256, (40, 48, 64, 3), np.uint8)
    whole = write_video(tmp_path / "whole.mkv", noise).read_bytes()
    video, found = tmp_path / "case.mkv", []
    # A recorder goes back and fills in its header when it ends.
    stump = whole[: len(whole) // 2].replace(b"Lavf", b"Lav_")
    for content in stump, whole:
        video.write_bytes(content)
        results = toolsight.analyze(video, tmp_path / "out", TABLES_ONLY, detector)
        found.append(
            (results.folder.name, results.manifest.complete, results.manifest.frames == 40)
        )
    assert found == [("case", False, False), ("case", True, True)]


def test_no_folder_is_named_and_the_video_is_found_all_the_same(tmp_path, detector):
    (library := tmp_path / "library").mkdir()
    video = clip_in(library / "Jane Doe MRN123", 3)
    folder = toolsight.analyze(video, library, detector=detector).folder
    for file in folder.iterdir():
        assert not any(name in file.read_bytes() for name in (b"Jane", b"MRN123", b"library"))
    assert Results(shutil.copytree(folder, tmp_path / "copy")).source_path() == video
    moved = library.rename(tmp_path / "renamed")
    assert Results(moved / "case").source_path() == moved / "Jane Doe MRN123/case.mp4"


def test_a_black_stretch_is_an_event_by_default(tmp_path, detector):
    lit = np.random.default_rng(0).integers(60, 200, (4, 48, 64, 3), np.uint8)
    path = write_video(
        tmp_path / "a.mp4", [*lit, *np.zeros((16, 48, 64, 3), np.uint8), *lit], rate=2
    )
    (event,) = toolsight.analyze(path, tmp_path, TABLES_ONLY, detector).manifest.events
    assert (event.kind, event.start, event.end) == ("black", 2, 10)
