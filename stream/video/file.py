"""A recorded video as a source of frames."""

import bisect
import copy
import math
import threading
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Final, TypeAlias

import av
from av.container import InputContainer

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.clock import FALLBACK_FPS, Clock
from toolsight.stream.video.containers import main_video, open_container
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

STATES_ITS_LENGTH: Final = frozenset({"mov", "matroska", "avi", "asf", "flv"})
LACKS_DISPLAY_TIMES: Final = frozenset({"avi", "asf"})
"""These store decoding times alone, from which FFmpeg guesses display times out of order."""
MAY_BE_SPLICED: Final = frozenset({"mpegts", "mpeg"})
MAX_SPLICE_GAP_S: Final = 10.0
LENGTH_TOLERANCE_S: Final = 0.25
MAX_DECODER_THREADS: Final = 16
PACKETS_TO_SPLICE: Final = 3
DAMAGED: Final = "the video is damaged: some frames are missing or corrupt"

VideoPacket: TypeAlias = "av.Packet[av.VideoStream]"


class VideoFile:
    """Checks the file at once."""

    def __init__(self, path: Path, view: View | None = None, span: Span | None = None) -> None:
        self.path, self.span = path, span or Span()
        self.problems: list[str] = []
        """What made the last pass incomplete."""
        with open_container(path) as container:
            stream = main_video(container, path)
            self._format = container.format.name.partition(",")[0]
            self.fps = float(stream.guessed_rate or stream.average_rate or FALLBACK_FPS)
            self.duration_s = container.duration and container.duration / av.time_base
            """As the file states it, if it does."""
            first = next(self._decode(container, stream), None)
            if first is None:
                raise InputError(f"{path}: no frame of its video can be decoded")
            self.first_stamp_s = self._stamp_s(first) or 0.0
            try:
                self.geometry = Geometry.of(first, view or View(), stream.sample_aspect_ratio)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None

    def again(self) -> "VideoFile":
        """The same source, for a pass that runs beside this one."""
        return copy.copy(self)

    def frames(self, stop: threading.Event | None = None) -> Generator[Frame]:
        self.problems = []
        clock = Clock(self.fps, MAX_SPLICE_GAP_S if self._format in MAY_BE_SPLICED else math.inf)
        skipped, earlier_stamps = self._before_start()
        index, time_s, found = -1, 0.0, False
        with open_container(self.path) as container:
            stream = main_video(container, self.path)
            self._use_cores(stream)
            for image in self._decode(container, stream, skipped):
                stamp_s = self._stamp_s(image)
                if skipped and stamp_s is not None and stamp_s <= earlier_stamps[-1]:
                    index = bisect.bisect_left(earlier_stamps, stamp_s - 1e-6) - 1
                    clock.resume(stamp_s, stamp_s - self.first_stamp_s)
                index, time_s = index + 1, clock.tick(stamp_s)
                if time_s >= self.span.end_s or (stop and stop.is_set()):
                    break
                if time_s >= self.span.start_s:
                    found = True
                    yield Frame(index, time_s, image, self.geometry)
        if not found and not (stop and stop.is_set()):
            raise InputError(f"{self.path}: no frame lies in the span asked for, by {time_s:.1f} s")

    def _stamp_s(self, image: av.VideoFrame) -> float | None:
        stamp = image.dts if self._format in LACKS_DISPLAY_TIMES else image.pts
        return None if stamp is None else stamp * self._tick_s

    def _use_cores(self, stream: av.VideoStream) -> None:
        decoder, cores = stream.codec_context, usable_cores()
        # Threads cost CPU time, and pay only where one core cannot keep the detector fed.
        keeps_up = cores <= 4 and decoder.width * decoder.height <= 1280 * 720
        decoder.thread_type = "AUTO"
        decoder.thread_count = 1 if keeps_up else min(cores + 1, MAX_DECODER_THREADS)

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, skipped: int = 0
    ) -> Iterator[av.VideoFrame]:
        """Goes on past damage, and notes it."""
        self._tick_s = float(stream.time_base or 0)
        packets = islice(self._packets(container, stream), skipped, None)
        for packet, broken in _with_damage(packets, self._format in MAY_BE_SPLICED):
            try:
                images = stream.decode(packet)
            except av.FFmpegError:
                images, broken = [], True
            if (broken or any(i.is_corrupt for i in images)) and DAMAGED not in self.problems:
                self.problems.append(DAMAGED)
            yield from images

    def _packets(
        self, container: InputContainer, stream: av.VideoStream
    ) -> Iterator["VideoPacket | None"]:
        """The video's packets, then None, which drains the decoder."""
        ticks_s = [float(other.time_base or 0) for other in container.streams]
        wanted, reached_s = stream.index, 0.0
        # FFmpeg steps over a hole in an AVI without a word, but the index still lists its frames.
        missing = len(stream.index_entries) if self._format == "avi" else 0
        try:
            # Every stream, since sound may outlast the picture in a file that is whole.
            for packet in container.demux():
                if packet.size and packet.stream_index < len(ticks_s):
                    end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                    reached_s = max(reached_s, end * ticks_s[packet.stream_index])
                    if packet.stream_index == wanted:
                        missing -= 1
                        yield packet  # type: ignore[misc]
        except av.FFmpegError as error:
            self.problems.append(f"reading stopped at {reached_s:.1f} s: {first_line(error)}")
        else:
            stated_s = self.duration_s or 0
            if self._format == "avi":  # FFmpeg shortens a cut AVI's duration, but not its count.
                stated_s = stream.frames * self._tick_s
            slack_s = LENGTH_TOLERANCE_S + 2 / self.fps
            if self._format in STATES_ITS_LENGTH and reached_s < stated_s - slack_s:
                self.problems.append(f"the file is cut short: {reached_s:.1f} of {stated_s:.1f} s")
            elif missing > 0 and DAMAGED not in self.problems:
                self.problems.append(DAMAGED)
        yield None

    def _before_start(self) -> tuple[int, list[float]]:
        """How many packets need no decoding, and the sorted timestamps up to just past the start.

        Counting packets keeps frame numbers exact, which seeking would not. A file with odd
        timestamps is decoded from its beginning instead.
        """
        if not self.span.start_s or self._format in LACKS_DISPLAY_TIMES:
            return 0, []
        start_s = self.first_stamp_s + self.span.start_s
        skipped, previous_s, stamps = 0, self.first_stamp_s, []
        with open_container(self.path) as container:
            stream = main_video(container, self.path)
            # Two fields may be two packets, yet one frame.
            if getattr(stream.codec_context, "field_order", 0) > 1:
                return 0, []
            for number, packet in enumerate(self._packets(container, stream)):
                if packet is None:
                    break
                if packet.pts is None or packet.is_corrupt:
                    return 0, []
                stamp_s = packet.pts * self._tick_s
                if stamp_s < self.first_stamp_s:
                    continue
                if not -16 / self.fps < stamp_s - previous_s < MAX_SPLICE_GAP_S:
                    return 0, []
                if stamp_s > start_s + 32 / self.fps:  # Further than any codec reorders frames.
                    break
                if packet.is_keyframe and stamp_s <= start_s:
                    skipped = number
                stamps.append(previous_s := stamp_s)
        self.problems = []
        earlier = sorted(stamp_s for stamp_s in stamps if stamp_s <= start_s)
        return (skipped, earlier) if len(set(stamps)) == len(stamps) else (0, [])


def _with_damage(
    packets: Iterator["VideoPacket | None"], may_be_spliced: bool
) -> Iterator[tuple["VideoPacket | None", bool]]:
    """Each packet, and whether data has been lost by then.

    Where two whole streams are joined, FFmpeg calls one of the first's last packets corrupt.
    The timestamps that jump back just after it tell that from a loss.
    """
    patience = PACKETS_TO_SPLICE if may_be_spliced else 0
    due, previous = math.inf, -math.inf
    for number, packet in enumerate(packets):
        if packet is None:
            yield None, due < math.inf
            return
        if packet.is_corrupt:
            due = min(due, number + patience)
        if may_be_spliced and (stamp := packet.dts) is not None:
            due, previous = math.inf if stamp < previous else due, stamp
        yield packet, number >= due
