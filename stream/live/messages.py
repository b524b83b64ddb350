"""What a live session tells: states, events and how each feed is doing."""

import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final, Literal, NamedTuple

from toolsight.stream.hands.states import HandState, Observation, hand_json
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry, Size

EVENT_FORMAT_VERSION: Final = 1

Condition = Literal["connecting", "up", "frozen", "black", "down", "ended"]
EventKind = Literal[
    "tool_picked_up",
    "tool_put_down",
    "hand_found",
    "hand_lost",
    "feed_up",
    "feed_down",
    "feed_ended",
    "feed_frozen",
    "feed_black",
    "feed_recovered",
    "picture_fault",
    "picture_fault_ended",
]
PendingEvent = tuple[EventKind, float | None, Mapping[str, Any]]
"""An event's kind, time and details, before the session numbers it."""


class Update(NamedTuple):
    """One frame of one feed, at one delay."""

    feed: str
    state: HandState
    delay_s: float
    utc_s: float
    """When the frame was taken, in seconds since 1970 by this machine's clock."""
    latency_ms: float
    """From the decoded frame to this state."""
    connection: int
    """Rises with each gap in the feed's timeline."""
    geometry: Geometry
    observation: Observation
    frame: Frame | None
    """Only for subscriptions that ask for pixels."""
    alerts: tuple[str, ...]
    """What is wrong with the picture, in words to draw on it."""

    def to_json(self) -> dict[str, Any]:
        return {
            "feed": self.feed,
            "frame": self.state.frame,
            "time": round(self.state.time_s, 4),
            "utc": utc_text(self.utc_s),
            "delay_s": self.delay_s,
            "latency_ms": round(self.latency_ms, 2),
            "hands": [hand_json(hand) | {"source": hand.source} for hand in self.state.hands],
        }


class Event(NamedTuple):
    run: str
    sequence: int
    """Counts all events of the run from 1, so that a receiver can tell a loss or a repeat."""
    feed: str
    kind: EventKind
    time_s: float | None
    """None before the feed's first frame."""
    utc_s: float
    details: Mapping[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {
            "event": self.kind,
            "feed": self.feed,
            "time": self.time_s and round(self.time_s, 4),
            "utc": utc_text(self.utc_s),
            **self.details,
            "run": self.run,
            "sequence": self.sequence,
            "format_version": EVENT_FORMAT_VERSION,
        }


class FeedStatus(NamedTuple):
    name: str
    source: str
    """Without login or path."""
    condition: Condition
    reason: str
    """Why the feed is down."""
    picture_wh: Size | None
    fps: float
    """Frames analysed in a second, lately."""
    frames: int
    dropped: int
    outages: int
    latency_ms: float | None
    """The median of the last causal states."""
    latency_p99_ms: float | None
    state: HandState | None
    """The latest look-ahead state; None while the feed is down."""
    alerts: tuple[str, ...]


class SinkStatus(NamedTuple):
    name: str
    problem: str
    """Blank while it works."""
    dropped: int


def utc_text(utc_s: float) -> str:
    """ISO 8601, to the millisecond."""
    seconds, milliseconds = divmod(round(utc_s * 1000), 1000)
    return f"{_second_text(seconds)}.{milliseconds:03d}Z"


def utc_in_name(utc_s: float) -> str:
    return utc_text(utc_s).replace("-", "").replace(":", "")


@lru_cache(maxsize=64)
def _second_text(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
