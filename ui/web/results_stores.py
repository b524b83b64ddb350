"""Which store a visitor sees."""

import threading
from pathlib import Path

from toolsight.ui.web.library.workers import Workers
from toolsight.ui.web.results_store import FEED_PREFIX, ResultsStore
from toolsight.ui.web.scratch import Scratch


class ResultsStores:
    def __init__(
        self,
        library: Path | None,
        scratch: Scratch,
        workers: Workers,
        feed_cases: Path | None = None,
    ) -> None:
        """Every store also lists the cases that the server's feeds put into `feed_cases`."""
        self.workers, self._scratch = workers, scratch
        library, feed_cases = library and library.resolve(), feed_cases and feed_cases.resolve()
        self._feed_cases = None if feed_cases == library else feed_cases
        self.feed_prefix = FEED_PREFIX if self._feed_cases else ""
        """Before the folder's name, in the name of a case from one of the server's feeds."""
        self.library = ResultsStore(library, workers, True, self._feed_cases) if library else None
        self._own: dict[str, ResultsStore] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str, key: str = "") -> ResultsStore:
        """Without a library, each `key` is a further store of the visitor's, on no page."""
        if self.library:
            return self.library
        with self._lock:
            store = self._own.get(visitor + key)
            if store is None or not store.folder.exists():
                folder, feed_cases = self._scratch.new_folder(visitor), self._feed_cases
                store = ResultsStore(folder, self.workers, False, None if key else feed_cases)
                self._own[visitor + key] = store
            store.folder.touch()
            return store

    def expire(self) -> None:
        with self._lock:
            self._scratch.expire([store.folder for store in self._own.values() if store.busy])
            for key in [key for key, store in self._own.items() if not store.folder.exists()]:
                self._own.pop(key).close()

    def close(self) -> None:
        for store in filter(None, [self.library, *self._own.values()]):
            store.close()
        self.workers.close()
