import av
import numpy as np
import pytest

from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.cases.outputs import save_case
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.results.editing import edit
from toolsight.stream.results.source import describe_source
from toolsight.stream.tracking.edits import AddMask

GAP = [(None, 30)]


@pytest.fixture
def results(tmp_path):
    """Two cases, in a video whose brightness tells the second."""
    video, folder = tmp_path / "day.mp4", tmp_path / "day"
    with av.open(video, "w") as container:
        stream = container.add_stream("libx264", 2, width=64, height=48)
        for frame in range(140):
            picture = np.full((48, 64, 3), 60 + frame, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    seen = observations(HELPING + GAP + HELPING, SEWING + GAP + SEWING, fps=2)
    source = describe_source(video, folder)
    return write_results(folder, seen, 2, source=source, picture_wh=(64, 48))


def pictures(clip):
    with av.open(clip) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def test_a_case_gets_its_own_report_and_clip(results, tmp_path):
    report = save_case(results, 2, tmp_path / "out")
    assert "day.mp4, case 2" in report.read_text()
    assert '"videoStart": 50.0' in report.read_text()
    levels = pictures(tmp_path / "out/clip.mp4").mean(axis=(1, 2, 3))
    assert levels == pytest.approx(60 + np.arange(100, 140), abs=3)
    for taken in tmp_path / "out", results.folder:
        with pytest.raises(OutputError):
            save_case(results, 1, taken, overwrite=taken == results.folder)


def test_the_clip_obeys_a_mask_that_was_added_later(results, tmp_path):
    edit(results, AddMask((0, 0, 32, 48)))
    save_case(results, 1, tmp_path / "out")
    shown = pictures(tmp_path / "out/clip.mp4")
    assert shown[:, :, :28].max() < 15 < 50 < shown[:, :, 40:].min()


def test_without_its_video_a_case_has_its_report_alone(results, tmp_path):
    (tmp_path / "day.mp4").unlink()
    with pytest.raises(InputError, match="no longer where"):
        save_case(results, 1, tmp_path / "out")
    assert "<video" not in save_case(results, 1, tmp_path / "out", clip=False).read_text()
