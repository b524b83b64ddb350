"""Watches one file, camera or webcam for picture faults."""

import math
import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.distortions.position_file import load_position, save_position
from toolsight.stream.distortions.sample import shown_part, take_sample
from toolsight.stream.distortions.whole_picture import WholePicture
from toolsight.stream.hands.look_times import STAMP_SLACK_S
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.video.frame import Frame

if TYPE_CHECKING:
    from toolsight.stream.distortions.health import FeedHealth

CHECK_EVERY_S: Final = 0.5
SAVE_EVERY_S: Final = 60.0


class PictureWatcher:
    """Push from one thread. Any thread may read `active` and `displaced`, or call `confirm`.

    Each method returns the events that began (their `end` is None) or ended with it.

    Args:
        health: Also run the network that finds damaged regions, on a frame a second.
        device: Where that network runs.
        live: Never wait for that network.
        remember: A file in which the camera's position survives a restart.
    """

    def __init__(
        self,
        health: bool = False,
        device: Device = DEFAULT_DEVICE,
        *,
        live: bool = False,
        remember: Path | None = None,
    ) -> None:
        self.active: tuple[HealthEvent, ...] = ()
        self.displaced = False
        """Whether a fixed camera may point elsewhere, and its masks miss what they should hide."""
        self._health: FeedHealth | None = None
        if health:
            from toolsight.stream.distortions import health as regions

            self._health = regions.FeedHealth(device=device, live=live)
        self._remember, self._confirmed = remember, threading.Event()
        self._picture: WholePicture | None = None
        self._events: dict[PictureFault, HealthEvent] = {}
        self._layout: object = None
        self._view: object = None
        self._shown: Pixels = np.zeros((0, 0), np.uint8)
        self._box: Box = (0, 0, 0, 0)
        self._crop: tuple[float, ...] = ()
        self._checked_s = self._saved_s = -math.inf
        self._latest_s = 0.0

    @property
    def unchanged_s(self) -> float:
        """For how long the checks have found the same picture. Any thread may ask."""
        return picture.stillness.lasted_s if (picture := self._picture) else 0.0

    @property
    def knows_position(self) -> bool:
        """False for the first seconds, and for a camera that keeps moving: a knock goes unseen."""
        return bool((picture := self._picture) and picture.position.reference is not None)

    def due(self, time_s: float) -> bool:
        """Whether the whole picture would be checked at `time_s`."""
        if self._confirmed.is_set() or self._checked_s == -math.inf:
            return True
        # On a fixed grid, so that the answer does not depend on which frames were decoded.
        now, last = ((t + STAMP_SLACK_S) // CHECK_EVERY_S for t in (time_s, self._checked_s))
        return now != last

    def push(self, frame: Frame) -> list[HealthEvent]:
        """The faults that began or ended. Takes every `frame`, and reads the pixels of few."""
        self._latest_s = frame.time_s
        if not frame.decoded:
            return []
        changes = []
        if self.due(frame.time_s):
            changes = self._check(frame)
        elif self._picture and frame.geometry.masks and not self.displaced:
            # Half a second of a face would be half a second too much.
            self._picture.glance(take_sample(frame, self._shown))
            self.displaced = self._picture.displaced
        if self._health:
            changes += self._in_picture(self._health.offer(frame.time_s, frame.unblurred().to_rgb))
        return self._publish(changes) if changes or self._health else changes

    def confirm(self) -> None:
        """A person vouches for the next picture: its position and its look become the normal."""
        self._confirmed.set()

    def interrupt(self) -> list[HealthEvent]:
        """For an outage. Ends every fault but `moved`; the next frame is checked."""
        self._checked_s = -math.inf
        if self._picture:
            self._picture.interrupt()
        changes = self._end([kind for kind in self._events if kind != "moved"])
        return self._publish(
            changes + self._in_picture(self._health.interrupt() if self._health else [])
        )

    def close(self) -> list[HealthEvent]:
        """Every event that began has ended afterwards."""
        changes = self._end(list(self._events))
        return self._publish(
            changes + self._in_picture(self._health.close() if self._health else [])
        )

    def _check(self, frame: Frame) -> list[HealthEvent]:
        self._checked_s = frame.time_s
        layout = frame.geometry, frame.image.width, frame.image.height
        if layout != self._layout:
            self._layout = layout
            self._adopt(frame)
        if not self._shown.any():
            return []
        if self._picture is None:
            path = self._remember
            stored = load_position(path, self._shown, self._crop) if path else None
            self._picture = WholePicture(stored, bool(frame.geometry.masks))
        changes, picture = [], self._picture
        if self._confirmed.is_set():
            self._confirmed.clear()
            picture.confirm(frame.time_s)
            changes, self._saved_s = self._end(list(self._events)), -math.inf
            self._save()
        picture.push(frame.time_s, take_sample(frame, self._shown))
        self.displaced = picture.displaced
        for kind in [kind for kind in self._events if kind not in picture.faults]:
            end_s = picture.ended_s.get(kind, frame.time_s)
            changes.append(replace(self._events.pop(kind), end=end_s))
        for kind, start_s in picture.faults.items():
            if kind not in self._events:
                self._events[kind] = HealthEvent(kind, start_s, None, self._box)
                changes.append(self._events[kind])
        has_place = picture.position.reference is not None and picture.proven and not self.displaced
        if has_place and abs(frame.time_s - self._saved_s) >= SAVE_EVERY_S:
            self._saved_s = frame.time_s
            self._save()
        return changes

    def _adopt(self, frame: Frame) -> None:
        """Another size of the same picture changes nothing. Other masks start afresh."""
        shown, self._box = shown_part(frame), frame.geometry.region
        crop = tuple(np.divide(self._box, frame.geometry.picture_wh * 2).tolist())
        if not shown.any():  # The shape has changed under a mask, and nothing is shown.
            self._shown = shown
            return
        if frame.geometry.view != self._view:
            self._picture, self._saved_s = None, -math.inf
        self._view, self._shown, self._crop = frame.geometry.view, shown, crop

    def _save(self) -> None:
        if self._remember and self._picture:
            save_position(self._remember, self._picture.position.reference, self._shown, self._crop)

    def _end(self, kinds: list[PictureFault]) -> list[HealthEvent]:
        return [replace(self._events.pop(kind), end=self._latest_s) for kind in kinds]

    def _in_picture(self, events: Iterable[HealthEvent]) -> list[HealthEvent]:
        """The network saw only the crop."""
        x, y = self._box[:2]
        return [
            replace(e, box=(e.box[0] + x, e.box[1] + y, e.box[2] + x, e.box[3] + y)) for e in events
        ]

    def _publish(self, changes: list[HealthEvent]) -> list[HealthEvent]:
        regions = self._in_picture(self._health.active if self._health else ())
        self.active = (*self._events.values(), *regions)
        return changes
