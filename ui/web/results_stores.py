"""Which store a visitor sees, and the workers that all stores share."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolsight.stream.analysis.archive import videos_at_once
from toolsight.stream.hands.detector import HandDetector
from toolsight.ui.web.results_store import ResultsStore
from toolsight.ui.web.scratch import Scratch


class ResultsStores:
    def __init__(self, library: Path | None, scratch: Scratch, detector: HandDetector) -> None:
        self._scratch, self._detector = scratch, detector
        self._pool = ThreadPoolExecutor(videos_at_once(), "toolsight-job")
        self.library = (
            ResultsStore(library.resolve(), detector, self._pool, True) if library else None
        )
        self._own: dict[str, ResultsStore] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str, key: str = "") -> ResultsStore:
        """Without a library, each `key` is a further store of the visitor's, on no page."""
        if self.library:
            return self.library
        with self._lock:
            store = self._own.get(visitor + key)
            if store is None or not store.folder.exists():
                folder = self._scratch.new_folder(visitor)
                store = self._own[visitor + key] = ResultsStore(
                    folder, self._detector, self._pool, False
                )
            store.folder.touch()
            return store

    def expire(self) -> None:
        with self._lock:
            self._scratch.expire([store.folder for store in self._own.values() if store.busy])
            self._own = {key: store for key, store in self._own.items() if store.folder.exists()}

    def close(self) -> None:
        for store in filter(None, [self.library, *self._own.values()]):
            store.close()
        self._pool.shutdown()
