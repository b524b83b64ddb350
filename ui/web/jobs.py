"""Long work, done in the background whether or not a page is watching."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

from toolsight.stream.common.progress import Progress
from toolsight.stream.errors import ToolsightError
from toolsight.ui.web.scratch import without_folders

log = logging.getLogger("toolsight")


class Job:
    def __init__(
        self,
        title: str,
        work: Callable[[Progress], object],
        pool: ThreadPoolExecutor,
        files: tuple[Path, ...],
    ) -> None:
        """`files` are those that an error may name."""
        self.title, self._files = title, files
        self.added_at = time.time()
        self.share: float | None = None
        """None while the video's length is unknown."""
        self.error: str | None = None
        self._began_at: float | None = None
        self._cancelled = threading.Event()
        self.future = pool.submit(self._run, work)

    @property
    def waiting(self) -> bool:
        return self._began_at is None

    @property
    def busy(self) -> bool:
        return not self.future.done()

    @property
    def remaining_s(self) -> float | None:
        if not (self._began_at and self.share) or time.monotonic() < self._began_at + 3:
            return None
        return (time.monotonic() - self._began_at) * (1 - self.share) / self.share

    def cancel(self) -> None:
        self._cancelled.set()
        self.future.cancel()

    def _report(self, done: float, total: float | None) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.share = min(1, done / total) if total else None

    def _run(self, work: Callable[[Progress], object]) -> None:
        self._began_at = time.monotonic()
        try:
            work(self._report)
        except CancelledError:
            pass
        except (ToolsightError, OSError) as error:
            self.error = without_folders(error, *self._files)
        except Exception as error:
            log.error("%s failed: %r", self.title, error)
            self.error = f"{self.title}: an unexpected error, which the server's log names"
