"""Where a hand is: a Kalman filter, and a backward pass over whatever future is known."""

import math
from collections import deque
from typing import Final

from toolsight.stream.common.boxes import Box
from toolsight.stream.smoothing.delay_line import TIME_TOLERANCE_S
from toolsight.stream.smoothing.motion import (
    Motion,
    Prediction,
    correct,
    first_sighting,
    predict,
    revise,
    to_box,
)

MAX_GAP_S: Final = 1.0
"""No box is imputed for longer, and a hand that returns later starts a new track."""
SETTLE_S: Final = 0.2
"""Sightings further ahead than this hardly move a box."""
PASS_S: Final = 1.0
"""How far ahead a backward pass starts, which bounds its cost at any delay."""

_Step = tuple[float, float, Motion | None, Prediction | None]
"""A frame's time; when the hand was last seen; its motion; and how that had been predicted."""


class BoxFilter:
    """For each frame, call `expect`, and then `see` or `miss`."""

    def __init__(self) -> None:
        self._time_s = self._seen_s = -math.inf
        self._motion: Motion | None = None
        self._prediction: Prediction | None = None
        self._steps: deque[_Step] = deque()
        self._settled: deque[Box | None] = deque()
        self._doubted: dict[float, tuple[Box, float]] = {}
        """By time, sightings away from the track since the last one on it."""

    def expect(self, time_s: float) -> Motion | None:
        """Where the hand should be now; None once it is lost."""
        if self._motion and time_s - self._seen_s <= MAX_GAP_S + TIME_TOLERANCE_S:
            self._prediction = predict(self._motion, time_s - self._time_s)
            self._motion = self._prediction[0]
        else:
            self._prediction = self._motion = None
        self._time_s = time_s
        return self._motion

    def see(self, box: Box, score: float, on_track: bool) -> None:
        if self._doubted:
            doubted, self._doubted = self._doubted, {}
            if self._motion and not on_track:
                on_track = self._restore(doubted)
        if self._motion and on_track:
            self._motion = correct(self._motion, box, score)
        else:
            self._motion, self._prediction = first_sighting(box, score), None
        self._seen_s = self._time_s
        self._steps.append((self._time_s, self._seen_s, self._motion, self._prediction))

    def miss(self, doubted: tuple[Box, float] | None = None) -> None:
        """`doubted` is a box and its score, seen too far from the track to be believed yet."""
        if doubted:
            self._doubted[self._time_s] = doubted
        self._steps.append((self._time_s, self._seen_s, self._motion, self._prediction))

    def decide(self) -> tuple[Box | None, float]:
        """The box in the oldest undecided frame, and the seconds since the hand was seen."""
        if not self._settled:
            self._settle()
        time_s, seen_s, _, _ = self._steps.popleft()
        return self._settled.popleft(), time_s - seen_s

    def _restore(self, doubted: dict[float, tuple[Box, float]]) -> bool:
        """The hand really was elsewhere: its new track starts where it was first seen there."""
        now_s = self._time_s
        undecided_s = self._steps[0][0] if self._steps else now_s
        first_s = next((time_s for time_s in doubted if time_s >= undecided_s), None)
        if first_s is None:
            return False
        times = []
        while self._steps and self._steps[-1][0] >= first_s:
            times.append(self._steps.pop()[0])
        self._settled.clear()
        self._motion = None
        for time_s in reversed(times):
            self.expect(time_s)
            if time_s in doubted:
                self.see(*doubted[time_s], on_track=True)
            else:
                self.miss()
        self.expect(now_s)
        return True

    def _settle(self) -> None:
        """One backward pass settles the oldest frame, and all whose near future is known."""
        start_s = self._steps[0][0]
        steps = []
        for step in self._steps:
            steps.append(step)
            time_s, seen_s, motion, _ = step
            # A pass never starts inside a gap that may yet close, so that gaps are interpolated.
            if time_s > start_s + PASS_S and (seen_s == time_s or not motion):
                break
        settled_s = max(start_s, seen_s - SETTLE_S if motion else time_s)
        prediction, estimate = None, (0j, 0j, 0j)
        for time_s, _, motion, earlier_prediction in reversed(steps):
            if motion:
                estimate = revise(motion, prediction, estimate) if prediction else motion[:3]
            prediction = earlier_prediction
            if time_s <= settled_s:
                self._settled.appendleft(to_box(estimate) if motion else None)
