"""When, where and how large the detector saw one hand, gathered frame by frame."""

import math
from array import array
from bisect import bisect_left
from collections import Counter
from typing import Final

import numpy as np

from toolsight.stream.hands.states import EMPTY, Hand
from toolsight.stream.report.track import Track

MIN_EMPTY_MS: Final = 500


class Sightings:
    def __init__(self) -> None:
        self.track = Track()
        self.frames = 0
        self._empty_widths: Counter[int] = Counter()
        """Milliseconds by the side, in pixels, of a square as large as the box."""
        self._holding_widths: Counter[int] = Counter()
        self.seconds = array("q")
        """The whole seconds in which the hand was seen; `seen_s` says for how long in each."""
        self.seen_s = array("f")

    def add(self, hand: Hand, time_s: float, step_s: float) -> None:
        if hand.source != "detected" or hand.box is None:
            return
        x1, y1, x2, y2 = hand.box
        self.frames += 1
        widths = self._empty_widths if hand.tool == EMPTY else self._holding_widths
        widths[round(math.sqrt(abs((x2 - x1) * (y2 - y1))))] += round(step_s * 1000)
        self.track.add(time_s, (x1 + x2) / 2, (y1 + y2) / 2, hand.tool)
        if self.seconds and self.seconds[-1] == int(time_s):
            self.seen_s[-1] += step_s
        else:
            self.seconds.append(int(time_s))
            self.seen_s.append(step_s)

    def seen_between(self, start_s: int, stop_s: int) -> float:
        first, stop = (bisect_left(self.seconds, second) for second in (start_s, stop_s))
        return sum(self.seen_s[first:stop])

    def width(self) -> float | None:
        """A box grows with its tool, so the empty hand's is taken, or else one of the smaller."""
        widths, quantile = self._empty_widths, 0.5
        if widths.total() < MIN_EMPTY_MS:
            widths, quantile = widths + self._holding_widths, 0.25
        if not widths:
            return None
        sizes, times = np.array(sorted(widths.items())).T
        return float(sizes[np.searchsorted(times.cumsum(), quantile * times.sum())])
