"""Figures of economy of motion over any stretch: a whole case, or one suture."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from toolsight.stream.figures.motion import POINTS_PER_S, RESTING_WIDTHS_PER_S, Motion

MIN_IDLE_S: Final = 0.5
MIN_FOLLOWED_S: Final = 2.0
"""Spread, jerk and correlation mean nothing over less."""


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
    return HandMotion(
        path_length=round(motion.path_length, 2),
        mean_speed=round(motion.path_length / motion.followed_s, 3),
        movements=motion.movements,
        working_area=round(_working_area(motion), 3) if enough else None,
        jerk=_jerk(motion) if enough else None,
    )


def idle_time(left: Motion, right: Motion) -> float | None:
    """Seconds in which both hands are seen to rest, for half a second or more at a time."""
    left, right = _together(left, right)
    if left.followed_s < MIN_FOLLOWED_S:
        return None
    resting = left.ticks[np.maximum(left.speeds, right.speeds) < RESTING_WIDTHS_PER_S]
    edges = np.flatnonzero(np.diff(resting) > 1) + 1
    lengths = np.diff(edges, prepend=0, append=len(resting))
    return int(lengths[lengths >= MIN_IDLE_S * POINTS_PER_S].sum()) / POINTS_PER_S


def coordination(left: Motion, right: Motion) -> float | None:
    """The correlation of the two hands' speeds: 1 if they speed up and slow down as one."""
    left, right = _together(left, right)
    # A speed that hardly varies would correlate by its rounding errors.
    if left.followed_s < MIN_FOLLOWED_S or min(left.speeds.std(), right.speeds.std()) < 0.02:
        return None
    return round(float(np.corrcoef(left.speeds, right.speeds)[0, 1]), 3)


def _working_area(motion: Motion) -> float:
    """Of the circle whose radius is the mean distance from the hand's mean position."""
    offsets = motion.points_xy - motion.points_xy.mean(axis=0)
    return math.pi * float(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)).mean()) ** 2


def _jerk(motion: Motion) -> float | None:
    """The mean rate at which acceleration changes. Smooth motion has little."""
    unbroken = motion.ticks[2:] - motion.ticks[:-2] == 2
    if not unbroken.any():
        return None
    jerks = np.diff(motion.velocities_xy, 2, axis=0)[unbroken] * POINTS_PER_S**2
    return round(float(np.sqrt(np.einsum("ij,ij->i", jerks, jerks)).mean()), 1)


def _together(left: Motion, right: Motion) -> tuple[Motion, Motion]:
    _, ours, theirs = np.intersect1d(left.ticks, right.ticks, True, return_indices=True)
    return left[ours], right[theirs]
