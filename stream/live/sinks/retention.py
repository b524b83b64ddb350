"""Deleting the oldest videos once the user's limit is passed."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolsight.stream.live.feed_folder import FOR_CASES, FeedFolder
from toolsight.stream.live.settings import Outputs
from toolsight.stream.live.sinks.sink import log
from toolsight.stream.results.names import FOOTAGE
from toolsight.stream.results.recordings import ANNOTATED, RECORDINGS, runs_in, stored_in

CHECK_EVERY_S: Final = 5.0


class Retention:
    """Touches only videos of these very cameras that still bear the name that they were given."""

    def __init__(self, folders: Sequence[FeedFolder], outputs: Outputs) -> None:
        self.in_use: set[Path] = set()
        self._folders, self._library = folders, outputs.cases_folder
        hours, gigabytes = outputs.keep_hours, outputs.keep_gb
        self._max_age_s, self._max_bytes = 3600 * (hours or math.inf), 1e9 * (gigabytes or math.inf)
        self._due_at = 0.0 if hours or gigabytes else math.inf
        self._lock = threading.Lock()
        for folder in folders if hours or gigabytes else ():
            known = runs_in(folder.path)
            if count := sum(video.run not in known for video in folder.videos()):
                where = folder.path / RECORDINGS
                log.warning("%s holds %d recordings of an unknown camera, which stay", where, count)

    def enforce(self) -> None:
        """Cheap to call often, from any thread."""
        with self._lock:
            if time.monotonic() < self._due_at:
                return
            self._due_at = time.monotonic() + CHECK_EVERY_S
        found = []
        for path in self._videos():
            with suppress(OSError):
                status = path.lstat()
                found.append((status.st_mtime, status.st_size, path))
        total_bytes = 0
        for written_s, size, path in sorted(found, reverse=True):
            total_bytes += size
            over = total_bytes > self._max_bytes or time.time() - written_s > self._max_age_s
            if over and path not in self.in_use:
                with suppress(OSError):  # On Windows, a player may hold it until the next check.
                    path.unlink()
                    log.info("deleted %s, which was past the limit", path)

    def _videos(self) -> Iterator[Path]:
        for folder in self._folders:
            runs = folder.runs()
            for kind in RECORDINGS, ANNOTATED, FOR_CASES:
                yield from (video.path for video in folder.videos(kind) if video.run in runs)
            cases = stored_in(self._library, f"{folder.name}-", "") if self._library else ()
            yield from (case.path / FOOTAGE for case in cases if case.run in runs)
