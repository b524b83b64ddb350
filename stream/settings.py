"""Settings and their defaults, for the command line, the web app and the Python API alike.

Nothing heavy is imported here, so that `--help` can show the defaults at once.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, Literal, get_args

from toolsight.stream.errors import SettingsError

Device = Literal["auto", "cuda", "cpu"]
Method = Literal["markov", "window", "none"]
Region = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright, square-pixel picture."""

OFFLINE: Final = math.inf
DEFAULT_DEVICE: Final[Device] = "auto"
DEFAULT_SMOOTHER: Final[Method] = "markov"
DEFAULT_DELAY_S: Final = 2.0
DEFAULT_LIVE_DELAY_S: Final = 1.0
MIN_CONFIDENCE: Final = 0.25
"""An unsmoothed prediction below this is not reported as a hand."""


def _store(frozen: object, **fields: object) -> None:
    """Callers bring lists, generators and NumPy numbers; settings are hashed, reread and saved."""
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)


def _region(given: Any) -> Region:
    """Grown to whole pixels, so that a hand's box may serve as one."""
    with suppress(TypeError, ValueError, OverflowError):
        x1, y1, x2, y2 = given
        if 0 <= x1 < x2 and 0 <= y1 < y2:
            return math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)
    raise SettingsError(
        f"{given} is not a region: give x1,y1,x2,y2 with 0 <= x1 < x2 and 0 <= y1 < y2"
    )


def _seconds(given: Any, name: str) -> float:
    try:
        return float(given)
    except (TypeError, ValueError):
        raise SettingsError(f"the {name} must be a number of seconds, not {given!r}") from None


@dataclass(frozen=True)
class View:
    """Which part of a camera's picture is used, for detection and for every output."""

    mirror: bool = False
    """For a camera that flips its picture without saying so. Set wrongly, it swaps the hands."""
    crop: Region | None = None
    """Only this region is kept. Reported boxes stay in pixels of the whole picture."""
    masks: tuple[Region, ...] = ()
    """Regions that are painted over, such as a face or a monitor."""

    def __post_init__(self) -> None:
        _store(self, mirror=bool(self.mirror), masks=tuple(map(_region, self.masks)))
        _store(self, crop=None if self.crop is None else _region(self.crop))


@dataclass(frozen=True)
class Smoothing:
    method: Method = DEFAULT_SMOOTHER
    delay_s: float = DEFAULT_DELAY_S
    """How far ahead the smoother may look: 0 is causal, `OFFLINE` sees the whole video."""

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise SettingsError(f"unknown smoother {self.method!r}: choose from {get_args(Method)}")
        _store(self, delay_s=_seconds(self.delay_s, "delay"))
        if not self.delay_s >= 0:
            raise SettingsError(f"the delay must be 0 or more seconds, not {self.delay_s}")


@dataclass(frozen=True)
class Span:
    """The part of a video to analyse. Frame numbers and times still count from its beginning."""

    start_s: float = 0.0
    end_s: float = math.inf

    def __post_init__(self) -> None:
        _store(self, start_s=_seconds(self.start_s, "start"), end_s=_seconds(self.end_s, "end"))
        if not 0 <= self.start_s < self.end_s:
            raise SettingsError(
                f"the start ({self.start_s} s) must lie between 0 and the end ({self.end_s} s)"
            )


@dataclass(frozen=True)
class Analysis:
    """All that decides what `analyze` writes for a video, apart from the model."""

    smoothing: Smoothing = Smoothing()
    view: View = View()
    span: Span = Span()
    video: bool = True
    """Write annotated.mp4."""
    keep_audio: bool = False
    health: bool = False
    """Check about one frame a second for distortions."""

    def __post_init__(self) -> None:
        if self.keep_audio and not self.video:
            raise SettingsError("--keep-audio needs the video that --no-video leaves out")

    def to_summary(self) -> dict[str, Any]:
        delay_s, end_s = self.smoothing.delay_s, self.span.end_s
        return {
            "smoother": self.smoothing.method,
            "delay": "all" if delay_s == OFFLINE else delay_s,
            "mirror": self.view.mirror,
            "crop": self.view.crop and list(self.view.crop),
            "masks": [list(mask) for mask in self.view.masks],
            "start": self.span.start_s,
            "end": None if end_s == math.inf else end_s,
            "video": self.video,
            "keep_audio": self.keep_audio,
            "health": self.health,
        }

    @classmethod
    def from_summary(cls, stored: Mapping[str, Any]) -> "Analysis":
        return cls(
            Smoothing(stored["smoother"], parse_delay(str(stored["delay"]))),
            View(stored["mirror"], stored["crop"], stored["masks"]),
            Span(stored["start"], stored["end"] or math.inf),
            stored["video"],
            stored["keep_audio"],
            stored["health"],
        )


def parse_delay(text: str) -> float:
    if text.strip().lower() == "all":
        return OFFLINE
    try:
        return float(text)
    except ValueError:
        raise SettingsError(f"the delay is a number of seconds or 'all', not {text!r}") from None


def parse_region(text: str) -> Region:
    try:
        x1, y1, x2, y2 = (int(number) for number in text.split(","))
    except ValueError:
        raise SettingsError(f"{text!r} is not a region: give x1,y1,x2,y2 in whole pixels") from None
    return x1, y1, x2, y2


def parse_time(text: str) -> float:
    """Seconds from `90`, `1:30` or `0:01:30.5`."""
    try:
        parts = [float(part) for part in text.split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or any(part.startswith("-") for part in text.split(":")):
        raise SettingsError(f"{text!r} is not a time: give seconds, m:ss or h:mm:ss")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))
