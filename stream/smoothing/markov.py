"""The default method: follow each hand, filter its box, and infer its tool."""

from collections.abc import Sequence
from typing import Final

from stream.hands.states import Hand, Observation, Side, absent
from stream.smoothing.association import Claim, Follower, claims, share_out
from stream.smoothing.box_filter import BoxFilter
from stream.smoothing.delay_line import TIME_TOLERANCE_S
from stream.smoothing.tool_filter import ToolFilter

REACH_S: Final = 30.0
"""Frames further ahead say nothing more about a tool, so that offline needs no more."""
KEEP_TOOL_S: Final = 3.0
FIRST_FRAME_S: Final = 1 / 30


class _TrackedHand:
    def __init__(self, side: Side, tools: Sequence[str]) -> None:
        self._side = side
        self._tools = tools
        self._follower = Follower()
        self.boxes = BoxFilter()
        self._tool = ToolFilter(tools)

    def observe(self, time_s: float, elapsed_s: float, options: list[Claim], tracked: bool) -> None:
        claim = self._follower.choose(options, tracked, elapsed_s)
        if claim:
            self.boxes.observe(time_s, claim.candidate.box, new_track=not claim.on_track)
        else:
            self.boxes.observe(time_s, None)
        self._tool.observe(elapsed_s, claim.candidate.scores if claim else None)

    def decide(self) -> Hand:
        box, unseen_s = self.boxes.decide()
        tool, probability = self._tool.decide()
        if unseen_s > KEEP_TOOL_S + TIME_TOLERANCE_S:
            self._tool.forget_reported()
            return absent(self._side)
        if not unseen_s:
            return Hand(self._side, self._tools[tool], probability, box, "detected")
        confidence = probability * 0.5**unseen_s
        return Hand(self._side, self._tools[tool], confidence, box, "imputed" if box else "absent")


class MarkovEstimator:
    def __init__(self, tools: Sequence[str]) -> None:
        self._left, self._right = _TrackedHand("left", tools), _TrackedHand("right", tools)
        self._latest_s: float | None = None

    def observe(self, observation: Observation) -> None:
        _, time_s, (left_candidates, right_candidates) = observation
        elapsed_s = FIRST_FRAME_S if self._latest_s is None else time_s - self._latest_s
        self._latest_s = time_s
        at_left, at_right = self._left.boxes.expect(time_s), self._right.boxes.expect(time_s)
        left, right = share_out(
            claims(left_candidates, at_left), claims(right_candidates, at_right)
        )
        self._left.observe(time_s, elapsed_s, left, at_left is not None)
        self._right.observe(time_s, elapsed_s, right, at_right is not None)

    def decide(self) -> tuple[Hand, Hand]:
        return self._left.decide(), self._right.decide()
