"""Times when a masked camera points elsewhere too briefly for the watcher to call it moved."""

from collections.abc import Callable

from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.tracking.records import Fault


class ShortKnocks:
    """Logs each as `moved`, so that footage that is cut from the file later hides it too."""

    def __init__(self, log: Callable[[Fault], object]) -> None:
        self._log = log
        self._in_place_s = self.latest_s = 0.0
        self._unreported = False

    def follow(self, time_s: float, watcher: PictureWatcher) -> None:
        """After the watcher has seen the frame of this time."""
        self.latest_s = time_s
        if watcher.displaced:
            self._unreported = all(event.kind != "moved" for event in watcher.active)
        else:
            self.end(time_s)
            self._in_place_s = time_s

    def end(self, time_s: float) -> None:
        if self._unreported:
            self._log(Fault("moved", self._in_place_s, time_s, None))
        self._unreported = False
