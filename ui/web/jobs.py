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
        then: Callable[["Job"], None] = lambda _: None,
    ) -> None:
        """`files` are those that an error may name. `then` is called however the work ends."""
        self.title, self._files, self._then = title, files, then
        self.added_at = time.time()
        self.share: float | None = None
        """None while the video's length is unknown."""
        self.error: str | None = None
        self._began_at: float | None = None
        self._cancelled, self._over = threading.Event(), threading.Event()
        self._future = pool.submit(self._run, work)
        self._future.add_done_callback(lambda _: self._finish())

    @property
    def waiting(self) -> bool:
        return self._began_at is None

    @property
    def busy(self) -> bool:
        return not self._over.is_set()

    @property
    def remaining_s(self) -> float | None:
        if not (self._began_at and self.share) or time.monotonic() < self._began_at + 3:
            return None
        return (time.monotonic() - self._began_at) * (1 - self.share) / self.share

    def wait(self, timeout_s: float | None = None) -> None:
        self._over.wait(timeout_s)

    def cancel(self) -> None:
        self._cancelled.set()
        self._future.cancel()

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

    def _finish(self) -> None:
        try:
            self._then(self)
        finally:
            self._over.set()
