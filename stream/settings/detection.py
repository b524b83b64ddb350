"""Where and how the detector runs."""

import math
from dataclasses import dataclass
from typing import Any, Final, Literal, get_args

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.values import store

Device = Literal["auto", "cuda", "cpu"]
NetworkChoice = Literal["auto", "fast", "general"]
Looks = float | Literal["all"] | None

DEFAULT_DEVICE: Final[Device] = "auto"
DEFAULT_NETWORK: Final[NetworkChoice] = "auto"
MIN_CONFIDENCE: Final = 0.25
"""An unsmoothed prediction below this is not reported as a hand."""
FEWEST_LOOKS: Final = 1.0
"""The smoother gives up a hand that it has not seen for a second."""


@dataclass(frozen=True)
class Detection:
    """Which network looks at a video, and how often.

    Args:
        network: "fast", "general", or "auto" for the fast one where it fits and the general one
            elsewhere. "auto" yields to a detector that was made for one network.
        looks: Detector runs per second of video, or "all" for every frame. None is every frame on
            a GPU. On a CPU it is 10 a second, and more around fast motion and tool changes, or 5
            with the general network.
    """

    network: NetworkChoice = DEFAULT_NETWORK
    looks: Looks = None

    def __post_init__(self) -> None:
        check_network(self.network)
        store(self, looks=parse_looks(self.looks))


def check_network(network: str) -> None:
    if network not in get_args(NetworkChoice):
        raise SettingsError(f"unknown network {network!r}: choose auto, fast or general")


def parse_looks(given: Any) -> Looks:
    """From a number, or from text such as `5` or `all`."""
    if given is None:
        return None
    if str(given).strip().lower() == "all":
        return "all"
    try:
        looks = float(given)
    except (TypeError, ValueError):
        looks = math.nan
    if not FEWEST_LOOKS <= looks < math.inf:
        raise SettingsError(f"looks must be 'all' or at least 1 a second, not {given!r}")
    return looks
