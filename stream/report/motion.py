"""Speed, path length and movements of one hand, in hand widths."""

from collections.abc import Iterable
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.report.track import POINTS_PER_S, Stretch

LOW_PASS: Final = np.array([0.25, 0.5, 0.25], np.float32)
"""Halves motion at 2.5 Hz. Without it a box's jitter would add to the path of a still hand."""
MOVING_WIDTHS_PER_S: Final = 0.5
RESTING_WIDTHS_PER_S: Final = 0.25


class Motion(NamedTuple):
    """One entry for each tenth of a second in which the hand was followed."""

    times_s: Floats
    speeds: Floats
    """In hand widths a second."""

    @classmethod
    def along(cls, stretches: Iterable[Stretch], hand_width: float) -> "Motion":
        times: list[Floats] = [np.empty(0)]
        speeds: list[Floats] = [np.empty(0, np.float32)]
        for start_s, _, points in stretches:
            if len(steps := np.diff(points, axis=0)):
                padded = np.concatenate([steps[:1], steps, steps[-1:]])
                steady = [np.convolve(axis, LOW_PASS, "valid") for axis in padded.T]
                speeds.append(np.linalg.norm(steady, axis=0) * (POINTS_PER_S / hand_width))
                times.append(start_s + (np.arange(len(steps)) + 0.5) / POINTS_PER_S)
        return cls(np.concatenate(times), np.concatenate(speeds))

    def between(self, start_s: float, end_s: float) -> "Motion":
        part = slice(*np.searchsorted(self.times_s, [start_s, end_s]))
        return Motion(self.times_s[part], self.speeds[part])

    @property
    def followed_s(self) -> float:
        return len(self.speeds) / POINTS_PER_S

    @property
    def path_length(self) -> float:
        return float(self.speeds.sum(dtype=np.float64)) / POINTS_PER_S

    @property
    def movements(self) -> int:
        """Two thresholds, so that a speed that hovers around one of them counts once."""
        moving = self.speeds > MOVING_WIDTHS_PER_S
        decided = moving[moving | (self.speeds < RESTING_WIDTHS_PER_S)]
        return int(np.count_nonzero(np.diff(decided.astype(np.int8), prepend=0) == 1))
