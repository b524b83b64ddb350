"""States to the moments at which a hand's tool or presence changed."""

from collections.abc import Iterator
from typing import Final

from toolsight.stream.hands.states import EMPTY, SIDES, Hand, HandState, Side
from toolsight.stream.live.messages import PendingEvent

LOST_AFTER_S: Final = 3.0


class HandEvents:
    """For one unbroken timeline: nothing is known of the hands at its start."""

    def __init__(self) -> None:
        self._tools: dict[Side, str] = dict.fromkeys(SIDES, EMPTY)
        self._seen_s: dict[Side, float] = {}

    def push(self, state: HandState) -> list[PendingEvent]:
        return [event for hand in state.hands for event in self._changes(hand, state.time_s)]

    def _changes(self, hand: Hand, time_s: float) -> Iterator[PendingEvent]:
        side = hand.side
        if hand.seen:
            if side not in self._seen_s:
                yield PendingEvent("hand_found", time_s, {"hand": side, "tool": hand.tool})
            self._seen_s[side] = time_s
        elif time_s - self._seen_s.get(side, time_s) > LOST_AFTER_S:
            details = {"hand": side, "tool": self._tools[side]}
            yield PendingEvent("hand_lost", self._seen_s.pop(side), details)
        if hand.tool and hand.tool != (before := self._tools[side]):
            self._tools[side] = hand.tool
            if before != EMPTY:
                yield PendingEvent("tool_put_down", time_s, {"hand": side, "tool": before})
            if hand.tool != EMPTY:
                yield PendingEvent("tool_picked_up", time_s, {"hand": side, "tool": hand.tool})
