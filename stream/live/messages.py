"""What a live session tells: states, events and how each feed is doing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple

from toolsight.stream.distortions.kinds import title_of
from toolsight.stream.hands.states import HandState, hand_json
from toolsight.stream.text.times import utc_text
from toolsight.stream.tracking.records import Fault, FrameRecord, Outage
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry, Size

if TYPE_CHECKING:
    from toolsight.stream.hands.detector import HandDetector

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
    "network_changed",
    "model_misfit",
    "model_fits",
    "case_started",
    "case_named",
    "case_ended",
    "case_saved",
]


class PendingEvent(NamedTuple):
    """An event before the session numbers it."""

    kind: EventKind | None
    """None for a record that is stored but is no news."""
    time_s: float | None
    details: Mapping[str, Any] = {}
    record: Outage | Fault | None = None


@dataclass(frozen=True)
class LiveCase:
    id: str
    """Also the name of its results folder."""
    start_utc_s: float
    end_utc_s: float | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    """Its name, person, task and whatever else was given."""
    marked: bool = False
    """Started by a person or a command, so that no idle gap ends it."""
    folder: Path | None = None
    """Once its report and its clip are ready."""
    runs: tuple[str, ...] = ()
    active_until_utc_s: float = 0.0
    """For the next run: the last work in a found case, or the last moment of a marked one."""

    @property
    def name(self) -> str:
        return self.details.get("name", "")

    def covers(self, utc_s: float) -> bool:
        return self.start_utc_s <= utc_s <= (self.end_utc_s or utc_s)

    def to_json(self) -> dict[str, Any]:
        """Without the other details, which name people."""
        return {
            "case": self.id,
            "name": self.name,
            "marked": self.marked,
            "start_utc": utc_text(self.start_utc_s),
            "end_utc": self.end_utc_s and utc_text(self.end_utc_s),
        }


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
    observation: FrameRecord
    """What the detector saw, or `NotLooked`."""
    frame: Frame | None
    """Only for subscriptions that ask for pixels. It renders only what may be shown."""
    faults: tuple[str, ...]
    """The kinds of picture fault that last."""
    detector: "HandDetector"

    @property
    def alerts(self) -> tuple[str, ...]:
        """The faults in words to draw on the picture."""
        return _alerts(self.faults)

    def to_json(self) -> dict[str, Any]:
        return {
            "feed": self.feed,
            "frame": self.state.frame,
            "time": round(self.state.time_s, 4),
            "utc": utc_text(self.utc_s),
            "delay_s": self.delay_s,
            "latency_ms": round(self.latency_ms, 2),
            "hands": [hand_json(hand) | {"source": hand.source} for hand in self.state.hands],
        } | ({"faults": self.faults} if self.faults else {})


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
            "time": None if self.time_s is None else round(self.time_s, 4) + 0.0,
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
    """The latest look-ahead state. None unless a real picture has come in the last 3 s."""
    faults: tuple[str, ...] = ()
    """The kinds of picture fault that last."""
    network: str = ""
    """`fast` or `general`, once a frame has come."""
    fits: bool | None = None
    """Whether the fast network fits this camera, once there were hands to judge by."""
    withheld: bool = False
    """The camera has masks and may have moved, so its picture is black in every output."""
    case: LiveCase | None = None
    last_case: LiveCase | None = None

    @property
    def alerts(self) -> tuple[str, ...]:
        return _alerts(self.faults)


class SinkStatus(NamedTuple):
    name: str
    problem: str
    """Blank while it works."""
    dropped: int


def _alerts(faults: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"Picture fault: {title_of(kind)}" for kind in faults)
