"""Which smoother runs, and how far it looks ahead."""

import math
from dataclasses import dataclass
from typing import Final, Literal, get_args

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.values import seconds, store

Method = Literal["markov", "window", "none"]

OFFLINE: Final = math.inf
DEFAULT_SMOOTHER: Final[Method] = "markov"
DEFAULT_DELAY_S: Final = 2.0
DEFAULT_LIVE_DELAY_S: Final = 1.0


@dataclass(frozen=True)
class Smoothing:
    method: Method = DEFAULT_SMOOTHER
    delay_s: float = DEFAULT_DELAY_S
    """How far ahead the smoother may look: 0 is causal, `OFFLINE` sees the whole video."""

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise SettingsError(f"unknown smoother {self.method!r}: choose from {get_args(Method)}")
        store(self, delay_s=seconds(self.delay_s, "delay"))
        if not self.delay_s >= 0:
            raise SettingsError(f"the delay must be 0 or more seconds, not {self.delay_s}")


def parse_delay(text: str) -> float:
    if text.strip().lower() == "all":
        return OFFLINE
    try:
        return float(text)
    except ValueError:
        raise SettingsError(f"the delay is a number of seconds or 'all', not {text!r}") from None
