"""The camera-fit verdict depends on the bundled model's scores, so it is tested with that model."""

import numpy as np
import pytest

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.video.file import VideoFile


@pytest.fixture(scope="module")
def pictures(shared_data):
    frames = VideoFile(shared_data / "videos/side_view.mp4").frames()
    return [frame.to_rgb() for frame in frames if frame.index % 25 == 0]


@pytest.mark.parametrize(("quarter_turns", "fits"), [(0, True), (1, False), (2, False)])
def test_the_detector_fits_the_real_camera_only_upright(pictures, quarter_turns, fits):
    detector, figures = HandDetector(device="cpu"), ProcedureFigures()
    for frame, picture in enumerate(pictures):
        observation = detector.observe_picture(np.rot90(picture, quarter_turns).copy())
        figures.observe(observation)
        figures.add(unsmoothed(observation._replace(time_s=frame / 2), detector.tools))
    assert figures.summarise([])["detector_fits"] == fits
