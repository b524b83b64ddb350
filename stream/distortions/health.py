"""Checks one frame a second of a feed for distortions, away from the hand detector's thread."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Final
from weakref import WeakValueDictionary

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.distortions.events import HealthEvent, Persistence
from toolsight.stream.distortions.kinds import Distortion
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device

CHECK_EVERY_S: Final = 1.0
FILE_ANSWER_AFTER_S: Final = 0.5
"""In a file, a check counts from this much video later, however long it took."""

_detectors: WeakValueDictionary[object, DistortionDetector] = WeakValueDictionary()
_loading = threading.Lock()


class FeedHealth:
    """One per feed; the feeds that name the same model share it. Offer from one thread.

    A live feed never waits for a check. A file does, so that its results are repeatable.

    Args:
        model: A model folder or an ONNX file. None is the bundled model.
        device: "auto" takes the GPU when one works, "cuda" insists on it, and "cpu" leaves it be.
        live: Never wait for a check.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = DEFAULT_DEVICE,
        *,
        live: bool = False,
    ) -> None:
        with _loading:
            shared = _detectors.get((model, device))
            self._detector = shared or DistortionDetector(model, device, "background")
            _detectors[model, device] = self._detector
        self.active: tuple[HealthEvent, ...] = ()
        """The events that last now. Any thread may read it."""
        self._live = live
        self._persistence = Persistence()
        self._worker = ThreadPoolExecutor(1, "feed-health")
        self._check: Future[list[Distortion]] | None = None
        self._checked_s = -float("inf")
        self._latest_s = 0.0

    def offer(self, time_s: float, get_pixels: Callable[[], Pixels]) -> list[HealthEvent]:
        """Call for every frame. Returns the events that began (`end` is None) or ended just now.

        Args:
            time_s: The frame's time.
            get_pixels: Gives its RGB pixels. Called for few frames, on the checking thread.
        """
        self._latest_s, since_s = time_s, time_s - self._checked_s
        changes = []
        if self._check and (self._check.done() if self._live else since_s >= FILE_ANSWER_AFTER_S):
            changes = self._collect()
        if self._check is None and since_s >= CHECK_EVERY_S:
            self._checked_s = time_s
            self._check = self._worker.submit(lambda: self._detector.detect(get_pixels()))
        return changes

    def interrupt(self) -> list[HealthEvent]:
        """The remaining changes. Every event that began has ended afterwards."""
        changes = self._collect() + self._persistence.flush(self._latest_s)
        self.active, self._checked_s = (), -float("inf")
        return changes

    def close(self) -> list[HealthEvent]:
        """As `interrupt`, for good."""
        self._worker.shutdown()
        return self.interrupt()

    def _collect(self) -> list[HealthEvent]:
        check, self._check = self._check, None
        changes = self._persistence.push(self._checked_s, check.result()) if check else []
        self.active = self._persistence.active
        return changes
