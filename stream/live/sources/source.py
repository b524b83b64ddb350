"""What cameras and replayed files share: one timeline across all their connections."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import NamedTuple

from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.video.clock import FALLBACK_FPS
from toolsight.stream.video.frame import Frame


class Outage(NamedTuple):
    after_frame: int
    """Frames up to this one may still be on their way through the pipeline."""
    reason: str
    final: bool = False


class LiveSource(ABC):
    """`frames` runs on the feed's own thread. Any thread may read the attributes."""

    def __init__(self, settings: FeedSettings) -> None:
        self.settings = settings
        self.fps = float(FALLBACK_FPS)
        self.skipped = 0
        """Frames left undecoded, to catch up."""
        self.outage: Outage | None = None
        """The latest, which may be over."""
        self.problems: list[str] = []
        self._zero: float | None = None
        self._index, self._connection, self._time_s = -1, 0, -1.0

    @abstractmethod
    def frames(self, stop: threading.Event) -> Generator[Frame]: ...

    def now_s(self) -> float:
        """The present, on the feed's timeline. The first call is its time 0."""
        if self._zero is None:
            self._zero = time.monotonic()
            return 0.0
        return time.monotonic() - self._zero

    def utc_s(self, time_s: float | None) -> float:
        return time.time() - (0 if time_s is None else self.now_s() - time_s)

    def _interrupt(self, reason: str, final: bool = False) -> None:
        self.outage = Outage(self._index, reason, final)
        self._connection += 1
