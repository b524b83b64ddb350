"""One hand's path at ten points a second, whatever the frame rate, and its speed along it."""

from dataclasses import dataclass
from statistics import fmean
from typing import Final, Self

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.hands.states import EMPTY
from toolsight.stream.tracking.series import Series

POINTS_PER_S: Final = 10
MAX_BRIDGED_S: Final = 0.55
"""Sightings further apart are not joined: nobody knows where the hand went between them."""
MOVING_WIDTHS_PER_S: Final = 0.5
RESTING_WIDTHS_PER_S: Final = 0.25
MIN_EMPTY_S: Final = 0.5
ROUNDING_TICKS: Final = 1e-3
"""So that a frame on the very edge of a tick falls the same way wherever a case begins."""


@dataclass(frozen=True, eq=False)
class Motion:
    """One entry for each tenth of a second, a tick, in which the hand was followed."""

    ticks: Array
    times_s: Floats
    points_xy: Floats
    """In hand widths."""
    velocities_xy: Floats
    speeds: Floats
    """In hand widths a second."""
    tool: Array

    @classmethod
    def of(cls, series: Series, hand: int, hand_width: float, origin_s: float) -> Self:
        """Ticks count from `origin_s`, so a case has the same figures wherever it lies."""
        seen = np.flatnonzero(series.seen[:, hand] & ~np.isnan(series.boxes[:, hand, 0]))
        x1, y1, x2, y2 = (series.boxes[:, hand, edge][seen] for edge in range(4))
        centres = (x1 + x2) / (2 * hand_width), (y1 + y2) / (2 * hand_width)
        return cls.along(series.times_s[seen], centres, series.tool[seen, hand], origin_s)

    @classmethod
    def along(
        cls, times_s: Floats, axes: tuple[Floats, ...], tool: Array, origin_s: float = 0.0
    ) -> Self:
        """From sightings, in any number of dimensions."""
        if len(times_s) < 2:
            none, pairs = np.empty(0), np.empty((0, len(axes)))
            return cls(np.empty(0, int), none, pairs, pairs, none, np.empty(0, int))
        at = (times_s - origin_s) * POINTS_PER_S + ROUNDING_TICKS
        # A box grows with its tool, so at a change its centre jumps although the hand did not.
        groups = np.insert(np.flatnonzero(_changes(np.floor(at)) | _changes(tool)) + 1, 0, 0)
        counts = np.diff(groups, append=len(at))
        at, *means = (np.add.reduceat(v, groups, dtype=float) / counts for v in (at, *axes))
        tool = tool[groups]
        lasts = np.flatnonzero(_changes(tool) | (np.diff(at) > MAX_BRIDGED_S * POINTS_PER_S))
        firsts, lasts = np.insert(lasts + 1, 0, 0), np.append(lasts, len(at) - 1)

        # Each whole tick within an unbroken stretch, but for its last, begins a step.
        first_ticks = np.floor(at[firsts]).astype(int) + 1
        counts = np.maximum(np.floor(at[lasts]).astype(int) - first_ticks, 0)
        stretch = np.repeat(np.arange(len(firsts)), counts)
        ticks = np.arange(counts.sum()) + (first_ticks - (counts.cumsum() - counts))[stretch]
        points, after = (
            np.column_stack([np.interp(ticks + step, at, mean) for mean in means])
            for step in (0, 1)
        )
        velocities = _low_pass(after - points, stretch) * POINTS_PER_S
        speeds = np.sqrt(np.einsum("ij,ij->i", velocities, velocities))
        middles_s = origin_s + (ticks + 0.5) / POINTS_PER_S
        return cls(ticks, middles_s, points, velocities, speeds, tool[firsts][stretch])

    def __getitem__(self, rows: slice | Array) -> Self:
        return type(self)(*[column[rows] for column in vars(self).values()])

    def between(self, start_s: float, end_s: float) -> Self:
        return self[slice(*self.times_s.searchsorted([start_s, end_s]))]

    @property
    def followed_s(self) -> float:
        return len(self.speeds) / POINTS_PER_S

    @property
    def path_length(self) -> float:
        return float(self.speeds.sum()) / POINTS_PER_S

    @property
    def movements(self) -> int:
        """Two thresholds, so that a speed that hovers around one of them counts once."""
        moving = self.speeds > MOVING_WIDTHS_PER_S
        decided = moving[moving | (self.speeds < RESTING_WIDTHS_PER_S)]
        return int(np.count_nonzero(decided[1:] > decided[:-1]) + np.count_nonzero(decided[:1]))


def hand_width(series: Series) -> float | None:
    """The video's one scale, in pixels. Both hands weigh alike, as one is often nearer."""
    widths = [width for hand in (0, 1) if (width := _width(series, hand))]
    return fmean(widths) if widths else None


def _width(series: Series, hand: int) -> float | None:
    """A box grows with its tool, so the empty hand's is taken, or else one of the smaller."""
    seen = series.seen[:, hand] & ~np.isnan(series.boxes[:, hand, 0])
    is_empty = np.array([*(tool == EMPTY for tool in series.tools), False])
    used, quantile = seen & is_empty[series.tool[:, hand]], 0.5
    lengths_s = series.lengths_s
    if lengths_s[used].sum() < MIN_EMPTY_S:
        used, quantile = seen, 0.25
    if not used.any():
        return None
    x1, y1, x2, y2 = (series.boxes[:, hand, edge][used] for edge in range(4))
    sizes = np.sqrt(np.abs((x2 - x1) * (y2 - y1))).round().astype(int)
    seconds = np.bincount(sizes, lengths_s[used]).cumsum()
    return float(seconds.searchsorted(quantile * seconds[-1] * (1 - 1e-9)))


def _changes(values: Array) -> Array:
    changed: Array = values[1:] != values[:-1]
    return changed


def _low_pass(steps: Floats, stretch: Array) -> Floats:
    """Halves motion at 2.5 Hz. Without it a box's jitter would add to the path of a still hand."""
    pull = np.diff(steps, axis=0) * (~_changes(stretch))[:, None] / 4
    steady = steps.copy()
    steady[:-1] += pull
    steady[1:] -= pull
    return steady
