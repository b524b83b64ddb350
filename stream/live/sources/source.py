"""What cameras and replayed files share: one timeline across all their connections."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box
from toolsight.stream.live.camera_memory import camera_key
from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.settings.view import Area, View, in_fractions
from toolsight.stream.video.clock import FALLBACK_FPS
from toolsight.stream.video.drawn_on import view_for_camera
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

PEERS_WAIT_S: Final = 5.0


class Interruption(NamedTuple):
    after_frame: int
    """Frames up to this one may still be on their way through the pipeline."""
    reason: str
    final: bool = False


class LiveSource(ABC):
    """`frames` runs on the feed's own thread. Any thread may read the attributes."""

    is_fixed = False
    """Whether it should point at the same place after a restart."""

    def __init__(self, settings: FeedSettings, out: Path | None = None) -> None:
        """`out` also keeps what is known of the camera, for a machine without a state folder."""
        self.settings, self.out, self.timeout_s = settings, out, settings.timeout_s
        self.fps = float(FALLBACK_FPS)
        self.skipped = 0
        """Frames left undecoded, to catch up."""
        self.interruption: Interruption | None = None
        """The latest, which may be over."""
        self.problems: list[str] = []
        self.heard_at = math.inf
        """When a camera last sent anything, on the monotonic clock."""
        self.geometry: Geometry | None = None
        self.notes: list[str] = []
        """What was guessed, chosen among several, or left out."""
        self.peers: Sequence[LiveSource] = ()
        """All sources of the session, since one mask may be given for them all."""
        self._waits_until: float | None = None
        self._placed_from: tuple[object, ...] = ()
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

    def time_of(self, utc_s: float) -> float | None:
        """None before the first frame."""
        return None if self._index < 0 else utc_s - self.utc_s(0.0)

    def set_view(self, view: View) -> None:
        if self.geometry:
            replace(self.geometry, view=view)  # Refuses a region that misses the picture.
        self.settings = replace(self.settings, view=view)

    def _place_view(self, whole: Geometry) -> Geometry:
        """`whole` under the feed's view. A new view begins a new timeline."""
        view, size = self.settings.view, whole.picture_wh
        others = {
            (mask, peer.geometry.picture_wh)
            for mask, peer in self._shared_masks()
            if peer.geometry and peer.geometry.picture_wh != size
        }
        given = whole, view, others
        if self.geometry is None or given != self._placed_from:
            view = view_for_camera(view, size, camera_key(self.settings.origin), self.out)
            # Nothing says which camera a shared mask was drawn on: it hides what it would on each.
            view = view.with_masks(
                (x1 / width, y1 / height, min(x2 / width, 1), min(y2 / height, 1))
                for (x1, y1, x2, y2), (width, height) in sorted(others)
                if x1 < width and y1 < height
            )
            placed = replace(whole, view=view)
            if self.geometry and self.geometry.view != view and self._index >= 0:
                self._interrupt("the view was changed")
            self.geometry, self._placed_from = placed, given
        return self.geometry

    def _shared_masks(self) -> list[tuple[Box, "LiveSource"]]:
        """Those in plain pixels, with each other source that has them too."""
        return [
            (mask, peer)
            for mask in self.settings.view.masks
            if not isinstance(mask, Area) and not in_fractions(mask)
            for peer in self.peers
            if peer is not self and mask in peer.settings.view.masks
        ]

    def _awaits_peers(self) -> bool:
        """At the start, until the cameras that share a mask have shown their size or failed."""
        self._waits_until = self._waits_until or time.monotonic() + PEERS_WAIT_S
        return time.monotonic() < self._waits_until and not all(
            peer.geometry or peer.interruption for _, peer in self._shared_masks()
        )

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
            logging.getLogger("toolsight").warning("%s: %s", self.settings.name, note)

    def _interrupt(self, reason: str, final: bool = False) -> None:
        self.interruption = Interruption(self._index, reason, final)
        self._connection += 1
