"""One feed's video, in segments that stay readable if the process is killed."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import av

from toolsight.stream.figures.case_finder import OUT_OF_VIEW_S
from toolsight.stream.hands.drawing import Annotator
from toolsight.stream.live.feed import Feed
from toolsight.stream.live.feed_folder import FOR_CASES, FeedFolder
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.sinks.disk import has_room
from toolsight.stream.live.sinks.retention import Retention
from toolsight.stream.live.sinks.sink import Sink
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.recordings import ANNOTATED
from toolsight.stream.video.writer import VideoWriter

BACKLOG_S: Final = 1.0
HIGHEST_FPS: Final = 60
UNFLUSHED_S: Final = 0.6
"""The newest fragment is not on disk yet."""
FOR_CASES_SEGMENT_S: Final = 20.0
"""Short, so that footage which turns out to be no case is soon deleted."""


class Recording(Sink):
    pause_s = 0.1

    def __init__(
        self, kind: str, feed: Feed, folder: FeedFolder, outputs: Outputs, retention: Retention
    ) -> None:
        """`kind` is the folder that it writes to."""
        self.name = f"the {'annotated ' * (kind == ANNOTATED)}recording of {feed.name}"
        # When a feed ends, all frames of the look-ahead come at once.
        capacity = round((feed.delay_s + BACKLOG_S) * HIGHEST_FPS)
        self.subscription = Subscription([feed.delay_s], feed.name, pixels=True, capacity=capacity)
        self._kind, self._feed, self._folder, self._retention = kind, feed, folder, retention
        self._always, self._segment_s = outputs.record == "always", 60 * outputs.segment_minutes
        if kind == FOR_CASES:
            self._segment_s = FOR_CASES_SEGMENT_S
        self._annotator = Annotator() if kind == ANNOTATED else None
        self._writer: VideoWriter | None = None
        self._path = Path()
        self._connection, self._start_s, self._time_s, self._hands_s = -1, 0.0, 0.0, -math.inf

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for update in updates:
            if self._always or self._may_be_in_a_case(update):
                self._add(update)
            else:
                self.close()
        # A segment that stayed open through an outage would keep its last frames from the disk.
        if any(e.kind == "feed_down" and (e.time_s or 0) >= self._time_s for e in events):
            self.close()
        if updates:
            self.stored_until_utc_s = updates[-1].utc_s - UNFLUSHED_S * bool(self._writer)
        self._retention.enforce()

    def _may_be_in_a_case(self, update: Update) -> bool:
        cases, time_s = self._feed.cases, update.state.time_s
        if any(case and case.covers(update.utc_s) for case in (cases.open, cases.last)):
            return True
        # A case is found only once a tool is held, but begins when the hands arrive.
        if cases.finder and self._kind == FOR_CASES and any(h.box for h in update.state.hands):
            self._hands_s = time_s
        return time_s - self._hands_s <= OUT_OF_VIEW_S

    def _add(self, update: Update) -> None:
        if (frame := update.frame) is None:
            self.lost += 1
            return
        self._time_s = time_s = update.state.time_s
        if update.connection != self._connection or time_s - self._start_s >= self._segment_s:
            self.close()
        if self._writer is None:
            self._connection, self._start_s = update.connection, time_s
            self._path = self._folder.new_video(self._kind, update.utc_s)
            self._retention.in_use.add(self._path)
            self._writer = VideoWriter(self._path, self._feed.source.fps, fragmented=True)
        if self._annotator:
            self._writer.write(self._annotator.draw(frame, update.state, update.alerts), time_s)
        else:
            self._writer.write(frame.shown(), time_s)

    def reset(self) -> None:
        with suppress(OSError, av.FFmpegError):
            self.close()

    def can_resume(self) -> bool:
        self._retention.enforce()
        return has_room(self._folder.path.parent)

    def close(self) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer:
                writer.close()
        finally:
            self._retention.in_use.discard(self._path)
