"""Figures of economy of motion over any stretch: a whole case, or one suture."""

import math
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.figures.motion import POINTS_PER_S, RESTING_WIDTHS_PER_S, Motion

MIN_IDLE_S: Final = 0.5
MIN_FOLLOWED_S: Final = 2.0
"""Spread, jerk and correlation mean nothing over less."""
MIN_SPEED_SPREAD: Final = 0.02
"""A speed that varies less would correlate by its rounding errors."""


@dataclass(frozen=True, kw_only=True)
class HandMotion:
    """Lengths are hand widths. A figure is None where the hand was not followed long enough."""

    path_length: float | None = None
    mean_speed: float | None = None
    movements: int | None = None
    working_area: float | None = None
    jerk: float | None = None


def hand_motion(motion: Motion) -> HandMotion:
    if not motion.followed_s:
        return HandMotion()
    enough = motion.followed_s >= MIN_FOLLOWED_S
    path_length = motion.path_length
    return HandMotion(
        path_length=round(path_length, 2),
        mean_speed=round(path_length / motion.followed_s, 3),
        movements=motion.movements,
        working_area=round(_working_area(motion), 3) if enough else None,
        jerk=_jerk(motion) if enough else None,
    )


@dataclass(frozen=True, eq=False)
class BothHands:
    """The ticks in which both hands were followed."""

    ticks: Array
    times_s: Floats
    speeds: Floats
    """[hand, tick]"""

    @classmethod
    def of(cls, left: Motion, right: Motion) -> Self:
        ticks, ours, theirs = np.intersect1d(left.ticks, right.ticks, True, return_indices=True)
        return cls(ticks, left.times_s[ours], np.stack([left.speeds[ours], right.speeds[theirs]]))

    def between(self, start_s: float, end_s: float) -> Self:
        rows = slice(*self.times_s.searchsorted([start_s, end_s]))
        return type(self)(self.ticks[rows], self.times_s[rows], self.speeds[:, rows])

    @property
    def idle_time(self) -> float | None:
        """Seconds in which both are seen to rest, for half a second or more at a time."""
        if len(self.ticks) < MIN_FOLLOWED_S * POINTS_PER_S:
            return None
        resting = self.ticks[np.maximum(*self.speeds) < RESTING_WIDTHS_PER_S]
        # Ticks in a row lie equally far from their places.
        lengths = np.bincount(resting - np.arange(len(resting)) - resting[:1].sum())
        return int(lengths[lengths >= MIN_IDLE_S * POINTS_PER_S].sum()) / POINTS_PER_S

    @property
    def coordination(self) -> float | None:
        """The correlation of their speeds: 1 if they speed up and slow down as one."""
        if (count := len(self.ticks)) < MIN_FOLLOWED_S * POINTS_PER_S:
            return None
        left, right = self.speeds - self.speeds.sum(axis=1, keepdims=True) / count
        spreads = [math.sqrt(hand @ hand / count) for hand in (left, right)]
        if min(spreads) < MIN_SPEED_SPREAD:
            return None
        return round(float(left @ right) / count / math.prod(spreads), 3)


def _working_area(motion: Motion) -> float:
    """Of the circle whose radius is the mean distance from the hand's mean position."""
    offsets = motion.points_xy - motion.points_xy.sum(axis=0) / len(motion.ticks)
    return math.pi * _mean_length(offsets) ** 2


def _jerk(motion: Motion) -> float | None:
    """The mean rate at which acceleration changes. Smooth motion has little."""
    unbroken = motion.ticks[2:] - motion.ticks[:-2] == 2
    if not unbroken.any():
        return None
    velocities = motion.velocities_xy
    bends = (velocities[2:] - 2 * velocities[1:-1] + velocities[:-2])[unbroken]
    return round(_mean_length(bends) * POINTS_PER_S**2, 1)


def _mean_length(vectors: Floats) -> float:
    return float(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).sum()) / len(vectors)
