"""The video track of one file, decoded and timed."""

import bisect
import heapq
import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple, SupportsFloat

import av
from av.container import InputContainer

from toolsight.stream.errors import InputError
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.view import View
from toolsight.stream.video.clock import FALLBACK_FPS, Clock
from toolsight.stream.video.containers import main_video, open_container, track_notes
from toolsight.stream.video.packets import (
    DAMAGED,
    MAY_BE_SPLICED,
    STANDALONE_FRAMES,
    VideoPacket,
    Wanted,
    add_once,
    format_of,
    packets_of,
    thinned,
    with_damage,
)

LACKS_DISPLAY_TIMES: Final = frozenset({"avi", "asf"})
"""These store decoding times alone, from which FFmpeg guesses display times out of order."""
LACKS_TIMES: Final = frozenset({"h264", "hevc", "m4v", "obu", "mjpeg", "mpjpeg", "jpeg_pipe"})
ONE_CLOCK: Final = frozenset({"mov", "matroska"})
"""Their timestamps never start again, so a frame's time is known without those before it."""
SEEKABLE: Final = ONE_CLOCK | LACKS_DISPLAY_TIMES | {"flv"}
HDR10_CURVE: Final = 16
MAX_SPLICE_GAP_S: Final = 10.0
MAX_DECODER_THREADS: Final = 16


class Picture(NamedTuple):
    number: int
    time_s: float
    image: av.VideoFrame | None
    """None if it was not wanted, and could be left undecoded."""
    coded_aspect: SupportsFloat | None = None


class Track:
    """Checks the file at once. `stated_fps` is what a wrapper around the file says."""

    def __init__(self, path: Path, view: View, stated_fps: float | None = None) -> None:
        self.path, self._number = path, view.track
        with self.opened() as (container, stream):
            self.format, decoder = format_of(container), stream.codec_context
            self.notes = track_notes(container, stream)
            self.fps = float(stream.guessed_rate or stream.average_rate or FALLBACK_FPS)
            if self.format in LACKS_TIMES:
                if not (view.fps or stated_fps or decoder.framerate):
                    self.notes.append(
                        f"the file states no frame rate, so its times assume {self.fps:g} frames "
                        "a second: the setting 'fps' gives the true rate"
                    )
                self.fps = view.fps or stated_fps or self.fps
            elif view.fps:
                self.notes.append("the file holds its own times, so the setting 'fps' is not used")
            self.tick_s = float(stream.time_base or 0)
            self.duration_s = container.duration and container.duration / av.time_base
            self.length_s = stream.duration * self.tick_s if stream.duration else self.duration_s
            """Of the picture alone, which sound may outlast."""
            packets = packets_of(container, stream, self.fps, [])
            first = next(self._decode(packets, stream, []), None)
            if first is None:
                raise InputError(f"{path}: no frame of its video can be decoded")
            if first.color_trc == HDR10_CURVE:
                self.notes.append("the video is HDR10, which is not tone-mapped and looks pale")
            self.first, self.first_stamp_s = first, self._stamp_s(first) or 0.0
            self.pixel_aspect = stream.sample_aspect_ratio
            self.coded_aspect = decoder.sample_aspect_ratio
            self.codec, self.profile = decoder.name, decoder.profile
            # Two fields may be two packets, yet one frame.
            self.has_fields = first.interlaced_frame or getattr(decoder, "field_order", 0) > 1
        # HEVC is left out: a frame that it marks as unneeded may serve a higher temporal layer.
        self._can_skip = (
            self.codec == "h264" and self.format in ONE_CLOCK and not self.has_fields
        ) or (self.codec in STANDALONE_FRAMES and self.format in {*ONE_CLOCK, "avi"})

    @contextmanager
    def opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with open_container(self.path) as container:
            yield container, main_video(container, self.path, self._number)

    def seek(self, container: InputContainer, stream: av.VideoStream, time_s: float) -> None:
        """To a keyframe at or before this time, or else nowhere. For `SEEKABLE` formats."""
        # An index holds decoding times, which run a few frames ahead of display times.
        if (early_s := time_s - 4 / self.fps) > 0:
            with suppress(av.FFmpegError):
                container.seek(int((self.first_stamp_s + early_s) / self.tick_s), stream=stream)

    def pictures(
        self, start_s: float, problems: list[str], wanted: Wanted | None = None, count: bool = True
    ) -> Generator[Picture]:
        """From `start_s` or earlier. Unless it must `count`, it seeks and estimates the numbers."""
        if not count and start_s > 0 and self.format in SEEKABLE:
            with closing(self._pictures(start_s, problems, wanted, count, seeks=True)) as sought:
                # A missing or wrong index may lead past the time, or past the end.
                if (first := next(sought, None)) and first.time_s <= start_s:
                    yield first
                    yield from sought
                    return
        yield from self._pictures(start_s, problems, wanted, count, seeks=False)

    def _pictures(
        self, start_s: float, problems: list[str], wanted: Wanted | None, count: bool, seeks: bool
    ) -> Generator[Picture]:
        clock = Clock(self.fps, MAX_SPLICE_GAP_S if self.format in MAY_BE_SPLICED else math.inf)
        skipped, earlier_stamps = (0, []) if seeks else self._before_start(start_s, count)
        number = -1
        with self.opened() as (container, stream):
            self._use_cores(stream)
            if seeks:
                self.seek(container, stream, start_s)
            packets = islice(packets_of(container, stream, self.fps, problems), skipped, None)
            for stamp_s, image in self._stamped(packets, stream, problems, wanted):
                if stamp_s is not None and not count and (seeks or skipped) and number < 0:
                    number = round((stamp_s - self.first_stamp_s) * self.fps) - 1
                    clock.resume(stamp_s, stamp_s - self.first_stamp_s)
                if stamp_s is not None and count and skipped and stamp_s <= earlier_stamps[-1]:
                    number = bisect.bisect_left(earlier_stamps, stamp_s - 1e-6) - 1
                    clock.resume(stamp_s, stamp_s - self.first_stamp_s)
                number += 1
                aspect = stream.codec_context.sample_aspect_ratio
                yield Picture(number, clock.tick(stamp_s), image, aspect)

    def _stamp_s(self, image: av.VideoFrame) -> float | None:
        stamp = image.dts if self.format in LACKS_DISPLAY_TIMES else image.pts
        return None if stamp is None or self.format in LACKS_TIMES else stamp * self.tick_s

    def _use_cores(self, stream: av.VideoStream) -> None:
        decoder, cores = stream.codec_context, usable_cores()
        # Threads cost CPU time, and pay only where one core cannot keep the detector fed.
        keeps_up = cores <= 4 and decoder.width * decoder.height <= 1280 * 720
        decoder.thread_type = "AUTO"
        decoder.thread_count = 1 if keeps_up else min(cores + 1, MAX_DECODER_THREADS)

    def _decode(
        self, packets: Iterator["VideoPacket | None"], stream: av.VideoStream, problems: list[str]
    ) -> Iterator[av.VideoFrame]:
        """Goes on past damage, and notes it."""
        for packet, broken in with_damage(packets, self.format in MAY_BE_SPLICED):
            try:
                images = stream.decode(packet)
            except av.FFmpegError:
                images, broken = [], True
            if broken or any(image.is_corrupt for image in images):
                add_once(problems, DAMAGED)
            yield from images

    def _stamped(
        self,
        packets: Iterator["VideoPacket | None"],
        stream: av.VideoStream,
        problems: list[str],
        wanted: Wanted | None,
    ) -> Iterator[tuple[float | None, av.VideoFrame | None]]:
        """Every frame in display order, those that were left undecoded too."""
        unwanted: list[float] = []
        if wanted and self._can_skip:
            packets = thinned(packets, stream, wanted, self.first_stamp_s, unwanted)
        for image in self._decode(packets, stream, problems):
            stamp_s = self._stamp_s(image)
            while unwanted and stamp_s is not None and unwanted[0] <= stamp_s:
                if (earlier_s := heapq.heappop(unwanted)) == stamp_s:
                    break  # Other frames are built on this one, so it was decoded after all.
                yield earlier_s, None
            yield stamp_s, image
        yield from ((stamp_s, None) for stamp_s in sorted(unwanted))

    def _before_start(self, start_s: float, count: bool) -> tuple[int, list[float]]:
        """How many packets need no decoding, and the sorted timestamps up to the start.

        Counting packets keeps frame numbers exact, which seeking would not. A file with odd
        timestamps is decoded from its beginning instead.
        """
        is_timed = self.format not in LACKS_TIMES | LACKS_DISPLAY_TIMES
        is_timed |= self.format == "avi" and self.codec in STANDALONE_FRAMES
        if start_s <= 0 or not is_timed or (count and self.has_fields):
            return 0, []
        start_s += self.first_stamp_s
        skipped, previous_s, stamps = 0, self.first_stamp_s, []
        with self.opened() as (container, stream):
            for number, packet in enumerate(packets_of(container, stream, self.fps, [])):
                if packet is None:
                    break
                if packet.pts is None and self.has_fields:
                    continue
                if packet.pts is None or packet.is_corrupt:
                    return 0, []
                stamp_s = packet.pts * self.tick_s
                if stamp_s < self.first_stamp_s:
                    continue
                if not -16 / self.fps < stamp_s - previous_s < MAX_SPLICE_GAP_S:
                    return 0, []
                if stamp_s > start_s + 32 / self.fps:  # Further than any codec reorders frames.
                    break
                if packet.is_keyframe and stamp_s <= start_s:
                    skipped = number
                stamps.append(previous_s := stamp_s)
        earlier = sorted(stamp_s for stamp_s in stamps if stamp_s <= start_s)
        return (skipped, earlier) if len(set(stamps)) == len(stamps) else (0, [])
