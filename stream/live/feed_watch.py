"""What is wrong with one feed's picture or model, as events."""

import logging
from collections.abc import Callable, Iterable
from typing import Final

from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.live.camera_memory import position_file
from toolsight.stream.live.messages import Condition, EventKind, PendingEvent
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.settings.detection import Device
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.records import Fault
from toolsight.stream.video.frame import Frame

MISFIT: Final = "misfit"
LEARNS_POSITION_S: Final = 12.0
"""Longer than it takes to learn that of a camera that sways."""
NO_PICTURE: Final[dict[Condition, EventKind]] = {"black": "feed_black", "frozen": "feed_frozen"}

log = logging.getLogger("toolsight")


class FeedWatch:
    """Runs on the session's thread. Any thread may read the attributes, and call `confirm`."""

    def __init__(
        self, source: LiveSource, health: bool, device: Device, tell: Callable[[PendingEvent], None]
    ) -> None:
        self.faults: tuple[str, ...] = ()
        self.network, self.withheld = "", False
        self.unguarded = False
        """It has masks, and its position cannot be learnt: a knock would uncover what they hide."""
        self._guarded_s: float | None = None
        self.fits: bool | None = None
        self.notes: list[str] = []
        self._source, self._health, self._device, self._tell = source, health, device, tell
        self._view = source.settings.view
        self._seen_view: View | None = None
        self._misfit_s: float | None = None
        self._watcher = self._new_watcher()

    @property
    def no_picture(self) -> Condition | None:
        return next((kind for kind in NO_PICTURE if kind in self.faults), None)

    @property
    def unchanged_s(self) -> float:
        """For how long the picture has stood still. It counts as frozen only later."""
        return self._watcher.unchanged_s

    def push(self, frame: Frame) -> None:
        # Not before the new view's first frame, or earlier ones would pass for the normal picture.
        if self._view != self._source.settings.view and frame.geometry.view != self._seen_view:
            self._view, earlier = self._source.settings.view, self._watcher
            # The next one first, or the model that they share would be unloaded in between.
            self._watcher = self._new_watcher()
            self._note(earlier.close())
        self._seen_view = frame.geometry.view
        self._note(self._watcher.push(frame), frame_came=True)
        has_masks = bool(frame.geometry.view.masks)
        self.withheld = self._watcher.displaced and has_masks
        if self._guarded_s is None or self._watcher.knows_position or not has_masks:
            self._guarded_s = frame.time_s
        self.unguarded = frame.time_s - self._guarded_s > LEARNS_POSITION_S

    def note_network(
        self, network: str, fits: bool | None, notes: list[str], time_s: float
    ) -> None:
        if notes != self.notes:
            for note in set(notes) - set(self.notes):
                log.warning("%s: %s", self._source.settings.name, note)
            self.notes = list(notes)
        if self.network and network != self.network:
            self._tell(PendingEvent("network_changed", time_s, {"network": network}))
        # A room that the fast network never knew is no news while the general one stands in.
        if fits is False and self._misfit_s is None and (self.fits or network == "fast"):
            self._misfit_s, details = time_s, {"network": network}
            self._tell(PendingEvent("model_misfit", time_s, details, Fault(MISFIT, time_s)))
        elif fits and self._misfit_s is not None:
            fault, self._misfit_s = Fault(MISFIT, self._misfit_s, time_s), None
            self._tell(PendingEvent("model_fits", time_s, {"network": network}, fault))
        self.network, self.fits = network, fits

    def confirm(self) -> None:
        self._watcher.confirm()

    def interrupt(self, final: bool) -> None:
        self._note(self._watcher.close() if final else self._watcher.interrupt())

    def _new_watcher(self) -> PictureWatcher:
        source = self._source
        remember = position_file(source.settings, source.out) if source.is_fixed else None
        return PictureWatcher(self._health, self._device, live=True, remember=remember)

    def _note(self, changes: Iterable[HealthEvent], frame_came: bool = False) -> None:
        self.faults = tuple(fault.kind for fault in self._watcher.active)
        for change in changes:
            time_s = change.start if change.end is None else change.end
            details: dict[str, object] = {}
            kind: EventKind | None
            if change.kind not in NO_PICTURE:
                details = {"fault": change.kind, "box": [round(edge, 1) for edge in change.box]}
                kind = "picture_fault" if change.end is None else "picture_fault_ended"
            elif change.end is None:
                kind = NO_PICTURE[change.kind]
            else:
                kind = "feed_recovered" if frame_came and not self.no_picture else None
            self._tell(PendingEvent(kind, time_s, details, Fault.of(change)))
