"""Where recordings lie, and deleting the oldest once the user's limit is passed."""

import math
import re
import stat
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolsight.stream.live.messages import utc_in_name
from toolsight.stream.live.sinks.sink import log

FOLDER: Final = "recordings"
CHECK_EVERY_S: Final = 5.0


def recording_path(out: Path, feed: str, utc_s: float, run_id: str) -> Path:
    return out / feed / FOLDER / f"{feed}-{utc_in_name(utc_s)}-{run_id}.mp4"


class Retention:
    """Touches only these feeds' files that still bear the very name that they were given."""

    def __init__(
        self, out: Path, feeds: Sequence[str], hours: float | None, gigabytes: float | None
    ) -> None:
        self.in_use: set[Path] = set()
        self._out, self._feeds = out, feeds
        self._max_age_s, self._max_bytes = 3600 * (hours or math.inf), 1e9 * (gigabytes or math.inf)
        self._due_at = 0.0 if hours or gigabytes else math.inf
        self._lock = threading.Lock()

    def enforce(self) -> None:
        """Cheap to call often, from any thread."""
        with self._lock:
            if time.monotonic() < self._due_at:
                return
            self._due_at = time.monotonic() + CHECK_EVERY_S
        total_bytes = 0
        for written_s, size, path in sorted(self._recordings(), reverse=True):
            total_bytes += size
            over = total_bytes > self._max_bytes or time.time() - written_s > self._max_age_s
            if over and path not in self.in_use:
                with suppress(OSError):  # On Windows, a player may hold it until the next check.
                    path.unlink()
                    log.info("deleted %s, which was past the limit", path)

    def _recordings(self) -> Iterator[tuple[float, int, Path]]:
        for feed in self._feeds:
            ours = re.compile(rf"{re.escape(feed)}-\d{{8}}T\d{{6}}\.\d{{3}}Z-[0-9a-f]{{8}}\.mp4")
            for path in (self._out / feed / FOLDER).glob("*.mp4"):
                with suppress(OSError):
                    if ours.fullmatch(path.name) and stat.S_ISREG((found := path.lstat()).st_mode):
                        yield found.st_mtime, found.st_size, path
