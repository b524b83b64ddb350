"""How often a hand changes from one tool to another: a Markov chain in continuous time."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.hands.states import EMPTY

BETWEEN_TOOLS: Final = {"after needle_driver": "needle_driver", "after scissors": "scissors"}
"""Phases in which the hand is empty for a moment, and the tool that it has just put down.

They let a half-second gap between two tools survive, but not one in the middle of a tool's use.
"""
MEASURED_PER_S: Final[dict[str, dict[str, float]]] = {
    "after needle_driver": {"forceps": 0.0028, "needle_driver": 0.2, "scissors": 0.69},
    "after scissors": {"needle_driver": 0.95, "scissors": 0.031},
    "empty": {"forceps": 0.023, "needle_driver": 0.015, "scissors": 0.001},
    "forceps": {"empty": 0.066, "needle_driver": 0.00018, "scissors": 0.00018},
    "needle_driver": {
        "after needle_driver": 0.018,
        "empty": 0.0051,
        "forceps": 5.7e-05,
        "scissors": 0.0025,
    },
    "scissors": {
        "after scissors": 0.084,
        "empty": 0.025,
        "forceps": 0.00052,
        "needle_driver": 0.0084,
    },
}
"""Changes per second in 99 suturing procedures; benchmarks/smoothing/rates.py measures them.

Both hands are pooled, so that left-handers are served alike.
"""
NEUTRAL_PER_S: Final = 0.05
"""For a tool that was never measured: the rate of leaving it, shared among all others."""


class ToolChain:
    """Its phases are the model's tools, in order, and then those of `BETWEEN_TOOLS` that apply."""

    def __init__(self, tools: Sequence[str]) -> None:
        between = [phase for phase, tool in BETWEEN_TOOLS.items() if {tool, EMPTY} <= set(tools)]
        phases = [*tools, *between]
        self.tool_of_phase = [*range(len(tools)), *(tools.index(EMPTY) for _ in between)]
        self._rates = np.array([[_rate(old, new, len(tools)) for new in phases] for old in phases])
        np.fill_diagonal(self._rates, 0.0)
        np.fill_diagonal(self._rates, -self._rates.sum(axis=1))

    def changes(self, elapsed_s: float) -> Floats:
        """[from, to] probabilities: exp(rates * elapsed_s), from many short steps."""
        steps = 64 * (1 + int(elapsed_s))
        step = np.eye(len(self._rates)) + self._rates * (elapsed_s / steps)
        return np.linalg.matrix_power(step, steps)


def _rate(old: str, new: str, tool_count: int) -> float:
    if new in BETWEEN_TOOLS or (old in MEASURED_PER_S and new in MEASURED_PER_S):
        return MEASURED_PER_S.get(old, {}).get(new, 0.0)
    if old in BETWEEN_TOOLS:
        return sum(MEASURED_PER_S[old].values()) / tool_count
    return NEUTRAL_PER_S / max(1, tool_count - 1)
