"""A source's sound, carried into the annotated video when the user asks for it."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Final

import av
from av.container import OutputContainer

from toolsight.stream.video.containers import open_container

RATE: Final = 48_000


class Sound:
    """Encoded anew as AAC, since browsers play few of the codecs that recorders use."""

    def __init__(self, path: Path, start_stamp_s: float) -> None:
        """`start_stamp_s` is the source's timestamp of the first frame written."""
        self._source = open_container(path)
        self._start_stamp_s = start_stamp_s
        self._pieces = self._decode()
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
        with self._source:
            if self._stream:
                self._container.mux(self._stream.encode(None))

    def _decode(self) -> Iterator[av.AudioFrame]:
        if not self._source.streams.audio or self._source.streams.audio[0].codec_context is None:
            return
        resampler = av.AudioResampler("fltp", "stereo", RATE)
        position = 0
        for packet in self._source.demux(self._source.streams.audio[0]):
            try:
                pieces = [p for frame in packet.decode() for p in resampler.resample(frame)]
            except (av.FFmpegError, ValueError):
                continue  # Damaged sound leaves a silence; the picture's damage is reported.
            for piece in pieces:
                due = position if piece.time is None else (piece.time - self._start_stamp_s) * RATE
                if due >= 0 or position:
                    piece.pts, piece.time_base = max(position, round(due)), Fraction(1, RATE)
                    position = piece.pts + piece.samples
                    yield piece
