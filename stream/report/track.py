"""One hand's path, kept at ten points a second whatever the frame rate."""

from array import array
from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.arrays import Floats

POINTS_PER_S: Final = 10
MAX_BRIDGED_S: Final = 0.55
"""Sightings further apart are not joined: nobody knows where the hand went between them."""
UNITS_PER_PIXEL: Final = 2
MAX_UNITS: Final = 32767


class Stretch(NamedTuple):
    """An unbroken part of the path."""

    start_s: float
    tool: str | None
    points_xy: Floats
    """[n, 2] pixels."""


class Track:
    """Four bytes a point, so that twelve hours of one hand fit in 2 MB."""

    def __init__(self) -> None:
        self._points = array("h")
        self._starts: list[tuple[int, int, str | None]] = []
        """For each stretch: its place in `_points`, its first tick and its tool."""
        self._tool: str | None = None
        self._tick = 0
        self._count = 0
        self._sum_ticks = self._sum_x = self._sum_y = 0.0
        self._last_mean: tuple[float, float, float] | None = None

    def add(self, time_s: float, x: float, y: float, tool: str | None) -> None:
        ticks = time_s * POINTS_PER_S
        if int(ticks) != self._tick or tool != self._tool:
            self._close_tick()
            self._tick = int(ticks)
            if tool != self._tool:
                # A box grows with its tool, so its centre jumps although the hand did not.
                self._tool, self._last_mean = tool, None
        self._count += 1
        self._sum_ticks += ticks
        self._sum_x += x
        self._sum_y += y

    def stretches(self) -> Iterator[Stretch]:
        points = np.array(self._points, np.float32) / UNITS_PER_PIXEL
        stops = [start for start, _, _ in self._starts[1:]] + [len(points)]
        for (start, tick, tool), stop in zip(self._starts, stops, strict=False):
            if stop > start:
                yield Stretch(tick / POINTS_PER_S, tool, points[start:stop].reshape(-1, 2))

    def _close_tick(self) -> None:
        """Averages the tick's sightings, then interpolates every whole tick since the last mean."""
        if not (count := self._count):
            return
        ticks, x, y = self._sum_ticks / count, self._sum_x / count, self._sum_y / count
        last, self._last_mean = self._last_mean, (ticks, x, y)
        self._count, self._sum_ticks, self._sum_x, self._sum_y = 0, 0.0, 0.0, 0.0
        if last is None or ticks - last[0] > MAX_BRIDGED_S * POINTS_PER_S:
            if self._starts and self._starts[-1][0] == len(self._points):
                self._starts.pop()
            self._starts.append((len(self._points), int(ticks) + 1, self._tool))
            return
        for tick in range(int(last[0]) + 1, int(ticks) + 1):
            share = (tick - last[0]) / (ticks - last[0])
            for before, after in ((last[1], x), (last[2], y)):
                units = round((before + share * (after - before)) * UNITS_PER_PIXEL)
                self._points.append(max(-MAX_UNITS, min(units, MAX_UNITS)))
