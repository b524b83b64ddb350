"""Finds cases at idle gaps, frame by frame in a feed or all at once in a recording."""

import math
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple

import numpy as np

from toolsight.stream.hands.states import EMPTY, HandState
from toolsight.stream.tracking.series import Interval, Series

IDLE_GAP_S: Final = 20.0
"""With no tool in hand for this long, a case is over. The longest pause in 99 was 15.5 s."""
OPENING_HOLD_S: Final = 2.0
COUNTED_HOLD_S: Final = 0.5
"""A briefer sighting of a tool does not keep a case open. It also bridges flicker."""
OUT_OF_VIEW_S: Final = 3.0
"""Hands that are gone for less have not left."""
MAX_LEAD_S: Final = 30.0
MAX_TAIL_SHARE: Final = 0.75
MARGIN_S: Final = 2.0
"""Around the work, where the hands' coming and going does not show where a case begins or ends."""
MAX_OUTAGE_S: Final = 300.0
"""Nobody knows that an outage was idle, so up to this much of it does not count as a gap."""
MAX_FRAME_S: Final = 1.0

NOBODY, HANDS, WORK = range(3)


class CaseEvent(NamedTuple):
    kind: Literal["start", "end"]
    start_s: float
    end_s: float | None = None


@dataclass
class _OpenCase:
    start_s: float
    worked_until_s: float
    hands_until_s: float
    outage_s: float = 0.0
    """Since the last work."""


class CaseFinder:
    """Pure: no clock and no I/O. A case runs from the hands' arrival to their leaving."""

    def __init__(self, gap_s: float = IDLE_GAP_S) -> None:
        self._gap_s = gap_s
        self._case: _OpenCase | None = None
        self._hands = self._hold = Interval(-math.inf, -math.inf)
        self._watched_until_s = self._free_from_s = -math.inf
        self._pushed: tuple[float, int] | None = None
        self._frame_s = 0.0

    @property
    def open_since_s(self) -> float | None:
        """The start of the case that is under way."""
        return self._case.start_s if self._case else None

    @property
    def worked_until_s(self) -> float | None:
        """When a tool was last held in the case that is under way."""
        return self._case.worked_until_s if self._case else None

    def resume(self, start_s: float, worked_until_s: float) -> None:
        """Takes up a case of an earlier run. The time since its last work counts as an outage."""
        self._case = _OpenCase(start_s, worked_until_s, worked_until_s)
        self._watched_until_s = worked_until_s

    def push(self, state: HandState) -> list[CaseEvent]:
        """Takes the next state; returns the cases that have now begun or ended."""
        in_view = [hand for hand in state.hands if hand.seen]
        working = any(hand.tool not in (None, EMPTY) for hand in in_view)
        # A frame lasts until the next one, which is known only now.
        if self._pushed and (step_s := state.time_s - self._pushed[0]) <= max(
            MAX_FRAME_S, 2 * self._frame_s
        ):
            self._frame_s = step_s
        events = self._take_pushed()
        self._pushed = state.time_s, WORK if working else HANDS if in_view else NOBODY
        return events

    def advance(self, time_s: float) -> list[CaseEvent]:
        """Ends a case if no frame has come for too long by this time."""
        case = self._case
        if case and time_s - case.worked_until_s >= self._gap_s + MAX_OUTAGE_S:
            return self.flush()
        return []

    def flush(self) -> list[CaseEvent]:
        """The end of the video: ends the case that is under way."""
        return self._take_pushed() + self._close()

    def watch(self, start_s: float, end_s: float, activity: int) -> list[CaseEvent]:
        """Takes a stretch of one activity. Cutting it into frames would give the same cases."""
        if self._case:
            self._case.outage_s += max(start_s - self._watched_until_s, 0.0)
        events = self._close_if_idle(start_s)
        self._watched_until_s = end_s
        if activity >= HANDS:
            self._hands = _extended(self._hands, start_s, end_s, OUT_OF_VIEW_S)
        if activity == WORK:
            self._hold = _extended(self._hold, start_s, end_s, COUNTED_HOLD_S)
            if not self._case and self._hold.length_s >= OPENING_HOLD_S:
                self._case = _OpenCase(self._start_s(), end_s, end_s)
                events.append(CaseEvent("start", self._case.start_s))
            if self._case and self._hold.length_s >= COUNTED_HOLD_S:
                self._case.worked_until_s, self._case.outage_s = end_s, 0.0
        if self._case and self._hands.start_s <= self._case.worked_until_s:
            self._case.hands_until_s = max(self._hands.end_s, self._case.worked_until_s)
        return events + self._close_if_idle(end_s)

    def _take_pushed(self) -> list[CaseEvent]:
        if self._pushed is None:
            return []
        (time_s, activity), self._pushed = self._pushed, None
        return self.watch(time_s, time_s + self._frame_s, activity)

    def _start_s(self) -> float:
        arrived_s, picked_up_s = self._hands.start_s, self._hold.start_s
        if arrived_s >= max(self._free_from_s, picked_up_s - MAX_LEAD_S):
            return arrived_s
        return max(picked_up_s - MARGIN_S, self._free_from_s)

    def _close_if_idle(self, time_s: float) -> list[CaseEvent]:
        if not (case := self._case):
            return []
        due_s = case.worked_until_s + self._gap_s + min(case.outage_s, MAX_OUTAGE_S)
        picking_up = self._hold.start_s < due_s and time_s - self._hold.end_s <= COUNTED_HOLD_S
        return self._close() if time_s >= due_s and not picking_up else []

    def _close(self) -> list[CaseEvent]:
        if not (case := self._case):
            return []
        end_s = case.hands_until_s
        if end_s - case.worked_until_s > MAX_TAIL_SHARE * self._gap_s:
            end_s = case.worked_until_s + MARGIN_S
        self._case, self._free_from_s = None, end_s
        return [CaseEvent("end", case.start_s, end_s)]


def find_spans(series: Series, gap_s: float = IDLE_GAP_S) -> list[Interval]:
    """The cases of a whole recording."""
    held = series.holding()
    # A person's word for a tool holds even where the detector saw no hand.
    in_view = series.seen | (series.checked & held)
    working = held & in_view
    activity = (in_view[:, 0] | in_view[:, 1]).astype(np.int8) + (working[:, 0] | working[:, 1])
    firsts, lasts = series.runs(activity)
    columns = series.times_s[firsts], series.ends_s[lasts], activity[firsts]
    finder, events = CaseFinder(gap_s), []
    for stretch in zip(*(column.tolist() for column in columns), strict=True):
        events += finder.watch(*stretch)
    events += finder.flush()
    return [Interval(event.start_s, event.end_s) for event in events if event.end_s is not None]


def _extended(last: Interval, start_s: float, end_s: float, bridged_s: float) -> Interval:
    return Interval(last.start_s if start_s - last.end_s <= bridged_s else start_s, end_s)
