"""One feed's annotated video, in segments that stay readable if the process is killed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import av

from toolsight.stream.hands.drawing import Annotator
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.sinks.disk import has_room
from toolsight.stream.live.sinks.retention import Retention, recording_path
from toolsight.stream.live.sinks.sink import Sink
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.video.writer import VideoWriter

BACKLOG_S: Final = 1.0
HIGHEST_FPS: Final = 60


class Recording(Sink):
    pause_s = 0.1

    def __init__(
        self,
        out: Path,
        session: LiveSession,
        source: LiveSource,
        segment_s: float,
        retention: Retention,
    ) -> None:
        feed, delay_s = source.settings.name, session.smoothing.delay_s
        self.name = f"the recording of {feed}"
        # When a feed ends, all frames of the look-ahead come at once.
        capacity = round((delay_s + BACKLOG_S) * HIGHEST_FPS)
        self.subscription = Subscription([delay_s], feed, pixels=True, capacity=capacity)
        self._out, self._run_id, self._source = out, session.run_id, source
        self._segment_s, self._retention = segment_s, retention
        self._annotator = Annotator()
        self._writer: VideoWriter | None = None
        self._path = Path()
        self._connection, self._start_s, self._time_s = -1, 0.0, 0.0

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for update in updates:
            self._add(update)
        # A segment that stayed open through an outage would keep its last frames from the disk.
        if any(e.kind == "feed_down" and (e.time_s or 0) >= self._time_s for e in events):
            self.close()
        self._retention.enforce()

    def _add(self, update: Update) -> None:
        if update.frame is None:
            self.lost += 1
            return
        self._time_s = time_s = update.state.time_s
        if update.connection != self._connection or time_s - self._start_s >= self._segment_s:
            self.close()
        if self._writer is None:
            self._connection, self._start_s = update.connection, time_s
            self._path = recording_path(self._out, update.feed, update.utc_s, self._run_id)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._retention.in_use.add(self._path)
            self._writer = VideoWriter(self._path, self._source.fps, fragmented=True)
        self._writer.write(self._annotator.draw(update.frame, update.state, update.alerts), time_s)

    def reset(self) -> None:
        with suppress(OSError, av.FFmpegError):
            self.close()

    def can_resume(self) -> bool:
        self._retention.enforce()
        return has_room(self._out)

    def close(self) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer:
                writer.close()
        finally:
            self._retention.in_use.discard(self._path)
