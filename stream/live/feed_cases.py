"""One feed's cases as they begin and end: found at idle gaps, or marked by a person."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Final
from unicodedata import category

from toolsight.stream.errors import InputError
from toolsight.stream.figures.case_finder import CaseEvent, CaseFinder
from toolsight.stream.figures.details import checked_details
from toolsight.stream.hands.states import HandState
from toolsight.stream.live.messages import EventKind, LiveCase, PendingEvent
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.results.recordings import stamp
from toolsight.stream.tracking.edits import CaseDetails

PREPARATION_S: Final = 60.0
"""Work that was found this shortly before a marked start was getting ready, and is no case."""
LONGEST_CASE_S: Final = 24 * 3600
LONGEST_PAUSE_S: Final = 3600
"""A marked case is not taken up by a run that begins later than this."""
SHORTEST_CASE_S: Final = 0.001


class FeedCases:
    """Times are UTC, as a case may outlast the run. Any thread may call any method."""

    def __init__(
        self, source: LiveSource, run_id: str, tell: Callable[[PendingEvent], None]
    ) -> None:
        self.open: LiveCase | None = None
        self.last: LiveCase | None = None
        self.finder: CaseFinder | None = CaseFinder()
        """None if cases are only ever marked."""
        self.is_saved = False
        """Whether anything takes ended cases from `unsaved`."""
        self._unsaved: dict[str, LiveCase] = {}
        self._source, self._run_id, self._tell = source, run_id, tell
        self._lock = threading.RLock()

    def push(self, state: HandState) -> None:
        with self._lock:
            self._take(self.finder.push(state) if self.finder else ())

    def tick(self) -> None:
        with self._lock:
            now_s = self._source.utc_s(None)
            self._take(self.finder.advance(now_s) if self.finder else ())
            if self.open and now_s - self.open.start_utc_s >= LONGEST_CASE_S:
                self._end(self.open, self.open.start_utc_s + LONGEST_CASE_S)

    def finish(self) -> None:
        """No frame will come again."""
        with self._lock:
            self._take(self.finder.flush() if self.finder else ())
            if self.open:
                self._end(self.open, self._source.utc_s(None))

    def start(self, details: Mapping[str, str]) -> LiveCase:
        details = _checked(details)
        with self._lock:
            case, now_s = self.open, self._source.utc_s(None)
            if case and case.marked and details.items() <= case.details.items():
                return case  # Asked twice.
            if case and not case.marked and now_s - case.start_utc_s < PREPARATION_S:
                details = {**case.details, **details}
                return self._begin(replace(case, start_utc_s=now_s, details=details, marked=True))
            if case:
                self._end(case, now_s)
            return self._begin(replace(self._new(now_s), details=details, marked=True))

    def end(self, details: Mapping[str, str]) -> LiveCase:
        details = _checked(details)
        with self._lock:
            if not (case := self.open):
                raise InputError(f"{self._source.settings.name} has no open case")
            case = replace(case, details={**case.details, **details})
            return self._end(case, self._source.utc_s(None))

    def name(self, details: Mapping[str, str]) -> LiveCase:
        with self._lock:
            if not (case := self.open or self.last):
                raise InputError(f"{self._source.settings.name} has had no case in this run")
            case = replace(case, details=_checked({**case.details, **_checked(details)}))
            if self.open:
                self.open = case
            else:
                self._set_last(case)
            self._announce("case_named", case, None)
            return case

    def resume(self, case: LiveCase) -> None:
        """Takes up a case that an earlier run left open or unsaved."""
        with self._lock:
            paused_s = self._source.utc_s(None) - case.active_until_utc_s
            goes_on = paused_s < LONGEST_PAUSE_S if case.marked else bool(self.finder)
            if case.end_utc_s is None and goes_on and self._source.is_fixed and not self.open:
                self.open = replace(case, runs=(*case.runs, self._run_id))
                if self.finder and not case.marked:
                    self.finder.resume(case.start_utc_s, case.active_until_utc_s)
            else:
                self._set_last(replace(case, end_utc_s=case.end_utc_s or case.active_until_utc_s))

    def unsaved(self) -> list[LiveCase]:
        """Those that ended or were named since they were last saved, then the open one."""
        with self._lock:
            if not (case := self.open):
                return [*self._unsaved.values()]
            worked_s = self.finder.worked_until_s if self.finder and not case.marked else None
            case = replace(case, active_until_utc_s=worked_s or self._source.utc_s(None))
            return [*self._unsaved.values(), case]

    def note_saved(self, case: LiveCase, folder: Path | None) -> None:
        """`folder` is None for a case without a single frame."""
        with self._lock:
            latest = self._unsaved.pop(case.id)
            saved = replace(latest, folder=folder)
            if latest != case:  # It was named meanwhile.
                self._unsaved[case.id] = saved
            if self.last and self.last.id == case.id:
                self.last = saved
            if folder and not case.folder:
                self._announce("case_saved", saved, None)

    def _take(self, found: Iterable[CaseEvent]) -> None:
        for _, start_s, end_s in found:
            if end_s is not None:
                if self.open and not self.open.marked:
                    self._end(self.open, end_s)
            elif not self.open:
                free_from_s = (self.last.end_utc_s or 0) if self.last else 0
                self._begin(self._new(max(start_s, free_from_s)))

    def _new(self, start_s: float) -> LiveCase:
        name = f"{self._source.settings.file_name}-{stamp(start_s, self._run_id)}"
        return LiveCase(name, start_s, runs=(self._run_id,))

    def _begin(self, case: LiveCase) -> LiveCase:
        self.open = case
        self._announce("case_started", case, case.start_utc_s)
        return case

    def _end(self, case: LiveCase, end_s: float) -> LiveCase:
        case = replace(case, end_utc_s=max(end_s, case.start_utc_s + SHORTEST_CASE_S))
        self._set_last(case)
        self.open = None
        self._announce("case_ended", case, case.end_utc_s)
        return case

    def _set_last(self, case: LiveCase) -> None:
        self.last = case
        if self.is_saved:
            self._unsaved[case.id] = case

    def _announce(self, kind: EventKind, case: LiveCase, utc_s: float | None) -> None:
        time_s = self._source.time_of(self._source.utc_s(None) if utc_s is None else utc_s)
        self._tell(PendingEvent(kind, time_s, case.to_json()))


def _checked(given: Mapping[str, str]) -> dict[str, str]:
    """Refuses now what could not be stored when the case ends."""
    details = CaseDetails(0.0, None, checked_details(given)).values
    text = "".join([*details, *details.values()])
    if "moved_to" in details or any(category(c) in ("Cc", "Cs") for c in text):
        raise InputError("a case's details hold no control characters, and no key moved_to")
    return details
