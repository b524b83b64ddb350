"""What was analysed, and how: all about a results folder that is neither a record nor an edit."""

import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Final

from toolsight import __version__
from toolsight.stream.common.boxes import Box
from toolsight.stream.results.names import FORMAT_VERSION, OUTDATED_VIDEO, VIDEOS
from toolsight.stream.results.source import Source
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.view import Region
from toolsight.stream.text.times import utc_text
from toolsight.stream.tracking.records import Fault, Outage, Record

MAX_EVENTS: Final = 500
"""A live run writes them every second. The log holds them all."""


@dataclass(frozen=True)
class Event:
    """An outage or a picture fault. `end` is None if it lasted to the end of the run."""

    kind: str
    start: float
    end: float | None = None
    box: Box | None = None
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if v is not None or k == "end"}


@dataclass(frozen=True)
class Manifest:
    name: str
    """Of the video's file, or of the feed."""
    picture_wh: tuple[int, int]
    region: Region
    fps: float
    tools: tuple[str, ...]
    model: dict[str, str]
    settings: Analysis
    device: str = ""
    toolsight: str = __version__
    created: float = field(default_factory=time.time)
    """When the video was first analysed, in seconds since 1970."""
    source: Source | None = None
    video: str | None = None
    """The annotated video's file."""
    start_utc_s: float | None = None
    """For a live feed: when its time was 0, in seconds since 1970."""
    run: str | None = None
    camera: str | None = None
    dropped: int | None = None
    problems: tuple[str, ...] = ()
    """Why the results are incomplete."""
    notes: tuple[str, ...] = ()
    """What was guessed, chosen among several, or left out."""
    events: tuple[Event, ...] = ()
    frames: int = 0
    start_s: float = 0.0
    duration_s: float = 0.0
    """From the first frame to the end of the last."""
    finished: bool = False
    """False while a live run writes, and after it was killed."""
    exported: int = 0
    """The revision of the edits that the tables, the report and the video show."""
    checksums: dict[str, int | None] = field(default_factory=dict)
    """Of the tables as they were written, which tells when a person has changed one."""

    def __post_init__(self) -> None:
        if not self.fps > 0 or self.video not in (None, *VIDEOS):
            raise ValueError("the frame rate or the video's name is impossible")

    @property
    def complete(self) -> bool:
        return self.finished and not self.problems

    @property
    def is_of_0_1(self) -> bool:
        """Analysed by version 0.1, in whichever format it is now."""
        return self.toolsight.startswith("0.1.")

    @property
    def video_outdated(self) -> bool:
        return self.video == OUTDATED_VIDEO

    def utc(self, time_s: float) -> str:
        return utc_text((self.start_utc_s or 0) + time_s)

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            **vars(self),
            "settings": self.settings.to_summary(),
            "source": self.source and asdict(self.source),
            "events": [event.to_json() for event in self.events],
        }


class EventList:
    """Records to events."""

    def __init__(self) -> None:
        self._events: dict[object, Event] = {}
        self._outage: Outage | None = None
        self.events: tuple[Event, ...] = ()

    def note(self, record: Record) -> None:
        if isinstance(record, Fault):
            kind, start, end, box = record
            box = box and (round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1))
            event = Event(kind, round(start, 4), end and round(end, 4), box)
            self._list((kind, event.start, box), event)
        elif isinstance(record, Outage):
            if self._outage is None:
                self._outage = record
                self._list(record, Event("outage", round(record.time_s, 4), reason=record.reason))
        elif self._outage:
            if begun := self._events.get(self._outage):
                self._list(self._outage, replace(begun, end=round(record.time_s, 4)))
            self._outage = None

    def _list(self, key: object, event: Event) -> None:
        # While a camera has moved its masks hide nothing, so no such time may be forgotten.
        if key in self._events or len(self._events) < MAX_EVENTS or event.kind == "moved":
            self._events[key] = event
            self.events = tuple(self._events.values())
