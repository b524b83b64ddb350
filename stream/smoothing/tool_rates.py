"""How often a hand changes from one tool to another."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from stream.arrays import Floats
from stream.hands.states import EMPTY

MEASURED_PER_S: Final = {
    EMPTY: {"needle_driver": 0.0282, "forceps": 0.0224, "scissors": 0.0164},
    "needle_driver": {EMPTY: 0.0234, "forceps": 0.0001, "scissors": 0.0025},
    "forceps": {EMPTY: 0.0662, "needle_driver": 0.0002, "scissors": 0.0002},
    "scissors": {EMPTY: 0.1090, "needle_driver": 0.0084, "forceps": 0.0005},
}
"""Changes per second of holding, in 99 suturing procedures, with one added to every count.

Both hands are pooled, so that left-handers are served alike.
"""
NEUTRAL_PER_S: Final = 0.05
"""For pairs that were never measured: the rate of leaving a tool, shared among all others."""


def change_rates(tools: Sequence[str]) -> Floats:
    """The [from, to] generator matrix of the Markov chain: each row sums to 0."""
    neutral = NEUTRAL_PER_S / max(1, len(tools) - 1)
    rates = np.array(
        [[MEASURED_PER_S.get(old, {}).get(new, neutral) for new in tools] for old in tools]
    )
    np.fill_diagonal(rates, 0.0)
    np.fill_diagonal(rates, -rates.sum(axis=1))
    return rates


def change_probabilities(rates: Floats, elapsed_s: float) -> Floats:
    """exp(rates * elapsed_s), from steps so short that none holds two changes."""
    steps = 64 * (1 + int(elapsed_s))
    return np.linalg.matrix_power(np.eye(len(rates)) + rates * (elapsed_s / steps), steps)
