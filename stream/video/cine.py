"""A DICOM file as a video: a run of pictures, or an MPEG stream within it."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import av
import numpy as np
import pydicom

from toolsight.stream.errors import InputError
from toolsight.stream.settings.view import View
from toolsight.stream.video import dicom
from toolsight.stream.video.clock import FALLBACK_FPS
from toolsight.stream.video.packets import Wanted
from toolsight.stream.video.pictures import to_rgb
from toolsight.stream.video.track import Picture, Track


def open_dicom(path: Path, view: View) -> "Track | Cine":
    tags = dicom.read_tags(path)
    if dicom.holds_video_stream(tags):
        return Track(path, view, _stated_fps(tags))
    return Cine(path, tags, view)


class Cine:
    """Offers what a `Track` does."""

    def __init__(self, path: Path, tags: pydicom.Dataset, view: View) -> None:
        self.path, self._tags, self._count = path, tags, dicom.frame_count(tags)
        stated_fps = _stated_fps(tags)
        self.fps = stated_fps or view.fps or FALLBACK_FPS
        self.notes = []
        if not (stated_fps or view.fps):
            self.notes.append(
                f"the file states no frame rate, so its times assume {self.fps:g} frames a second: "
                "the setting 'fps' gives the true rate"
            )
        steps_s = _steps_s(tags)
        if len(steps_s) != self._count - 1:
            steps_s = [1 / self.fps] * (self._count - 1)
        self._times_s = list(accumulate(steps_s, initial=0.0))
        self.duration_s = self.length_s = self._times_s[-1] + 1 / self.fps
        self.pixel_aspect = self.coded_aspect = dicom.pixel_aspect(tags)
        first = next(self._images(0), None)
        if first is None:
            raise InputError(f"{path}: no frame of its video can be decoded")
        self.first = first

    def pictures(
        self, start_s: float, problems: list[str], wanted: Wanted | None = None, count: bool = True
    ) -> Generator[Picture]:
        number = max(0, int(np.searchsorted(self._times_s, start_s, "right")) - 1)
        with suppress(InputError):
            for time_s, image in zip(self._times_s[number:], self._images(number), strict=False):
                yield Picture(number, round(time_s, 6), image, self.coded_aspect)
                number += 1
        if number < self._count:
            problems.append(f"the file is cut short or damaged: {number} of {self._count} frames")

    def _images(self, first: int) -> Iterator[av.VideoFrame]:
        for samples in dicom.shown_frames(self.path, self._tags, first, still=False):
            rgb = to_rgb((samples >> 8).astype(np.uint8) if samples.ndim == 2 else samples)
            yield av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")


def _steps_s(tags: pydicom.Dataset) -> list[float]:
    """Between frames, if the file lists them. Its first entry is always 0."""
    with suppress(TypeError, ValueError):
        steps_s = [float(step) / 1000 for step in tags.get("FrameTimeVector")][1:]
        return steps_s if min(steps_s) > 0 else []
    return []


def _stated_fps(tags: pydicom.Dataset) -> float | None:
    if steps_s := _steps_s(tags):
        return len(steps_s) / sum(steps_s)
    for name in ("FrameTime", "CineRate", "RecommendedDisplayFrameRate"):
        with suppress(TypeError, ValueError):
            if (value := float(tags.get(name))) > 0:
                return 1000 / value if name == "FrameTime" else value
    return None
