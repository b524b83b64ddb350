import numpy as np
import pytest

import toolsight
from tests.media import write_video
from tests.stream.distortions.test_watcher import MASKED, scene
from toolsight.stream.cases.outputs import cut_clip
from toolsight.stream.video.file import VideoFile


@pytest.mark.slow
def test_a_short_knock_under_masks_is_black_in_footage_that_is_cut_later(tmp_path):
    pictures = list(scene(10, rate=10))
    knocked = [*range(52, 61), *range(95, 100)]
    for number in knocked:
        pictures[number] = np.roll(pictures[number], (70, 110), (0, 1))
    video = write_video(tmp_path / "room.mp4", pictures, rate=10)
    settings = toolsight.Analysis(view=MASKED, video=False)
    results = toolsight.analyze(video, tmp_path, settings, toolsight.HandDetector(network="fast"))
    clip = cut_clip(results, results.series().span, tmp_path / "clip.mp4")
    black = {frame.index for frame in VideoFile(clip).frames() if frame.to_rgb().max() < 20}
    assert set(knocked) <= black <= {*range(48, 70), *range(91, 100)}
