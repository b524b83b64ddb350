"""Videos with their truth, as the smoothing benchmark scores them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolsight.stream.common.arrays import Floats
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES, NotLooked, Observation
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.video.file import VideoFile

DATA = Path(__file__).resolve().parents[3] / "shared/data"
FPS = 30
"""Of every timeline in the data."""


@dataclass(frozen=True)
class Procedure:
    tools: tuple[str, ...]
    observations: Sequence[Observation | NotLooked]
    true_tools: Sequence[Sequence[str | None]]
    """[hand][frame]"""
    true_boxes: Floats | None = None
    """[hand, frame, 4]; known only in a simulation."""


def real_procedure(data: Path) -> Procedure:
    """The side-camera video, as the bundled fast network sees it in every frame."""
    detector = HandDetector(network="fast")
    source = VideoFile(data / "videos/side_view.mp4", View(), Span())
    with Pipeline([source], detector, live=False) as pipeline:
        observations = [detected.observation for detected in pipeline]
    truth = [read_frame_ranges(data / f"videos/side_view.{side}.txt") for side in SIDES]
    return Procedure(detector.tools, observations, truth)


def with_looks(procedure: Procedure, looks_per_s: int) -> Procedure:
    every = FPS // looks_per_s
    records = [NotLooked(*one[:2]) if one.frame % every else one for one in procedure.observations]
    return replace(procedure, observations=records)


def at_rate(procedure: Procedure, fps: int) -> Procedure:
    """Frames are left out for a lower rate, and repeated for a higher one."""
    kept = [frame * FPS // fps for frame in range(len(procedure.observations) * fps // FPS)]
    return Procedure(
        procedure.tools,
        [
            Observation(frame, frame / fps, procedure.observations[source].candidates)
            for frame, source in enumerate(kept)
        ],
        [[timeline[source] for source in kept] for timeline in procedure.true_tools],
    )
