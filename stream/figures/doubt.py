"""The stretches in which the reported tool may be wrong, so that a person should check them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.figures.tool_use import MIN_CUT_S
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.tracking.series import TOLERANCE_S, UNKNOWN, Interval, Series

WINDOW_S: Final = 1.5
DOUBT_BEGINS: Final = 0.1
DOUBT_LASTS: Final = 0.06
"""Shares of a hand's scores that go to other tools. Two, so that a stretch is found whole."""
EMPTY_WEIGHT: Final = 0.15
"""A hand whose tool is hidden looks empty, so a score for `empty` says little against a tool."""
FAINT_SCORE: Final = 0.1
"""Added to the scores' sum, so that a hand which is hardly seen does not cast much doubt."""
BOUNDARY_S: Final = 0.5
"""This close to a change, scores for the tool on its other side could only shift the boundary."""
SWAPPED_SOON_S: Final = 2.0
"""None of 1,041 real uses is this short and gives way to another tool at once."""
JOINED_S: Final = 1.0
SHORTEST_S: Final = 0.25


@dataclass(frozen=True)
class Doubt:
    hand: Side
    start: float
    end: float


def find_doubt(series: Series) -> list[Doubt]:
    """In order of time. No frame that a person has checked is in doubt."""
    found = []
    held = series.holding()
    for hand, side in enumerate(SIDES):
        doubted = _contested(series, hand) | _too_brief(series, hand, held[:, hand])
        doubted = _bridged(series, doubted) & ~series.checked[:, hand]
        firsts, lasts = _true_runs(series, doubted)
        for start_s, end_s in zip(series.times_s[firsts], series.ends_s[lasts], strict=True):
            # What is left beside a checked stretch may be a frame or two.
            if end_s - start_s >= SHORTEST_S:
                found.append(Doubt(side, round(float(start_s), 4), round(float(end_s), 4)))
    return sorted(found, key=lambda doubt: doubt.start)


def doubt_within(doubtful: Iterable[Doubt], span: Interval) -> list[Doubt]:
    start_s, end_s = round(span.start_s, 4), round(span.end_s, 4)
    return [
        Doubt(doubt.hand, max(doubt.start, start_s), min(doubt.end, end_s))
        for doubt in doubtful
        if span.overlap_s(doubt.start, doubt.end) >= SHORTEST_S - TOLERANCE_S
    ]


def doubtful_time(doubtful: Iterable[Doubt]) -> float:
    """The seconds in which either hand is in doubt. The stretches are in order of time."""
    seconds, reached_s = 0.0, -math.inf
    for doubt in doubtful:
        seconds += max(doubt.end - max(doubt.start, reached_s), 0.0)
        reached_s = max(reached_s, doubt.end)
    return seconds


def _contested(series: Series, hand: int) -> Array:
    share = _rival_share(series, hand)
    firsts, lasts = _true_runs(series, share > DOUBT_LASTS)
    peaks = np.concatenate([[0], np.cumsum(share > DOUBT_BEGINS)])
    peaked = peaks[lasts + 1] > peaks[firsts]
    return _mask(len(series), firsts[peaked], lasts[peaked])


def _rival_share(series: Series, hand: int) -> Floats:
    """For each frame, the share of the scores around it that go to tools not reported."""
    looked = np.flatnonzero(~np.isnan(series.scores[:, hand, 0]))
    if not len(looked):
        return np.zeros(len(series))
    scores, times_s = series.scores[looked, hand], series.times_s[looked]
    tool = series.tool[looked, hand]
    # A correction disagrees with the scores on purpose: that must not spread doubt around it.
    checked = np.flatnonzero(series.checked[looked, hand])
    tool[checked] = scores[checked].argmax(axis=1)

    weights = np.array([EMPTY_WEIGHT if name == EMPTY else 1 for name in series.tools], np.float32)
    weights = weights[: scores.shape[1]]
    # Where no hand is reported, a faint score is noise and no rival.
    rivals = np.where((tool == UNKNOWN)[:, None] & (scores < MIN_CONFIDENCE), 0, scores)
    starts = np.flatnonzero(np.diff(tool, prepend=tool[0] - 1))
    ends = np.append(starts[1:], len(tool)) - 1
    firsts = times_s.searchsorted(times_s[starts] - BOUNDARY_S)
    lasts = times_s.searchsorted(times_s[ends] + BOUNDARY_S, "right") - 1
    for index in range(scores.shape[1]):
        own = tool[starts] == index
        rivals[_mask(len(tool), firsts[own], lasts[own]), index] = 0

    first, stop = (times_s.searchsorted(times_s + side * WINDOW_S / 2) for side in (-1, 1))

    def summed(values: Floats) -> Floats:
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        window: Floats = running[stop] - running[first]
        return window

    share = summed(rivals @ weights) / summed(scores @ np.ones_like(weights) + FAINT_SCORE)
    return np.interp(series.times_s, times_s, share)


def _too_brief(series: Series, hand: int, held: Array) -> Array:
    """Nobody uses a tool for so short a time. The stretch is widened, so that it can be seen."""
    firsts, lasts = series.runs(series.tool[:, hand])
    swapped = np.append(held[firsts[1:]], False)
    shortest_s = np.where(swapped, SWAPPED_SOON_S, MIN_CUT_S)
    brief = series.ends_s[lasts] - series.times_s[firsts] < shortest_s
    brief &= held[firsts] & ~series.checked[firsts, hand] & (firsts > 0) & (lasts < len(held) - 1)
    firsts = series.times_s.searchsorted(series.times_s[firsts[brief]] - SHORTEST_S)
    lasts = series.times_s.searchsorted(series.ends_s[lasts[brief]] + SHORTEST_S) - 1
    return _mask(len(series), firsts, lasts)


def _bridged(series: Series, doubted: Array) -> Array:
    firsts, lasts = _true_runs(series, doubted)
    close = series.times_s[firsts[1:]] - series.ends_s[lasts[:-1]] < JOINED_S
    bridged: Array = doubted | _mask(len(series), lasts[:-1][close], firsts[1:][close])
    return bridged


def _true_runs(series: Series, mask: Array) -> tuple[Array, Array]:
    firsts, lasts = series.runs(mask)
    return firsts[mask[firsts]], lasts[mask[firsts]]


def _mask(length: int, firsts: Array, lasts: Array) -> Array:
    mask = np.zeros(length, bool)
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        mask[first : last + 1] = True
    return mask
