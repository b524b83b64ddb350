"""Saves each of a feed's cases as it ends, and keeps a note of it on disk until then."""

import math
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Final, Literal

from pydantic import TypeAdapter

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.figures.case_finder import MAX_LEAD_S
from toolsight.stream.live.case_cutting import cut_case, describe_case
from toolsight.stream.live.feed import Feed
from toolsight.stream.live.feed_cases import LONGEST_CASE_S
from toolsight.stream.live.feed_folder import FOR_CASES, FeedFolder
from toolsight.stream.live.messages import Event, LiveCase, Update
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.sinks.recording import FOR_CASES_SEGMENT_S
from toolsight.stream.live.sinks.sink import RETRY_S, Sink, log
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_text

NOTE_EVERY_S: Final = 2.0
SINKS_WAIT_S: Final = 10.0
"""Past the delay, for the feed's files to reach a case's end. A dead camera's never do."""
FOUND_WITHIN_S: Final = MAX_LEAD_S + 5


@dataclass(frozen=True)
class _Note:
    format_version: Literal[1]
    case: LiveCase


class CaseFiles(Sink):
    patience_s = 300.0

    def __init__(self, feed: Feed, folder: FeedFolder, outputs: Outputs, sinks: Sequence[Sink]):
        """`sinks` write the files that cases are cut from."""
        assert outputs.cases_folder
        self.name, self.subscription = f"the cases of {feed.name}", Subscription((), feed.name)
        self._feed, self._folder, self._sinks = feed, folder, sinks
        self._library, self._notes = outputs.cases_folder, folder.own / "cases"
        self._keep_results = outputs.keep_results
        self._noted: dict[str, LiveCase] = {}
        self._described: dict[str, str] = {}
        self._ended_at: dict[str, float] = {}
        self._retry_at = self._tidied_at = 0.0
        feed.cases.is_saved = True
        for file in sorted(self._notes.glob("[!.]*.json")):
            try:
                feed.cases.resume(read_config(file, _Note).case)
            except InputError as error:
                log.warning("a case of an earlier run cannot be taken up: %s", error)

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        if time.monotonic() >= self._retry_at:
            self._work(closing=False)

    def close(self) -> None:
        if self._feed.cases.open:
            log.info("saving the open case of %s", self._feed.name)
        deadline = time.monotonic() + max(sink.patience_s for sink in self._sinks)
        while not self._is_stored(math.inf) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.lost += self._work(closing=True)

    def _work(self, closing: bool) -> int:
        """How many cases failed. Each is tried again, by the next run if need be."""
        failures = []
        for case in self._feed.cases.unsaved():
            try:
                self._note(case, closing)
                if closing or self._is_ready(case):
                    self._save(case)
            except Exception as error:  # One case must not hold up the next.
                failures.append(first_line(error))
        if failures:
            self._retry_at = time.monotonic() + RETRY_S
            if failures[0] != self.problem:
                log.error("%s cannot be saved for now: %s", self.name, failures[0])
        self.problem = failures[0] if failures else ""
        if closing or time.monotonic() - self._tidied_at >= NOTE_EVERY_S:
            self._tidy(closing)
        return len(failures)

    def _note(self, case: LiveCase, closing: bool) -> None:
        if (noted := self._noted.get(case.id)) and not closing:
            moved_on_s = abs(case.active_until_utc_s - noted.active_until_utc_s)
            if moved_on_s < NOTE_EVERY_S and noted == replace(
                case, active_until_utc_s=noted.active_until_utc_s
            ):
                return
        self._notes.mkdir(parents=True, exist_ok=True)
        write_text(self._note_file(case), TypeAdapter(_Note).dump_json(_Note(1, case)).decode())
        self._noted[case.id] = case

    def _note_file(self, case: LiveCase) -> Path:
        return self._notes / f"{case.id}.json"

    def _is_ready(self, case: LiveCase) -> bool:
        if case.end_utc_s is None:
            return False
        waited_s = time.monotonic() - self._ended_at.setdefault(case.id, time.monotonic())
        return self._is_stored(case.end_utc_s) or waited_s > self._feed.delay_s + SINKS_WAIT_S

    def _is_stored(self, utc_s: float) -> bool:
        return all(sink.stored_until_utc_s >= utc_s for sink in self._sinks)

    def _save(self, case: LiveCase) -> None:
        if folder := case.folder:
            # Only what is new, since someone may have changed the rest in the Library.
            with suppress(InputError):  # Or may have removed the case there.
                describe_case(folder, dict(case.details.items() - self._described.items()))
        elif not (folder := cut_case(case, self._folder, self._library / case.id)):
            log.warning("%s sent no frame during the case %s", self._feed.name, case.id)
        if case.end_utc_s is not None:
            self._described = dict(case.details)
            self._note_file(case).unlink(missing_ok=True)
            del self._noted[case.id]
            self._ended_at.pop(case.id, None)
            self._feed.cases.note_saved(case, folder)

    def _tidy(self, closing: bool) -> None:
        """Deletes the footage and results that were stored for cases, once none needs them."""
        self._tidied_at, feed = time.monotonic(), self._feed
        recent_s = math.inf if closing else feed.source.utc_s(None) - feed.delay_s - FOUND_WITHIN_S
        starts_s = [case.start_utc_s for case in feed.cases.unsaved() if not case.folder]
        for video in self._folder.videos(FOR_CASES):
            is_over = video.utc_s + FOR_CASES_SEGMENT_S < min([recent_s, *starts_s])
            if is_over and video.run in self._folder.runs():
                with suppress(OSError):
                    video.path.unlink()
        if not self._keep_results:
            # Another server with this camera may have a case open.
            needed_s = min([feed.source.utc_s(None) - LONGEST_CASE_S, *starts_s])
            for results, following in pairwise(self._folder.results(self._folder.runs())):
                if following.utc_s < needed_s:
                    shutil.rmtree(results.path, ignore_errors=True)
