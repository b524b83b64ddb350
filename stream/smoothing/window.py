"""Window rules: majority votes for labels, a weighted mean for boxes.

Sizes are in ticks of 1/30 s, the frames of the study, and so scale with time.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box
from toolsight.stream.hands.states import Hand, Observation, absent
from toolsight.stream.settings.smoothing import Window
from toolsight.stream.smoothing.raw import unsmoothed

TICKS_PER_S: Final = 30
SLACK_TICKS: Final = 0.45
"""Timestamps are rounded, and other frame rates fall between ticks."""


def reach_s(window: Window) -> float:
    return (max(window.limit, len(window.weights) // 2) + SLACK_TICKS) / TICKS_PER_S


class _Frame(NamedTuple):
    tick: float
    raw: Hand
    box: Box | None
    """As detected, or else carried on at constant velocity."""


class _HandWindow:
    def __init__(self, window: Window) -> None:
        self._window, self._reach_ticks = window, reach_s(window) * TICKS_PER_S
        self._past: deque[_Frame] = deque()
        """Newest first."""
        self._ahead: deque[_Frame] = deque()
        self._sightings: deque[tuple[float, Box]] = deque(maxlen=2)

    def observe(self, tick: float, raw: Hand) -> None:
        if self._sightings and tick - self._sightings[-1][0] > self._window.limit + SLACK_TICKS:
            self._sightings.clear()
        if raw.box:
            self._sightings.append((tick, raw.box))
        self._ahead.append(_Frame(tick, raw, raw.box or self._extrapolate(tick)))

    def decide(self) -> Hand:
        frame = self._ahead.popleft()
        hand = self._smooth(frame)
        self._past.appendleft(frame)
        while frame.tick - self._past[-1].tick > self._reach_ticks:
            self._past.pop()
        return hand

    def _extrapolate(self, tick: float) -> Box | None:
        """Moves the centre only: extrapolated edges could cross."""
        if not self._sightings:
            return None
        (first_tick, first), (last_tick, last) = self._sightings[0], self._sightings[-1]
        steps = (tick - last_tick) / (last_tick - first_tick) if last_tick > first_tick else 0
        dx = steps * (last[0] + last[2] - first[0] - first[2]) / 2
        dy = steps * (last[1] + last[3] - first[1] - first[3]) / 2
        return last[0] + dx, last[1] + dy, last[2] + dx, last[3] + dy

    def _smooth(self, frame: _Frame) -> Hand:
        side, tool, confidence, detected_box, _ = frame.raw
        neighbours = [other.raw.tool for _, other in self._around(frame, self._window.neighbours)]
        if tool is None or (neighbours and tool not in neighbours):
            tool, confidence = self._vote(frame)
        if tool is None:
            return absent(side)
        if frame.box is None:
            return Hand(side, tool, confidence, None, "absent")
        box = self._mean_box(frame, frame.box)
        return Hand(side, tool, confidence, box, "detected" if detected_box else "imputed")

    def _around(self, frame: _Frame, ticks: int) -> Iterator[tuple[float, _Frame]]:
        """The other frames within `ticks`, each with its distance."""
        for frames in (self._past, self._ahead):
            for other in frames:
                distance = abs(other.tick - frame.tick)
                if distance > ticks + SLACK_TICKS:
                    break
                yield distance, other

    def _vote(self, frame: _Frame) -> tuple[str | None, float]:
        """The majority, and its mean score over the window. A tie goes to the nearest label."""
        voters = [(0.0, frame), *self._around(frame, self._window.limit)]
        # Rounded, so that past and future at one distance do not swap places on float noise.
        voters.sort(key=lambda voter: round(voter[0], 3))
        votes: dict[str, list[float]] = {}
        counted = missing = 0
        for ticks in range(self._window.votes // 2, self._window.limit + 1):
            for distance, voter in islice(voters, counted, None):
                if distance > ticks + SLACK_TICKS:
                    break
                counted += 1
                if voter.raw.tool is None:
                    missing += 1
                else:
                    votes.setdefault(voter.raw.tool, []).append(voter.raw.confidence)
            if votes:
                tool = max(votes, key=lambda label: len(votes[label]))
                if len(votes[tool]) >= missing:
                    return tool, sum(votes[tool]) / counted
        return None, 0.0

    def _mean_box(self, frame: _Frame, box: Box) -> Box:
        weights = self._window.weights
        middle = len(weights) // 2
        total = weights[middle]
        x1, y1, x2, y2 = (total * edge for edge in box)
        for _, other in self._around(frame, middle):
            if other.box:
                weight = weights[middle + round(other.tick - frame.tick)]
                total += weight
                x1 += weight * other.box[0]
                y1 += weight * other.box[1]
                x2 += weight * other.box[2]
                y2 += weight * other.box[3]
        return x1 / total, y1 / total, x2 / total, y2 / total


class WindowEstimator:
    def __init__(self, tools: Sequence[str], window: Window) -> None:
        self._tools = tools
        self._left, self._right = _HandWindow(window), _HandWindow(window)

    def observe(self, observation: Observation) -> None:
        raw = unsmoothed(observation, self._tools)
        self._left.observe(raw.time_s * TICKS_PER_S, raw.left)
        self._right.observe(raw.time_s * TICKS_PER_S, raw.right)

    def decide(self) -> tuple[Hand, Hand]:
        return self._left.decide(), self._right.decide()
