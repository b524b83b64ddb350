"""Timestamps as they come, to a time that starts at 0 and only rises."""

import math
from typing import Final

FALLBACK_FPS: Final = 30
MAX_SQUEEZED: Final = 2
"""This many repeated timestamps in a row are a blemish; more mean that the clock was reset."""


class Clock:
    def __init__(self, nominal_fps: float | None, max_gap_s: float = math.inf) -> None:
        """A jump forward by more than `max_gap_s` counts as a reset, not as a pause."""
        self._step_s = 1 / (nominal_fps or FALLBACK_FPS)
        self._max_gap_s = max_gap_s
        self._origin_s: float | None = None
        self._time_s = -self._step_s
        self._squeezed = 0

    def resume(self, stamp_s: float, time_s: float) -> None:
        """Declares that the next frame, with this timestamp, lies at `time_s`."""
        self._origin_s, self._time_s = stamp_s - time_s, time_s - self._step_s

    def tick(self, stamp_s: float | None) -> float:
        gap_s = -math.inf
        if stamp_s is not None and self._origin_s is not None:
            gap_s = stamp_s - self._origin_s - self._time_s
        if 1e-4 < gap_s <= self._max_gap_s:
            # The stated rate is only a guess, often half or twice the real one.
            if not self._squeezed and 0.4 < gap_s / self._step_s < 2.5:
                self._step_s = gap_s
            self._squeezed = 0
        elif -MAX_SQUEEZED * self._step_s < gap_s <= 1e-4 and self._squeezed < MAX_SQUEEZED:
            self._squeezed += 1
            gap_s = self._step_s / (MAX_SQUEEZED + 1)
        else:
            gap_s = self._step_s
            if stamp_s is not None:
                self._origin_s = stamp_s - self._time_s - gap_s
        self._time_s += gap_s
        # Microseconds, so that summing gaps leaves no trace in the tables.
        return round(self._time_s, 6) + 0.0
