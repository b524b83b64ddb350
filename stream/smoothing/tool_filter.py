"""Which tool a hand holds: a hidden Markov model with fixed-lag smoothing."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from operator import mul
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.smoothing.tool_chain import ToolChain

EVIDENCE_PER_S: Final = 32.0
"""The log-likelihood that a tool gains in a second at score 1.

It goes with the square of the score, since the detector's mistakes come with middling scores.
Much higher, and bursts of mistakes become segments; much lower, and short segments vanish.
"""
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
        chain = ToolChain(tools)
        self._changes = lru_cache(256)(chain.changes)
        self._tool_of_phase = chain.tool_of_phase
        self._tool_count = len(tools)
        self._identity = np.eye(len(chain.tool_of_phase))
        self._ones = np.ones(len(chain.tool_of_phase))
        self._beliefs: deque[list[float]] = deque()
        self._older_products: list[Floats] = []
        self._newer_steps: list[Floats] = []
        # The belief rides as a last row under the newer steps' product: NumPy's cost is per call.
        self._newer: Floats = np.vstack([self._identity, self._identity[: len(tools)].sum(axis=0)])
        self._log_total = 0.0
        self._reported: int | None = None

    def observe(self, elapsed_s: float, scores: Sequence[float] | None) -> None:
        step = self._changes(round(elapsed_s, 4))
        if scores:
            weight = EVIDENCE_PER_S * min(elapsed_s, LONGEST_LOOK_S)
            # Dividing by the belief's last total keeps it, and every product, from overflowing.
            log_total = self._log_total
            step = step * np.array(
                [exp(weight * scores[i] * scores[i] - log_total) for i in self._tool_of_phase]
            )
        self._newer_steps.append(step)
        self._newer = self._newer @ step
        belief = self._newer[-1].tolist()
        self._beliefs.append(belief)
        self._log_total = log(sum(belief))

    def decide(self) -> tuple[int, float]:
        """The tool's index and its probability."""
        if not self._older_products:
            self._turn_over()
        belief, older = self._beliefs.popleft(), self._older_products.pop()
        if self._beliefs:
            belief = list(map(mul, belief, (older @ (self._newer[:-1] @ self._ones)).tolist()))
        chances = belief[: self._tool_count]
        for phase in range(self._tool_count, len(belief)):
            chances[self._tool_of_phase[phase]] += belief[phase]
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
        self._newer[:-1] = self._identity
