"""Doubt, fit and cases depend on the bundled model's scores, so they are tested with that model."""

import numpy as np
import pytest

from tests.stream.figures.real import doubt_shares, true_tools
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.figures.cases import summarise
from toolsight.stream.figures.summary import measure
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import Observation
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.timelines.metrics import score_timelines
from toolsight.stream.timelines.reading import tools_of
from toolsight.stream.tracking.series import Series
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.file import VideoFile

pytestmark = pytest.mark.slow
FPS = 30


@pytest.fixture(scope="module")
def side_view(shared_data, tmp_path_factory):
    video = shared_data / "videos/side_view.mp4"
    return analyze(video, tmp_path_factory.mktemp("real"), Analysis(video=False)), true_tools(video)


def test_the_timeline_beats_the_constant_answer_with_about_the_true_segments(side_view):
    results, truth = side_view
    scores = score_timelines(zip(truth, tools_of(results.series()).values(), strict=True))
    print(f"accuracy {scores.accuracy:.3f}, constant answer {scores.constant_accuracy:.3f}")
    assert scores.constant_accuracy == pytest.approx(0.759, abs=0.001)
    assert scores.accuracy >= 0.86
    assert scores.f1_at[25] >= 0.6
    assert scores.true_segments / 2 <= scores.segments <= scores.true_segments * 1.5


def test_doubt_is_a_small_part_that_holds_most_wrong_frames(side_view):
    results, truth = side_view
    shares = doubt_shares(results.series(), truth)
    print(shares)
    assert shares.of_time <= 0.3
    assert shares.of_wrong_frames >= 0.7
    assert {"sutures", "tool_changes"} <= set(results.figures.uncertain)
    assert results.figures.detector_fits


def test_the_fast_network_is_not_trusted_with_the_real_camera_upside_down(shared_data):
    detector = HandDetector(device="cpu", network="fast")
    frames = VideoFile(shared_data / "videos/side_view.mp4").frames()
    seen = [
        detector.observe_picture(frame.to_rgb()[::-1, ::-1].copy())._replace(
            frame=frame.index, time_s=frame.index / 100
        )
        for frame in frames
        if frame.index % 50 == 0
    ]
    states = Tracker(Smoothing("none"), detector.tools, (0, 0, 640, 480)).follow(seen)
    figures = measure(Series.of(states, seen, detector.tools))
    assert "teach the model this camera" in figures.warnings[0]
    assert "sutures" in figures.uncertain


def test_a_day_of_real_work_between_stretches_of_empty_bench(side_view):
    results, _ = side_view
    work = [record for record in results.records() if hasattr(record, "frame")]
    bench = [Observation(0, 0, ((), ()))] * FPS
    # The second case has a pause of ten seconds. The others are parts of the video.
    attempts = [work, work[:900] + bench * 10 + work[900:], work[300:900], work[1000:1600]]
    day, spans = [], []
    for attempt, gap_s in zip(attempts, (45, 30, 120, 25), strict=True):
        day += bench * gap_s
        spans.append((len(day) / FPS, (len(day) + len(attempt)) / FPS))
        day += attempt
    day = [r._replace(frame=n, time_s=n / FPS) for n, r in enumerate(day + bench * 60)]
    manifest = results.manifest
    states = Tracker(Smoothing(), manifest.tools, manifest.region).follow(day)
    figures, cases = summarise(Series.of(states, day, manifest.tools))
    assert np.array([case.span for case in cases]) == pytest.approx(np.array(spans), abs=5)
    assert figures.detector_fits
