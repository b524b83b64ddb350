"""The regular looks: one at the first frame of each equal slot of time."""

import math
from typing import Final

from toolsight.stream.hands.states import NetworkName
from toolsight.stream.settings.detection import Looks

CPU_LOOKS_PER_S: Final[dict[NetworkName, float]] = {"fast": 10, "general": 5}
"""Every frame that is due for the general network is due for the fast one too."""
STAMP_SLACK_S: Final = 0.004
"""Containers round their timestamps to a millisecond."""
SLOTS_KEPT: Final = 64
"""More than any codec reorders."""


def is_due(time_s: float, previous_s: float, looks: Looks, network: NetworkName) -> bool:
    if looks == "all" or not 0 <= previous_s < time_s:
        return True
    rate = looks or CPU_LOOKS_PER_S[network]
    return _slot(time_s, rate) > _slot(previous_s, rate)


class MayBeDue:
    """For a decoder, which asks in decoding order: False only once an earlier frame has the slot.

    That holds at any frame rate, steady or not.
    """

    def __init__(self, looks: float | None, start_s: float) -> None:
        self._rate, self._start_s = looks or CPU_LOOKS_PER_S["fast"], start_s
        self._earliest_s: dict[int, float] = {}

    def __call__(self, time_s: float) -> bool:
        slot = _slot(time_s, self._rate)
        if not self._start_s <= time_s <= self._earliest_s.get(slot, math.inf):
            return False
        self._earliest_s[slot] = time_s
        if len(self._earliest_s) > SLOTS_KEPT:
            del self._earliest_s[next(iter(self._earliest_s))]
        return True


def _slot(time_s: float, rate: float) -> int:
    return int((time_s + STAMP_SLACK_S) * rate)
