"""Which smoother runs, and how far it looks ahead."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Final, Literal, get_args

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.values import seconds, store

Method = Literal["markov", "window", "none"]

OFFLINE: Final = math.inf
DEFAULT_SMOOTHER: Final[Method] = "markov"
DEFAULT_DELAY_S: Final = 2.0
DEFAULT_LIVE_DELAY_S: Final = 1.0
LONGEST_WINDOW: Final = 301


def _frames(given: Any, name: str) -> int:
    if given not in range(LONGEST_WINDOW + 1):
        raise SettingsError(
            f"the window's {name} must be 0 to {LONGEST_WINDOW} whole frames, not {given!r}"
        )
    return int(given)


@dataclass(frozen=True)
class Window:
    """The sizes and weights of the `window` method. Sizes are frames at 30 a second.

    Args:
        votes: How many frames vote on a missing or stray label. An odd number.
        neighbours: A label is stray if this many frames on each side all differ. 0 keeps all.
        limit: How far each way a vote may widen, and for how long a box is carried on.
        weights: Of the frames whose mean a box is, oldest first. An odd number of them.
    """

    votes: int = 5
    neighbours: int = 3
    limit: int = 30
    weights: tuple[float, ...] = (0.7, 1.0, 1.0, 1.0, 0.7)

    def __post_init__(self) -> None:
        for name in "votes", "neighbours", "limit":
            store(self, **{name: _frames(getattr(self, name), name)})
        if self.votes % 2 == 0 or max(self.votes // 2, self.neighbours) > self.limit:
            raise SettingsError(
                "the window's votes must be an odd number, and neither they nor its neighbours "
                f"may reach beyond its limit of {self.limit} frames each way"
            )
        try:
            given = self.weights.split(",") if isinstance(self.weights, str) else self.weights
            weights = tuple(map(float, given))
        except (TypeError, ValueError):
            weights = ()
        is_odd = len(weights) % 2 == 1 and len(weights) <= LONGEST_WINDOW
        if not (is_odd and all(0 <= w < math.inf for w in weights) and weights[len(weights) // 2]):
            raise SettingsError(
                "the window's weights are an odd number of numbers from 0 up, the middle one "
                f"above 0, such as 0.7,1,1,1,0.7; not {self.weights!r}"
            )
        store(self, weights=weights)


@dataclass(frozen=True)
class Smoothing:
    """How the detector's candidates become a timeline.

    Args:
        method: "markov", "window" or "none".
        delay_s: How far ahead the smoother may look: 0 is causal, `OFFLINE` sees the whole video.
        window: For the method of that name.
    """

    method: Method = DEFAULT_SMOOTHER
    delay_s: float = DEFAULT_DELAY_S
    window: Window = Window()

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise SettingsError(f"unknown smoother {self.method!r}: choose from {get_args(Method)}")
        store(self, delay_s=seconds(self.delay_s, "delay"))
        if not self.delay_s >= 0:
            raise SettingsError(f"the delay must be 0 or more seconds, not {self.delay_s}")


def parse_window(entries: Iterable[str], window: Window = Window()) -> Window:
    """`window`, changed by entries such as `votes=7` and `weights=1,2,1`."""
    changes: dict[str, Any] = {}
    for entry in entries:
        name, _, value = (part.strip().lower() for part in entry.partition("="))
        if name not in vars(window) or not value:
            raise SettingsError(f"{entry!r} is not NAME=VALUE for {', '.join(vars(window))}")
        changes[name] = int(value) if value.isdecimal() and name != "weights" else value
    return replace(window, **changes)


def parse_delay(text: str) -> float:
    if text.strip().lower() == "all":
        return OFFLINE
    try:
        return float(text)
    except ValueError:
        raise SettingsError(f"the delay is a number of seconds or 'all', not {text!r}") from None
