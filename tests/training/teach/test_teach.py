"""Whole runs. The browser's way to a taught model is tested with the web app."""

import shutil

import pytest

import toolsight
from toolsight.stream.demo.clips import write_clip
from toolsight.stream.errors import InputError, ModelError, OutputError
from toolsight.stream.models.folder import bundled_folder
from toolsight.training.teach import tuning
from toolsight.training.teach.lesson import read_lesson

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Eight seconds with timelines, in which the needle driver has a name of its own."""
    clip = write_clip(tmp_path_factory.mktemp("teach") / "bench.mp4", seconds=8, fps=10)
    for file in clip.timelines:
        file.write_text(file.read_text().replace("needle_driver", "clamp"))
    return clip


def test_a_timeline_teaches_a_tool_that_the_model_never_knew(clip, tmp_path):
    shares = []
    out = tmp_path / "mine"
    lesson = toolsight.teach(clip.video, out, effort=0.3, progress=lambda d, _: shares.append(d))
    named = lesson.scores[0]
    assert lesson == read_lesson(out)
    assert lesson.better
    assert named.before < named.after
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert list(tmp_path.iterdir()) == [out]
    detector = toolsight.HandDetector(out, network="fast")
    assert (detector.tools[-1], detector.has_general) == ("clamp", True)
    states = toolsight.track(clip.video, detector=detector)
    pairs = zip(states, clip.truth, strict=True)
    said = [state.right.tool for state, (_, right) in pairs if right.tool == "needle_driver"]
    assert said.count("clamp") > 0.8 * len(said) > 10


def test_a_worse_model_is_not_kept(clip, tmp_path, monkeypatch):
    video = shutil.copy(clip.video, tmp_path)
    results = toolsight.analyze(video, tmp_path / "results", toolsight.Analysis(video=False))
    with pytest.raises(InputError, match="too few labels"):
        toolsight.teach(results.folder, tmp_path / "mine", effort=0.1)
    toolsight.edit(results, toolsight.Confirm(None, 0, 8))
    monkeypatch.setattr(tuning, "inherit", lambda *_: None)
    monkeypatch.setattr("toolsight.training.general.head.inherit_rows", lambda *_: None)
    lesson = toolsight.teach(results.folder, tmp_path / "mine", effort=0.03)
    assert not lesson.better
    assert [file.name for file in (tmp_path / "mine").iterdir()] == ["lesson.json"]


def test_plain_video_keeps_the_answers_of_a_fast_network_that_fits(clip, tmp_path):
    video = shutil.copy(clip.video, tmp_path)
    (agreed,) = toolsight.teach(video, tmp_path / "mine", effort=0.25).scores
    assert agreed.before == agreed.hands > 0


def test_a_cancelled_run_leaves_nothing(clip, tmp_path):
    def cancel(done, _):
        if done > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toolsight.teach(clip.video, tmp_path / "mine", effort=0.05, progress=cancel)
    assert list(tmp_path.iterdir()) == []


def test_wrong_calls_are_refused_at_once(clip, tmp_path):
    with pytest.raises(OutputError, match="not an empty folder"):
        toolsight.teach(clip.video, clip.video.parent)
    with pytest.raises(InputError, match="no such results folder"):
        toolsight.teach(tmp_path / "lost", tmp_path / "mine")
    with pytest.raises(ModelError, match="cannot be taught"):
        toolsight.teach(clip.video, tmp_path / "mine", model=bundled_folder("hands") / "int8.onnx")
