"""What the annotated video shows besides the hands, while analysing or afterwards."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final, Self

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.kinds import title_of
from toolsight.stream.hands.states import HandState
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Event
from toolsight.stream.results.video import AnnotatedVideo
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import OFFLINE
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame

FRAMES_AT_ONCE: Final = 64
NOT_IN_THE_PICTURE: Final = ("outage", "misfit")


class Annotation:
    """A context manager. While a camera with masks has moved, it shows no picture."""

    def __init__(self, path: Path, source: VideoFile, delay_s: float, settings: Analysis) -> None:
        self._video = AnnotatedVideo(path, source, delay_s, settings.keep_audio)
        self._has_masks = bool(source.geometry.masks)
        self._displaced: set[int] = set()

    def __enter__(self) -> Self:
        self._video.__enter__()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._video.__exit__(error_type)

    def spare_memory(self) -> None:
        self._video.spare_memory()

    def hold(self, frame: Frame, displaced: bool) -> None:
        self._video.hold(frame)
        if displaced:
            self._displaced.add(frame.index)

    def draw(self, states: Iterable[HandState], events: Sequence[Event]) -> None:
        for state in states:
            kinds = [
                event.kind
                for event in events
                if event.start <= state.time_s <= (math.inf if event.end is None else event.end)
                and event.kind not in NOT_IN_THE_PICTURE
            ]
            hidden = self._has_masks and ("moved" in kinds or state.frame in self._displaced)
            self._displaced.discard(state.frame)
            self._video.add(state, [f"Picture fault: {title_of(kind)}" for kind in kinds], hidden)


def draw_video(
    results: Results, path: Path, source: VideoFile, progress: Progress = no_progress
) -> None:
    """Draws stored results, with their edits. Open `source` through `results.view`."""
    manifest, series = results.manifest, results.series()
    with Annotation(path, source, OFFLINE, manifest.settings) as video:
        for number, part in enumerate(series.parts(FRAMES_AT_ONCE)):
            progress(number * FRAMES_AT_ONCE, len(series))
            video.draw(part.states(), manifest.events)
