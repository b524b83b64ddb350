"""The settings of one recorded video's analysis."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing, Window, parse_delay
from toolsight.stream.settings.values import seconds, store
from toolsight.stream.settings.view import View


@dataclass(frozen=True)
class Span:
    """The part of a video to analyse. Frame numbers and times still count from its beginning.

    Args:
        start_s: In seconds from the first frame.
        end_s: Likewise; frames from then on are left out.
    """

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
    """All that decides what `analyze` writes for a video, apart from the model.

    Args:
        smoothing: The smoother, and how far it looks ahead.
        view: How the picture is read, and which part of it is used.
        span: The part of the video to analyse.
        video: Write annotated.mp4.
        keep_audio: Keep the sound in any video that is made from the results.
        health: Also check a frame a second for damaged regions. Faults of the whole picture are
            always watched for.
        detection: Which network looks, and how often.
    """

    smoothing: Smoothing = Smoothing()
    view: View = View()
    span: Span = Span()
    video: bool = True
    keep_audio: bool = False
    health: bool = False
    detection: Detection = Detection()

    def to_summary(self) -> dict[str, Any]:
        delay_s, end_s = self.smoothing.delay_s, self.span.end_s
        return {
            "smoother": self.smoothing.method,
            "delay": "all" if delay_s == OFFLINE else delay_s,
            "window": asdict(self.smoothing.window),
            **self.view.to_json(),
            "start": self.span.start_s,
            "end": None if end_s == math.inf else end_s,
            "video": self.video,
            "keep_audio": self.keep_audio,
            "health": self.health,
            "network": self.detection.network,
            "looks": self.detection.looks,
        }

    @classmethod
    def from_summary(cls, stored: Mapping[str, Any]) -> "Analysis":
        """Results of format 1 came from the fast network, which looked at every frame."""
        try:
            window = Window(**stored.get("window", {}))
            return cls(
                Smoothing(stored["smoother"], parse_delay(str(stored["delay"])), window),
                View.from_json(stored),
                Span(stored["start"], stored["end"] or math.inf),
                stored["video"],
                stored["keep_audio"],
                stored["health"],
                Detection(stored.get("network", "fast"), stored.get("looks", "all")),
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise SettingsError(f"the settings cannot be read: {error!r}") from None

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        """So that a dataclass that is read from JSON may have a field of this type."""
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(cls.from_summary)


def parse_time(text: str) -> float:
    """Seconds from `90`, `1:30` or `0:01:30.5`."""
    try:
        parts = [float(part) for part in text.split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or any(part.startswith("-") for part in text.split(":")):
        raise SettingsError(f"{text!r} is not a time: give seconds, m:ss or h:mm:ss")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))
