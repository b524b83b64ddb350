"""Which tool a hand holds: a hidden Markov model with fixed-lag smoothing."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Final

import numpy as np

from stream.arrays import Floats
from stream.smoothing.tool_rates import change_probabilities, change_rates

SCORE_FLOOR: Final = 0.15
"""Added to every score. At 0 one frame could rule a tool out; when large, nothing counts."""
LOOKS_PER_S: Final = 15.0
"""Errors come in bursts, so a second of video is worth only this many independent looks."""
LONGEST_LOOK_S: Final = 0.2
"""The first frame after a stall does not speak for the whole stall."""
SWITCH_ODDS: Final = 2.0
"""The reported tool gives way only to one that is this many times as likely."""


class ToolFilter:
    """The probability of each tool in the oldest undecided frame, given all frames so far.

    That needs the product of one matrix per later frame. The products are kept as a queue made
    of two stacks, so a frame costs the same at any delay.
    """

    def __init__(self, tools: Sequence[str]) -> None:
        self._changes = lru_cache(256)(partial(change_probabilities, change_rates(tools)))
        self._ones = np.ones(len(tools))
        self._identity = np.eye(len(tools))
        self._belief: Floats = self._ones / len(tools)
        self._filtered: deque[Floats] = deque()
        self._newer_steps: list[Floats] = []
        self._newer_product: Floats = self._identity
        self._older_products: list[Floats] = []
        self._reported: int | None = None

    def observe(self, elapsed_s: float, scores: Sequence[float] | None) -> None:
        step = self._changes(round(elapsed_s, 3))
        if scores:
            looks = LOOKS_PER_S * min(elapsed_s, LONGEST_LOOK_S)
            likelihood = [(score + SCORE_FLOOR) ** looks for score in scores]
            # Scaled so that the belief keeps summing to 1, which also bounds every product.
            step = step * likelihood
            step /= sum((self._belief @ step).tolist())
        self._belief = self._belief @ step
        self._filtered.append(self._belief)
        self._newer_steps.append(step)
        self._newer_product = self._newer_product @ step

    def decide(self) -> tuple[int, float]:
        """The tool's index and its probability."""
        if not self._older_products:
            self._turn_over()
        future = self._older_products.pop() @ (self._newer_product @ self._ones)
        chances: list[float] = (self._filtered.popleft() * future).tolist()
        best = max(chances)
        if self._reported is None or best > SWITCH_ODDS * chances[self._reported]:
            self._reported = chances.index(best)
        return self._reported, chances[self._reported] / sum(chances)

    def forget_reported(self) -> None:
        """After a stretch of unknown there is no tool to keep."""
        self._reported = None

    def _turn_over(self) -> None:
        self._older_products = [self._identity]
        for step in self._newer_steps[:0:-1]:
            self._older_products.append(step @ self._older_products[-1])
        self._newer_steps.clear()
        self._newer_product = self._identity
