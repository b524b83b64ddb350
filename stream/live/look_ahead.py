"""One feed's tracker at one delay, with the frames that wait for their states."""

import math
from collections import deque
from typing import Final, NamedTuple

from toolsight.stream.hands.states import HandState
from toolsight.stream.tracking.records import FrameRecord
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

MAX_HELD_BYTES: Final = 256 << 20
"""Beyond this, frames are held at a lower rate: 2.7 s of 1080p at 30 frames a second."""


class Waiting(NamedTuple):
    record: FrameRecord
    geometry: Geometry
    decoded_at: float
    faults: tuple[str, ...]
    frame: Frame | None


Released = list[tuple[HandState, Waiting]]


def frame_bytes(frame: Frame) -> int:
    return sum(plane.buffer_size for plane in frame.image.planes)


class LookAhead:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._next_held_s = tracker, -math.inf
        self._waiting: deque[Waiting] = deque()

    def push(
        self, frame: Frame, record: FrameRecord, faults: tuple[str, ...], pixels: bool
    ) -> Released:
        held = frame if pixels and self._has_room_for(frame) else None
        self._waiting.append(Waiting(record, frame.geometry, frame.decoded_at, faults, held))
        return self._pair(self._tracker.push(record))

    def advance(self, time_s: float) -> Released:
        return self._pair(self._tracker.advance(time_s))

    def flush(self) -> Released:
        return self._pair(self._tracker.flush())

    def _pair(self, states: list[HandState]) -> Released:
        return [(state, self._waiting.popleft()) for state in states]

    def _has_room_for(self, frame: Frame) -> bool:
        if frame.time_s < self._next_held_s:
            return False
        spacing_s = self._tracker.delay * frame_bytes(frame) / MAX_HELD_BYTES
        self._next_held_s = max(self._next_held_s, frame.time_s - 2 * spacing_s) + spacing_s
        return True
