"""Packets moved into a new MP4 as they are, which takes a hundredth of the time of encoding."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Final, cast

import av

from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.geometry import Orientation
from toolsight.stream.video.packets import VideoPacket, packets_of
from toolsight.stream.video.sound import Sound
from toolsight.stream.video.track import ONE_CLOCK, Track
from toolsight.stream.video.writer import TIME_BASE, WHOLE_FILE

PLAYABLE_PROFILES: Final = frozenset({"Baseline", "Constrained Baseline", "Main", "High"})
MAX_PLAYABLE_PIXELS: Final = 4096 * 2304


class CannotCopy(Exception):
    """The footage must be encoded instead."""


def browsers_play(track: object) -> bool:
    """Whether every browser shows this track's packets as toolsight does."""
    if not isinstance(track, Track):
        return False
    image, turn = track.first, Orientation.of(track.first) or Orientation()
    return (
        track.format in ONE_CLOCK
        and (track.codec == "h264" and track.profile in PLAYABLE_PROFILES)
        and image.format.name in ("yuv420p", "yuvj420p")
        and image.width * image.height <= MAX_PLAYABLE_PIXELS
        and not track.has_fields
        and (track.pixel_aspect or 1) == (track.coded_aspect or 1) == 1
        and sum(turn) % 2 == 0  # Browsers turn a picture, but not all of them mirror it.
    )


def copy_packets(
    video: VideoFile, out: Path, keep_audio: bool, reached: Callable[[float], None]
) -> None:
    """Begins at the keyframe before the span, and an edit list tells players to start on time."""
    with av.open(f"file:{out}", "w", "mp4", container_options=dict(WHOLE_FILE)) as target:
        copy = _Copy(target, video, Sound(video, video.span.start_s) if keep_audio else None)
        with closing(copy):
            for track, offset_s in video.tracks(video.span.start_s, video.span.end_s):
                if not (isinstance(track, Track) and browsers_play(track)):
                    raise CannotCopy
                copy.add(track, offset_s, reached)
            if copy.last_pts < 0:
                raise CannotCopy


class _Copy:
    def __init__(
        self, target: av.container.OutputContainer, video: VideoFile, sound: Sound | None
    ) -> None:
        self._target, self._span, self._sound = target, video.span, sound
        self._stream: av.VideoStream | None = None
        self._form: object = None
        self._headers = b""
        self._has_other_headers = False
        self._step = round(1 / video.fps / TIME_BASE)
        self._due: list[int] | None = None
        self._dts = -(2**62)
        self.last_pts = -1

    def add(self, track: Track, offset_s: float, reached: Callable[[float], None]) -> None:
        with track.opened() as (container, stream):
            decoder = stream.codec_context
            headers, depth = bytes(decoder.extradata or b""), decoder.reorder_depth
            form = decoder.width, decoder.height, Orientation.of(track.first)
            if self._stream is None:
                self._begin(stream)
                self._form, self._headers = form, headers
            if form != self._form or headers[:1] != b"\1" or headers[4] != self._headers[4]:
                raise CannotCopy
            self._has_other_headers |= headers != self._headers
            track.seek(container, stream, self._span.start_s - offset_s)
            shift_s = offset_s - track.first_stamp_s - self._span.start_s
            for packet, time_s in self._in_span(track, container, stream, shift_s):
                if packet.is_keyframe and self._has_other_headers:
                    packet = cast(VideoPacket, av.Packet(_parameter_sets(headers) + bytes(packet)))
                    packet.is_keyframe = True
                self._write(packet, round(time_s / TIME_BASE), depth)
                reached(time_s)

    def close(self) -> None:
        if self._sound:
            self._sound.close()

    def _begin(self, template: av.VideoStream) -> None:
        self._stream = self._target.add_stream_from_template(template, opaque=True)
        self._stream.time_base = TIME_BASE
        if self._sound:
            self._sound.attach(self._target)

    def _in_span(
        self,
        track: Track,
        container: av.container.InputContainer,
        stream: av.VideoStream,
        shift_s: float,
    ) -> Iterator[tuple[VideoPacket, float]]:
        """With the earlier and later frames that those of the span are built on."""
        length_s, key_s = self._span.end_s - self._span.start_s, None
        outside: list[tuple[VideoPacket, float]] = []
        problems: list[str] = []
        for packet in packets_of(container, stream, track.fps, problems):
            if packet is None:
                break
            if packet.pts is None or packet.is_corrupt:
                raise CannotCopy
            time_s = packet.pts * track.tick_s + shift_s
            if packet.is_keyframe and (key_s is None or time_s <= 0):
                key_s, outside = time_s, []
            if key_s is None or time_s < key_s:
                if time_s >= 0:  # It is built on frames from before the keyframe.
                    raise CannotCopy
                continue
            if time_s > length_s + 32 / track.fps:  # Further than any codec reorders frames.
                return
            outside.append((packet, time_s))
            if -1e-4 <= time_s < length_s - 1e-4:
                if packet.is_discard:  # Cut out by the file's own edit list.
                    raise CannotCopy
                yield from outside
                outside = []
        if problems:
            raise CannotCopy

    def _write(self, packet: VideoPacket, pts: int, depth: int) -> None:
        """Decoding times are worked out, since Matroska stores none."""
        if self._due is None:
            pts = min(pts, 0)  # A span that begins in an outage opens on the next frame.
            self._due = [pts - ahead * self._step for ahead in range(depth, 0, -1)]
        dts = heapq.heappushpop(self._due, pts)
        if dts <= self._dts:
            raise CannotCopy
        assert self._stream is not None
        self._dts, self.last_pts = dts, max(self.last_pts, pts)
        packet.stream, packet.time_base = self._stream, TIME_BASE
        packet.pts, packet.dts, packet.duration = pts, dts, self._step
        self._target.mux(packet)
        if self._sound:
            self._sound.copy_until(float((self.last_pts + self._step) * TIME_BASE))


def _parameter_sets(headers: bytes) -> bytes:
    """Those of an `avcC` record, as they stand within a packet. An MP4 track has one record."""
    length_bytes, place, found = (headers[4] & 3) + 1, 5, b""
    for count_bits in (0x1F, 0xFF):  # Of sequences, then of pictures.
        count, place = headers[place] & count_bits, place + 1
        for _ in range(count):
            size = int.from_bytes(headers[place : place + 2])
            found += size.to_bytes(length_bytes) + headers[place + 2 : place + 2 + size]
            place += 2 + size
    return found
