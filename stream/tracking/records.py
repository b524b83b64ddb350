"""What a file, a camera or a stored log can say: the input of a `Tracker` and a `Recorder`."""

from typing import TYPE_CHECKING, NamedTuple

from toolsight.stream.common.boxes import Box
from toolsight.stream.hands.states import NotLooked, Observation

if TYPE_CHECKING:
    from toolsight.stream.distortions.events import HealthEvent


class Outage(NamedTuple):
    """No picture from this time until the next frame."""

    time_s: float
    reason: str = ""


class Fault(NamedTuple):
    """Something wrong with the picture. It is recorded as it begins, and again as it ends."""

    kind: str
    start: float
    end: float | None = None
    box: Box | None = None

    @classmethod
    def of(cls, event: "HealthEvent") -> "Fault":
        return cls(event.kind, event.start, event.end, event.box)


FrameRecord = Observation | NotLooked
"""An observation without candidates says that the detector looked, and saw nothing."""
Record = FrameRecord | Outage | Fault
