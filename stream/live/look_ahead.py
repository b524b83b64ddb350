"""One feed's smoother at one delay, with the frames that wait for their states."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Final, NamedTuple

from toolsight.stream.hands.clipping import clipped
from toolsight.stream.hands.states import HandState, Observation
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.smoothing.methods import make_smoother
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

MAX_HELD_BYTES: Final = 256 << 20
"""Beyond this, frames are held at a lower rate: 2.7 s of 1080p at 30 frames a second."""


class Waiting(NamedTuple):
    observation: Observation
    geometry: Geometry
    connection: int
    decoded_at: float
    alerts: tuple[str, ...]
    frame: Frame | None


Released = list[tuple[HandState, Waiting]]


def frame_bytes(frame: Frame) -> int:
    return sum(plane.buffer_size for plane in frame.image.planes)


class LookAhead:
    def __init__(self, smoothing: Smoothing, tools: Sequence[str]) -> None:
        self._smoother = make_smoother(smoothing, tools)
        self._waiting: deque[Waiting] = deque()
        self._next_held_s = -math.inf

    def push(
        self, frame: Frame, observation: Observation, alerts: tuple[str, ...], pixels: bool
    ) -> Released:
        held = frame if pixels and self._has_room_for(frame) else None
        self._waiting.append(
            Waiting(observation, frame.geometry, frame.connection, frame.decoded_at, alerts, held)
        )
        return self._pair(self._smoother.push(observation))

    def advance(self, time_s: float) -> Released:
        return self._pair(self._smoother.advance(time_s))

    def flush(self) -> Released:
        return self._pair(self._smoother.flush())

    def _has_room_for(self, frame: Frame) -> bool:
        if frame.time_s < self._next_held_s:
            return False
        spacing_s = self._smoother.delay * frame_bytes(frame) / MAX_HELD_BYTES
        self._next_held_s = max(self._next_held_s, frame.time_s - 2 * spacing_s) + spacing_s
        return True

    def _pair(self, states: list[HandState]) -> Released:
        pairs = ((state, self._waiting.popleft()) for state in states)
        return [(clipped(state, waiting.geometry.region), waiting) for state, waiting in pairs]
