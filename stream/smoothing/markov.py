"""The default method: follow each hand, filter its box, and infer its tool."""

from collections import deque
from collections.abc import Sequence
from typing import Final

from toolsight.stream.hands.states import Hand, Observation, Side, absent
from toolsight.stream.smoothing.association import Association, Choice
from toolsight.stream.smoothing.box_filter import BoxFilter
from toolsight.stream.smoothing.delay_line import TIME_TOLERANCE_S
from toolsight.stream.smoothing.tool_filter import LONGEST_LOOK_S, ToolFilter

REACH_S: Final = 30.0
"""Frames further ahead say nothing more about a tool, so that offline needs no more."""
KEEP_TOOL_S: Final = 3.0
"""A hand out of view keeps its tool this long."""
CONFIDENCE_HALF_LIFE_S: Final = 1.0


class _TrackedHand:
    def __init__(self, side: Side, tools: Sequence[str]) -> None:
        self._side = side
        self._tools = tools
        self._tool = ToolFilter(tools)
        self._score = 0.0
        self._scores: deque[float] = deque()
        self.boxes = BoxFilter()

    def observe(self, choice: Choice, elapsed_s: float) -> None:
        claim, rival = choice
        if claim:
            self.boxes.see(claim.box, claim.score, claim.on_track)
            self._score = claim.score
        else:
            self.boxes.miss((rival.box, rival.score) if rival else None)
        self._tool.observe(elapsed_s, claim.scores if claim else None)
        self._scores.append(self._score)

    def decide(self) -> Hand:
        box, unseen_s = self.boxes.decide()
        tool, probability = self._tool.decide()
        # The probability alone is nearly always 1, also where the detector is wrong for long.
        confidence = probability * self._scores.popleft()
        if not unseen_s:
            return Hand(self._side, self._tools[tool], confidence, box, "detected")
        if unseen_s > KEEP_TOOL_S + TIME_TOLERANCE_S:
            self._tool.forget_reported()
            return absent(self._side)
        confidence *= 0.5 ** (unseen_s / CONFIDENCE_HALF_LIFE_S)
        return Hand(self._side, self._tools[tool], confidence, box, "imputed" if box else "absent")


class MarkovEstimator:
    def __init__(self, tools: Sequence[str]) -> None:
        self._association = Association()
        self._left, self._right = _TrackedHand("left", tools), _TrackedHand("right", tools)
        self._latest_s: float | None = None

    def observe(self, observation: Observation) -> None:
        time_s = observation.time_s
        elapsed_s = LONGEST_LOOK_S if self._latest_s is None else time_s - self._latest_s
        self._latest_s = time_s
        left, right = self._association.choose(
            observation,
            min(elapsed_s, LONGEST_LOOK_S),
            self._left.boxes.expect(time_s),
            self._right.boxes.expect(time_s),
        )
        self._left.observe(left, elapsed_s)
        self._right.observe(right, elapsed_s)

    def decide(self) -> tuple[Hand, Hand]:
        return self._left.decide(), self._right.decide()
