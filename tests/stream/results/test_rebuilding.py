import shutil

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from tests.stream.results.scripted import TOOLS, manifest_of, observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.report.page import render_report
from toolsight.stream.results.editing import undo
from toolsight.stream.results.names import OUTDATED_VIDEO
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.source import describe_source
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.tracking.records import Outage
from toolsight.ui.cli.main import app

FLICKER = [("forceps", 2), ("scissors", 0.1), ("forceps", 1.9)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def correct(folder, old="left,forceps", new="left,scissors"):
    text = (folder / "segments.csv").read_text().replace(old, new)
    (folder / "segments.csv").write_text(text)
    return text


def last_picture(path):
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)][-1].astype(int)


@pytest.fixture
def folder(tmp_path):
    return write_results(tmp_path / "case").folder


@pytest.fixture
def filmed(tmp_path):
    """Results with an annotated video, and the source of it."""
    source = tmp_path / "case.mp4"
    with av.open(source, "w") as container:
        stream = container.add_stream("libx264", 10, width=640, height=480)
        for _ in range(5):
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.full((480, 640, 3), 128, "u1")))
            )
        container.mux(stream.encode())
    seen = observations([("forceps", 0.5)], [("empty", 0.5)])
    results = write_results(
        tmp_path / "case", seen, source=describe_source(source, tmp_path / "case")
    )
    return rebuild(results.folder, source=source).results.folder, source


def test_without_changes_the_tables_stay_as_they_are(tmp_path):
    folder = write_results(tmp_path / "case", fps=30000 / 1001).folder
    before = contents(folder)
    results, notes = rebuild(folder)
    assert contents(folder).keys() == before.keys()
    assert all(contents(folder)[name] == before[name] for name in ("hands.csv", "segments.csv"))
    assert (results.summary["edited"], notes) == (False, [])


def test_another_smoother_and_back_again(tmp_path):
    folder = write_results(tmp_path / "case", observations(FLICKER, FLICKER)).folder
    before = contents(folder)
    call = ["report", str(tmp_path), "--smoother", "markov", "--delay", "all"]
    assert CliRunner().invoke(app, call).stdout == f"{folder}\n"
    summary = rebuild(folder).results.summary
    assert summary["hands"]["left"]["tool_changes"] == 0
    assert (summary["settings"]["smoother"], summary["settings"]["delay"]) == ("markov", "all")
    assert rebuild(folder, "none").results.summary["hands"]["left"]["tool_changes"] == 2
    assert contents(folder)["hands.csv"] == before["hands.csv"]


def test_corrections_reach_every_file_and_the_users_own_is_kept(folder):
    typed = correct(folder, "left,forceps,2.0,10.0", "Left,Scissors,2,12")
    results, _ = rebuild(folder)
    assert results.summary["edited"]
    assert results.summary["hands"]["left"]["time_per_tool"] == {"empty": 10, "scissors": 10}
    assert [state.left.tool for state in results.states()][119:121] == ["scissors", "empty"]
    assert "left,scissors,2.0,12.0,20,119" in (folder / "segments.csv").read_text()
    assert 'id="edited"' in (folder / "report.html").read_text(encoding="utf-8")
    assert (folder / "segments.earlier-1.csv").read_text() == typed
    assert rebuild(folder).results.summary["edited"]


@pytest.mark.parametrize("applied", [False, True])
def test_corrections_outlast_another_smoother_and_can_be_taken_back(folder, tmp_path, applied):
    def scissors_s(rebuilt):
        return rebuilt.results.figures.hands["left"].time_per_tool.get("scissors")

    typed = correct(folder).encode()
    if applied:
        rebuild(folder)
    before = contents(folder)
    assert scissors_s(rebuild(folder, "window", out=tmp_path / "copy")) == 8
    assert contents(folder) == before
    assert scissors_s(rebuild(folder, "markov")) == 8
    discarded = rebuild(folder, discard_corrections=True).results
    assert not discarded.summary["edited"]
    assert "left,forceps" in (folder / "segments.csv").read_text()
    assert typed in contents(folder).values()
    undo(folder, discarded.history()[-1].id)
    assert scissors_s(rebuild(folder)) == 8


def test_a_file_name_that_is_not_valid_text(tmp_path):
    folder = write_results(tmp_path / "case", name="caf\udce9 \N{SYRINGE}.mp4").folder
    assert rebuild(folder).results.summary["name"] == "caf? \N{SYRINGE}.mp4"


def test_out_replaces_nothing(folder, tmp_path):
    with pytest.raises(OutputError, match="exists already"):
        rebuild(folder, out=tmp_path)


def test_the_video_is_drawn_again(filmed):
    folder, _ = filmed
    before = last_picture(folder / "annotated.mp4")
    correct(folder)
    assert rebuild(folder).results.summary["video"] == "annotated.mp4"
    after = last_picture(folder / "annotated.mp4")
    redness = [(picture[..., 0] - picture[..., 1] > 60).sum() for picture in (before, after)]
    assert redness[0] < 20 < 200 < redness[1]


def test_an_unchanged_video_is_kept_without_its_source(filmed):
    folder, source = filmed
    before = contents(folder)["annotated.mp4"]
    source.unlink()
    assert not rebuild(folder).results.summary["video_outdated"]
    assert contents(folder)["annotated.mp4"] == before


def test_without_its_source_the_video_is_marked_until_it_is_drawn_again(filmed):
    folder, source = filmed
    before, moved = contents(folder)["annotated.mp4"], source.rename(source.with_stem("moved"))
    source.write_bytes(b"another recording")
    correct(folder)
    for _ in range(2):
        assert OUTDATED_VIDEO in rebuild(folder).notes[-1]
        assert contents(folder)[OUTDATED_VIDEO] == before
        assert "annotated.mp4" not in contents(folder)
        assert b"earlier analysis" in contents(folder)["report.html"]
    with pytest.raises(InputError, match="is not the video"):
        rebuild(folder, source=source)
    assert rebuild(folder, source=moved).results.summary["video"] == "annotated.mp4"
    assert OUTDATED_VIDEO not in contents(folder)


def test_a_cancelled_rebuild_changes_nothing(filmed):
    def cancel(done, total):
        raise KeyboardInterrupt

    folder, _ = filmed
    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        rebuild(folder, "markov", progress=cancel)
    assert contents(folder) == before
    assert not [*folder.parent.glob(".*"), *folder.glob(".unfinished*")]


@pytest.mark.parametrize("smoother", [None, "markov"])
def test_an_outage_stays_a_gap(tmp_path, smoother):
    held = [("forceps", 2)]
    seen = [*observations(held, held), Outage(2), *observations(held, held, start_s=60)]
    folder = write_results(tmp_path / "case", seen).folder
    summary = rebuild(folder, smoother).results.summary
    assert (summary["edited"], summary["hands"]["left"]["time_per_tool"]) == (False, {"forceps": 4})


def test_a_live_feed_keeps_its_utc_columns(tmp_path):
    folder = write_results(tmp_path / "case", start_utc_s=86400).folder
    rebuild(folder, "window")
    assert b",1970-01-02T00:00:19.900Z\n" in contents(folder)["hands.csv"]


@pytest.mark.parametrize("copy", [False, True])
def test_a_killed_run_is_completed_from_its_log(tmp_path, copy):
    folder = write_results(tmp_path / "case", finish=False).folder
    # Half a record, and then the zeros that a power cut leaves.
    (folder / "observations.bin").write_bytes(
        contents(folder)["observations.bin"][:-83] + bytes(99)
    )
    summary = rebuild(folder, out=tmp_path / "whole" if copy else None).results.summary
    assert (summary["frames"], summary["edited"], summary["complete"]) == (199, False, False)


def test_a_copy_of_a_running_feed_is_a_snapshot(tmp_path):
    folder, records = tmp_path / "feed", list(observations())
    with Recorder(folder, manifest_of(folder)) as recorder:
        for record in records:
            recorder.log(record)
            recorder.add([unsmoothed(record, TOOLS)])
            if record.frame == 99:
                recorder.checkpoint()
                with pytest.raises(OutputError, match="still being written"):
                    rebuild(folder)
                copy = rebuild(folder, out=tmp_path / "copy").results.folder
        assert recorder.finish(render_report).summary["frames"] == 200
    assert rebuild(copy, "markov").results.summary["frames"] == 100


def test_a_row_can_be_added_to_results_with_outages(tmp_path):
    held = [("forceps", 5)]
    lone = list(observations(held, held, start_s=20))[:1]
    records = [*observations(held, held), Outage(5), *lone, Outage(20.1)]
    folder = write_results(tmp_path / "case", records + list(observations(held, held, start_s=40)))
    with (folder.folder / "segments.csv").open("a") as table:
        table.write("right,scissors,2,4\n")
    used = rebuild(folder.folder).results.figures.hands["right"].time_per_tool
    assert used == {"forceps": 8.1, "scissors": 2}


def test_lost_exports_are_made_again_and_a_changed_hands_table_is_kept(folder):
    before = contents(folder)
    for name in "states.bin", "segments.csv", "summary.json", "report.html":
        (folder / name).unlink()
    (folder / "hands.csv").write_text("mine")
    assert rebuild(folder).notes == ["your hands.csv is kept as hands.earlier-1.csv"]
    assert contents(folder) == before | {"hands.earlier-1.csv": b"mine"}


@pytest.mark.parametrize("has_source", [True, False])
def test_a_mask_can_be_added(filmed, has_source):
    folder, source = filmed
    assert last_picture(folder / "annotated.mp4")[:100, :150].min() > 100
    if not has_source:
        source.unlink()
    results = rebuild(folder, masks=["0,0,0.25,0.25"]).results
    picture = last_picture(results.video_path())
    assert picture[:100, :150].max() < 12 < 100 < picture[:100, 200:].min()
    assert [video.name for video in folder.glob("*.mp4")] == ["annotated.mp4"]


def test_a_live_cases_own_clip_is_masked_and_a_users_video_never(filmed, tmp_path):
    _, source = filmed
    original, folder = source.read_bytes(), tmp_path / "live"
    folder.mkdir()
    clip = shutil.copy(source, folder / "footage.mp4")
    seen = observations([("forceps", 0.5)], [("empty", 0.5)])
    write_results(folder, seen, source=describe_source(clip, folder), run="0" * 8)
    assert rebuild(folder, masks=[(0, 0, 160, 120)]).results.source_path() == clip
    assert last_picture(clip)[:100, :150].max() < 12 < 100 < last_picture(clip)[:100, 200:].min()
    rebuild(filmed[0], masks=[(0, 0, 160, 120)])
    assert source.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("observations.bin", lambda content: content[:2000], "of 200 frames"),
        ("manifest.json", lambda content: content.replace(b"smoother", b"x"), "damaged"),
        ("segments.csv", lambda content: content.replace(b"forceps", b"forseps"), "line 3"),
    ],
)
def test_damaged_results_are_refused_and_left_alone(folder, name, damage, cause):
    (folder / name).write_bytes(damage(contents(folder)[name]))
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        rebuild(folder, "markov")
    assert contents(folder) == before


def test_one_bad_folder_does_not_stop_the_command(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "a")
    (tmp_path / "a/observations.bin").unlink()
    faint = write_results(tmp_path / "faint", observations(score=0.3)).folder
    result = CliRunner().invoke(app, ["report", str(tmp_path)])
    assert (result.exit_code, result.stdout) == (1, f"{folder}\n{faint}\n")
    assert "cannot be rebuilt" in result.stderr
    assert "does not seem to fit this camera" in result.stderr
