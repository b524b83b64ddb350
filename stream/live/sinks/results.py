"""One feed's records and states to results folders, kept up to date on disk."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Final

from toolsight.stream.analysis.recording import describe_run
from toolsight.stream.live.feed import Feed
from toolsight.stream.live.feed_folder import FeedFolder
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.sinks.disk import has_room
from toolsight.stream.live.sinks.sink import Sink, log
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.report.page import render_report
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.tracking.records import Fault, Outage

CHECKPOINT_EVERY_S: Final = 0.9
LONGEST_FOLDER_S: Final = 24 * 3600
LONGEST_PASSING_FOLDER_S: Final = 3600
"""For results that are not kept. Finishing a folder takes memory in step with its length."""
CLOCK_STEP_S: Final = 1.0
"""When the machine's clock is set by more than this, a new folder begins."""


class _Records(Subscription):
    def __init__(self, feed: Feed) -> None:
        super().__init__([feed.delay_s], feed.name, events=False)
        self.outages: deque[Outage] = deque(maxlen=self._capacity)
        self.faults: deque[Fault] = deque(maxlen=self._capacity)

    def put_record(self, record: Outage | Fault) -> None:
        if isinstance(record, Outage):
            self.outages.append(record)
        else:
            self.faults.append(record)


class LiveResults(Sink):
    pause_s = 0.25
    patience_s = 120.0
    """For the report of a whole day."""

    def __init__(self, feed: Feed, folder: FeedFolder, session: LiveSession, kept: bool) -> None:
        self._feed, self._folder, self._session = feed, folder, session
        self._longest_s = LONGEST_FOLDER_S if kept else LONGEST_PASSING_FOLDER_S
        self.name = str(folder.path)
        self.subscription = self._records = _Records(feed)
        self._open: tuple[Recorder, Update] | None = None
        """With its first frame."""
        self._lasting: dict[object, Fault] = {}
        self._time_s = self._utc_s = -math.inf
        self._checked_at, self._changed = 0.0, False

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for update in updates:
            if self._open and not _continues(self._open[1], update, self._longest_s):
                self.close()
            self._log_outages(before_s=update.state.time_s)
            recorder, _ = self._open = self._open or self._begin(update)
            recorder.log(update.observation)
            recorder.add([update.state])
            self._time_s, self._utc_s, self._changed = update.state.time_s, update.utc_s, True
        self._log_the_rest()
        is_due = time.monotonic() - self._checked_at >= CHECKPOINT_EVERY_S
        if self._open and self._changed and is_due:
            self._checked_at, self._changed = time.monotonic(), False
            self._open[0].update(**self._measured())
            self._open[0].checkpoint()
            self.stored_until_utc_s = self._utc_s

    def reset(self) -> None:
        if self._open:
            self._open[0].abandon()
        self._open = None

    def can_resume(self) -> bool:
        return has_room(self._folder.path.parent)

    def close(self) -> None:
        if self._open:
            self._log_the_rest()
            problems = self._feed.source.problems
            results = self._open[0].finish(render_report, problems=problems, **self._measured())
            self._open = None
            for warning in results.figures.warnings:
                log.warning("%s: %s", self._feed.name, warning)

    def _log_outages(self, before_s: float) -> None:
        """Each after the last frame before it, which comes late by the delay."""
        outages = self._records.outages
        while outages and outages[0].time_s < before_s:
            self._log(outages.popleft())

    def _log_the_rest(self) -> None:
        while self._records.faults:
            fault = self._records.faults.popleft()
            self._lasting[fault.kind, fault.start] = fault
            if fault.end is not None:
                del self._lasting[fault.kind, fault.start]
            self._log(fault)
        self._log_outages(before_s=math.nextafter(self._time_s, math.inf))

    def _log(self, record: Outage | Fault) -> None:
        if self._open:
            self._open[0].log(record)
            self._changed = True

    def _begin(self, first: Update) -> tuple[Recorder, Update]:
        session, source = self._session, self._feed.source
        view, detection = first.geometry.view, source.settings.detection
        settings = Analysis(
            session.smoothing, view, video=False, health=session.health, detection=detection
        )
        manifest = describe_run(first.feed, first.geometry, source.fps, settings, first.detector)
        zero_utc_s, camera = round(first.utc_s - first.state.time_s, 6), str(source.settings.origin)
        manifest = replace(manifest, run=session.run_id, camera=camera, start_utc_s=zero_utc_s)
        recorder = Recorder(self._folder.new_results(first.utc_s), manifest)
        for fault in self._lasting.values():
            recorder.log(fault)
        return recorder, first

    def _measured(self) -> dict[str, Any]:
        source = self._feed.source
        dropped = self._session.dropped(source) + self.subscription.dropped
        notes = source.notes + self._feed.watch.notes
        return {"fps": source.fps, "dropped": dropped, "notes": notes}


def _continues(first: Update, update: Update, longest_s: float) -> bool:
    elapsed_s = update.state.time_s - first.state.time_s
    return (
        abs(update.utc_s - first.utc_s - elapsed_s) < CLOCK_STEP_S
        and elapsed_s < longest_s
        and update.detector is first.detector
        and update.geometry.view == first.geometry.view
    )
