"""One feed's result files, as `analyze` writes them, kept up to date on disk."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

from toolsight.stream.analysis.recording import describe_run
from toolsight.stream.live.messages import Event, Update, utc_in_name, utc_text
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.sinks.disk import cut_after_last, has_room
from toolsight.stream.live.sinks.feed_problems import FeedProblems
from toolsight.stream.live.sinks.sink import Sink, log
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results import folder as files
from toolsight.stream.results.observations import ObservationWriter
from toolsight.stream.results.writer import ResultsWriter
from toolsight.stream.settings.analysis import Analysis

CHECKPOINT_EVERY_S: Final = 0.9
LONGEST_FOLDER_S: Final = 24 * 3600
CLOCK_STEP_S: Final = 1.0
"""When the machine's clock is set by more than this, a new folder begins."""


class LiveResults(Sink):
    pause_s = 0.25

    def __init__(self, out: Path, session: LiveSession, source: LiveSource) -> None:
        feed = source.settings.name
        self._parent, self._session, self._source = out / feed, session, source
        self.name = str(self._parent)
        self.subscription = Subscription([session.smoothing.delay_s], feed)
        self._folder: _Folder | None = None

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for update in updates:
            if self._folder and not self._folder.takes(update):
                self.close()
            self._folder = self._folder or self._begin(update)
            self._folder.add(update)
        if self._folder:
            for event in events:
                self._folder.note(event)
            self._folder.checkpoint()

    def reset(self) -> None:
        folder, self._folder = self._folder, None
        if folder:
            folder.abandon()

    def can_resume(self) -> bool:
        return has_room(self._parent.parent)

    def close(self) -> None:
        if self._folder:
            summary = self._folder.finish(self._source.problems)
            self._folder = None
            for warning in summary["warnings"]:
                log.warning("%s: %s", summary["name"], warning)

    def _begin(self, first: Update) -> "_Folder":
        session, feed = self._session, self._source.settings
        settings = Analysis(session.smoothing, feed.view, video=False, health=session.health)
        about = describe_run(
            feed.name, first.geometry, self._source.fps, settings, session.detector
        )
        about |= {"run": session.run_id, "camera": str(feed.origin)}
        path = self._parent / f"{utc_in_name(first.utc_s)}-{session.run_id}"
        return _Folder(path, about, first, self._measure)

    def _measure(self) -> dict[str, Any]:
        dropped = self._session.dropped(self._source) + self.subscription.dropped
        return {"fps": self._source.fps, "dropped": dropped}


class _Folder:
    def __init__(
        self,
        path: Path,
        about: dict[str, Any],
        first: Update,
        measure: Callable[[], dict[str, Any]],
    ) -> None:
        path.mkdir(parents=True)
        self._start_s, self._connection = first.state.time_s, first.connection
        self._zero_utc_s = zero_utc_s = round(first.utc_s - self._start_s, 6)
        self._problems = FeedProblems(self._start_s)
        about |= {"start_utc": utc_text(first.utc_s), "start_utc_s": zero_utc_s}
        about |= {"events": self._problems.listed}
        self._writer = ResultsWriter(path, about, lambda time_s: utc_text(zero_utc_s + time_s))
        self._observations = ObservationWriter(path / files.OBSERVATIONS, len(about["tools"]))
        self._measure = measure
        self._checked_at, self._changed = 0.0, False

    def takes(self, update: Update) -> bool:
        time_s = update.state.time_s
        on_time = abs(update.utc_s - time_s - self._zero_utc_s) < CLOCK_STEP_S
        return on_time and time_s - self._start_s < LONGEST_FOLDER_S

    def add(self, update: Update) -> None:
        if update.connection != self._connection:
            self._connection = update.connection
            self._writer.interrupt()
            self._observations.add(None)
        self._observations.add(update.observation)
        self._writer.observe(update.observation)
        self._writer.add(update.state)
        self._changed = True

    def note(self, event: Event) -> None:
        self._changed |= self._problems.note(event)

    def checkpoint(self) -> None:
        if self._changed and time.monotonic() - self._checked_at >= CHECKPOINT_EVERY_S:
            self._checked_at, self._changed = time.monotonic(), False
            self._observations.flush()
            self._writer.about |= self._measure()
            self._writer.checkpoint()

    def finish(self, problems: list[str]) -> dict[str, Any]:
        self._observations.close()
        return self._writer.finish(problems=problems, **self._measure())

    def abandon(self) -> None:
        """The summary on disk goes on saying that the results are incomplete."""
        for file in self._observations, self._writer:
            with suppress(OSError):
                file.close()
        # A full disk may have cut the table within a frame's two rows.
        with suppress(OSError):
            cut_after_last(self._writer.folder / files.HANDS, rb",(right,.*|utc)\n")
