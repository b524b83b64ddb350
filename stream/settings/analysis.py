"""The settings of one recorded video's analysis."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing, parse_delay
from toolsight.stream.settings.values import seconds, store
from toolsight.stream.settings.view import View


@dataclass(frozen=True)
class Span:
    """The part of a video to analyse. Frame numbers and times still count from its beginning."""

    start_s: float = 0.0
    end_s: float = math.inf

    def __post_init__(self) -> None:
        store(self, start_s=seconds(self.start_s, "start"), end_s=seconds(self.end_s, "end"))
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


def parse_time(text: str) -> float:
    """Seconds from `90`, `1:30` or `0:01:30.5`."""
    try:
        parts = [float(part) for part in text.split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or any(part.startswith("-") for part in text.split(":")):
        raise SettingsError(f"{text!r} is not a time: give seconds, m:ss or h:mm:ss")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))
