"""Turns the findings of successive checks into events. No I/O, thread or clock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.distortions.kinds import Distortion, FaultKind, Kind

CHECKS_TO_BEGIN: Final = 3
"""In a row and in one place: the blur of a passing hand is gone by the next check."""
CHECKS_TO_END: Final = 3
SAME_PLACE_IOU: Final = 0.5


@dataclass(frozen=True)
class HealthEvent:
    """A fault that persisted. Times are in seconds of the feed."""

    kind: FaultKind
    start: float
    """The first check that saw it."""
    end: float | None
    """The first check that no longer saw it, or the feed's last frame. None while it lasts."""
    box: Box


@dataclass
class _Suspect:
    start: float
    box: Box
    kinds: Counter[Kind] = field(default_factory=Counter)
    missed_at: list[float] = field(default_factory=list)
    event: HealthEvent | None = None


class Persistence:
    def __init__(self) -> None:
        self._suspects: list[_Suspect] = []

    @property
    def active(self) -> tuple[HealthEvent, ...]:
        """With each box where it was last seen."""
        return tuple(replace(s.event, box=s.box) for s in self._suspects if s.event)

    def push(self, time_s: float, found: Sequence[Distortion]) -> list[HealthEvent]:
        """The events that began or ended with this check."""
        unclaimed = list(found)
        for suspect in self._suspects:
            same = [d for d in unclaimed if iou(d.box, suspect.box) >= SAME_PLACE_IOU]
            unclaimed = [d for d in unclaimed if d not in same]
            if same:
                suspect.box, suspect.missed_at = same[0].box, []
                suspect.kinds[same[0].kind] += 1
            else:
                suspect.missed_at.append(time_s)
        self._suspects += [_Suspect(time_s, d.box, Counter([d.kind])) for d in unclaimed]

        changes = []
        for suspect in self._suspects:
            if suspect.event is None and suspect.kinds.total() >= CHECKS_TO_BEGIN:
                kind = suspect.kinds.most_common(1)[0][0]
                suspect.event = HealthEvent(kind, suspect.start, None, suspect.box)
                changes.append(suspect.event)
            elif suspect.event and len(suspect.missed_at) == CHECKS_TO_END:
                changes.append(replace(suspect.event, end=suspect.missed_at[0]))
        self._suspects = [
            s for s in self._suspects if len(s.missed_at) < (CHECKS_TO_END if s.event else 1)
        ]
        return changes

    def flush(self, time_s: float) -> list[HealthEvent]:
        """Ends what still lasts, as the feed ends at `time_s`."""
        suspects, self._suspects = self._suspects, []
        return [replace(s.event, end=min([time_s, *s.missed_at])) for s in suspects if s.event]
