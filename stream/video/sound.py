"""A source's sound, carried into a video when the user asks for it."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Final

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition

from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.track import SEEKABLE, Track

RATE: Final = 48_000


class Sound:
    """Encoded anew as AAC, since browsers play few of the codecs that recorders use."""

    def __init__(self, video: VideoFile, start_s: float) -> None:
        """`start_s` is the time in `video` at which the output begins."""
        self._pieces = _pieces(video.again(), start_s)
        self._next = next(self._pieces, None)
        self._stream: av.AudioStream | None = None

    def attach(self, container: OutputContainer) -> None:
        if self._next is not None:
            self._container = container
            self._stream = container.add_stream("aac", RATE, layout="stereo")

    def copy_until(self, time_s: float) -> None:
        while self._stream and self._next is not None and (self._next.time or 0) < time_s:
            self._container.mux(self._stream.encode(self._next))
            self._next = next(self._pieces, None)

    def close(self) -> None:
        self._pieces.close()
        if self._stream:
            self._container.mux(self._stream.encode(None))


def _pieces(video: VideoFile, start_s: float) -> Generator[av.AudioFrame]:
    position = 0
    for track, offset_s in video.tracks(start_s, video.span.end_s):
        if not isinstance(track, Track):
            continue
        zero_s = track.first_stamp_s + start_s - offset_s
        with track.opened() as (container, picture):
            if track.format in SEEKABLE:
                track.seek(container, picture, start_s - offset_s - 1)
            for piece in _decode(container):
                due = position if piece.time is None else (piece.time - zero_s) * RATE
                if due >= 0 or position:
                    piece.pts, piece.time_base = max(position, round(due)), Fraction(1, RATE)
                    position = piece.pts + piece.samples
                    yield piece


def _decode(container: InputContainer) -> Iterator[av.AudioFrame]:
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not streams:
        return
    stream = next((s for s in streams if Disposition.default in s.disposition), streams[0])
    resampler = av.AudioResampler("fltp", "stereo", RATE)
    # Damaged sound leaves a silence; the picture's damage is reported.
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError, ValueError):
                yield from [p for frame in packet.decode() for p in resampler.resample(frame)]
