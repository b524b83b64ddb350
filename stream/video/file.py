"""A recorded video as a source of frames: one file, its chapters, or a feed's segments."""

import copy
import math
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from toolsight.stream.common.chapters import chapter_number, chapters_of
from toolsight.stream.common.files import is_dicom, size_of
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry, Orientation, Size
from toolsight.stream.video.packets import STATES_ITS_LENGTH, Wanted, add_once
from toolsight.stream.video.track import Track
from toolsight.stream.video.unfinished import STILL_RECORDING, is_unfinished

if TYPE_CHECKING:
    from toolsight.stream.video.cine import Cine

ROUNDING_S: Final = 0.001
"""Tables and MP4 headers give times to the millisecond."""
MAX_SEGMENT_GAP_S: Final = 2.0
CHANGED_SHAPE: Final = (
    "the picture changes its shape, and the masks or the crop cannot follow: those frames are black"
)


class Part(NamedTuple):
    path: Path
    start_s: float
    """The time of its first frame."""


class VideoFile:
    """Checks the file at once."""

    def __init__(self, path: Path, view: View | None = None, span: Span | None = None) -> None:
        self._begin(Part(path, 0.0), view or View(), span)
        track = self._first
        try:
            geometry = Geometry.of(track.first, self._view, track.pixel_aspect)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.geometry = geometry.following(track.first, track.coded_aspect)
        self.is_clean = not self._view.hides
        """The files themselves show nothing that the view hides."""
        self.is_segmented = False
        self._join_chapters()

    @classmethod
    def of_segments(
        cls,
        segments: Iterable[tuple[Path, float]],
        picture_wh: Size,
        recorded: View,
        view: View | None = None,
        span: Span | None = None,
    ) -> "VideoFile":
        """Stored footage, each file with the time of its first frame. Frame numbers are estimates.

        The files already obey `recorded`; `view` may hide more.
        """
        parts, span = sorted((Part(*s) for s in segments), key=lambda p: p.start_s), span or Span()
        parts = [part for part in _from(parts, span.start_s) if part.start_s < span.end_s]
        if not parts:
            raise InputError("no footage was recorded in this span")
        view, self = view or recorded, cls.__new__(cls)
        view = replace(view, hands_only=view.hands_only and not recorded.hands_only)
        before = Geometry(picture_wh, recorded, Orientation(), 1)
        self._begin(parts[0], View(), span)
        self.geometry = after = replace(before, view=view, holds=before.region)
        hides_more = view.hands_only or not set(after.masks) <= set(before.masks)
        self.is_clean = not hides_more and after.region == before.region
        self.parts, self.duration_s, self.is_segmented = parts, None, True
        return self

    def _begin(self, part: Part, view: View, span: Span | None) -> None:
        self.path, self.span, self.parts, self._view = part.path, span or Span(), [part], view
        self._first = _open(part.path, view)
        self.fps = self._first.fps
        self.duration_s = self._first.duration_s
        """As the file states it, if it does."""
        self.notes = list(self._first.notes)
        """What was guessed, chosen among several, or left out."""
        self.problems: list[str] = []
        """What made the last pass incomplete."""

    def _join_chapters(self) -> None:
        if (number := chapter_number(self.path)) > 1:
            self.notes.append(f"this is chapter {number} of a take, without those before it")
        for path in chapters_of(self.path)[1:]:
            start_s = self.parts[-1].start_s + self._stated_length_s(self.parts[-1])
            self.parts.append(Part(path, round(start_s, 6)))
        if len(self.parts) > 1:
            self.duration_s = self.parts[-1].start_s + self._stated_length_s(self.parts[-1])
            names = ", ".join(part.path.name for part in self.parts)
            self.notes.append(f"the chapters {names} are read as one recording")

    def _stated_length_s(self, part: Part) -> float:
        try:
            length_s = self._track(part).length_s or 0
        except InputError:  # Reading reports it, and keeps the other chapters.
            return 0
        in_frames_s = round(length_s * self.fps) / self.fps
        return in_frames_s if abs(in_frames_s - length_s) <= ROUNDING_S else length_s

    def _track(self, part: Part) -> "Track | Cine":
        return self._first if part.path == self.path else _open(part.path, self._view)

    def tracks(self, start_s: float, end_s: float) -> Iterator[tuple["Track | Cine", float]]:
        """Each readable file that may reach into this span, with the time of its first frame."""
        for part in _from(self.parts, start_s):
            if part.start_s >= end_s and part is not self.parts[0]:
                return
            try:
                yield self._track(part), part.start_s
            except InputError as error:
                add_once(self.problems, str(error).replace(str(part.path), part.path.name))

    def again(self) -> "VideoFile":
        """The same source, for a pass that runs beside this one."""
        return copy.copy(self)

    def frames(
        self, stop: threading.Event | None = None, wanted: Wanted | None = None, count: bool = True
    ) -> Generator[Frame]:
        """Every frame of the span. One whose time is not `wanted` may come undecoded.

        Without `count`, a late start is reached sooner, but frame numbers are estimates.
        """
        self.problems, start_s = [], self.span.start_s
        time_s, found, size_before = 0.0, False, size_of(self.parts[-1].path)
        with closing(self._frames_from(start_s, self.span.end_s, wanted, count)) as frames:
            for frame in frames:
                if (time_s := frame.time_s) >= self.span.end_s or (stop and stop.is_set()):
                    break
                if time_s >= start_s:
                    found = True
                    if frame.decoded and not frame.fits:
                        add_once(self.problems, CHANGED_SHAPE)
                    yield frame
            else:
                self._check_finished(size_before)
        if not found and not (stop and stop.is_set()):
            raise InputError(f"{self.path}: no frame lies in the span asked for, by {time_s:.1f} s")

    def frame_at(self, time_s: float) -> Frame:
        """The frame that is on the screen at this time. Its number may be an estimate."""
        time_s, found = time_s + ROUNDING_S, None
        near = self.again()
        near.problems = []
        with closing(near._frames_from(time_s, time_s, lambda t: t > time_s - 1, False)) as frames:
            for frame in frames:
                if found and frame.time_s > time_s:
                    break
                found = frame if frame.decoded else found
        if not found or (self.is_segmented and abs(found.time_s - time_s) > MAX_SEGMENT_GAP_S):
            raise InputError(f"{self.path.name}: there is no footage at {time_s:.1f} s")
        return found

    def _check_finished(self, size_before: int) -> None:
        first, last = self._first, self.parts[-1].path
        states_length = not isinstance(first, Track) or (
            first.format in STATES_ITS_LENGTH and bool(first.duration_s)
        )
        if not self.is_segmented and is_unfinished(last, size_before, states_length):
            # What else is wrong with its end follows from that.
            self.problems[:] = [STILL_RECORDING, *(p for p in self.problems if "short" not in p)]

    def _frames_from(
        self, start_s: float, end_s: float, wanted: Wanted | None, count: bool
    ) -> Generator[Frame]:
        count = count and not self.is_segmented
        index, time_s = -1, -math.inf
        for track, offset_s in self.tracks(0 if count else start_s, end_s):
            first_index = index + 1 if count else round(offset_s * self.fps)
            geometry, image = self._geometry_of(track), track.first
            own_wanted = wanted and _shifted(wanted, offset_s)
            own = track.pictures(start_s - offset_s, self.problems, own_wanted, count)
            with closing(own) as pictures:
                for number, own_s, decoded, coded_aspect in pictures:
                    if decoded is not None:
                        image, geometry = decoded, geometry.following(decoded, coded_aspect)
                    index = first_index + number
                    time_s = round(max(offset_s + own_s, time_s + 1e-5), 6)
                    yield Frame(index, time_s, image, geometry, decoded=decoded is not None)

    def _geometry_of(self, track: "Track | Cine") -> Geometry:
        if track is self._first or self.is_segmented:
            return self.geometry
        own = Geometry.of(track.first, View(), track.pixel_aspect)
        return replace(own, picture_wh=self.geometry.picture_wh, view=self.geometry.view)


def _open(path: Path, view: View) -> "Track | Cine":
    if is_dicom(path):
        from toolsight.stream.video.cine import open_dicom  # Other videos need no pydicom.

        return open_dicom(path, view)
    return Track(path, view)


def _from(parts: list[Part], start_s: float) -> list[Part]:
    """Without the parts that end before this time."""
    return parts[max(0, sum(part.start_s <= start_s for part in parts) - 1) :]


def _shifted(wanted: Wanted, offset_s: float) -> Wanted:
    return lambda time_s: wanted(round(time_s + offset_s, 6))
