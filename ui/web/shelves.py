"""Which shelf a visitor sees, and the workers that all shelves share."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolsight.stream.archive import videos_at_once
from toolsight.stream.hands.detector import HandDetector
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.shelf import Shelf


class Shelves:
    def __init__(self, library: Path | None, scratch: Scratch, detector: HandDetector) -> None:
        self._scratch, self._detector = scratch, detector
        self._pool = ThreadPoolExecutor(videos_at_once(), "toolsight-job")
        self.library = Shelf(library.resolve(), detector, self._pool, True) if library else None
        self._own: dict[str, Shelf] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str, key: str = "") -> Shelf:
        """Without a library, each `key` is a further shelf of the visitor's, on no page."""
        if self.library:
            return self.library
        with self._lock:
            shelf = self._own.get(visitor + key)
            if shelf is None or not shelf.folder.exists():
                folder = self._scratch.new_folder(visitor)
                shelf = self._own[visitor + key] = Shelf(folder, self._detector, self._pool, False)
            shelf.folder.touch()
            return shelf

    def expire(self) -> None:
        with self._lock:
            self._scratch.expire([shelf.folder for shelf in self._own.values() if shelf.busy])
            self._own = {key: shelf for key, shelf in self._own.items() if shelf.folder.exists()}

    def close(self) -> None:
        for shelf in filter(None, [self.library, *self._own.values()]):
            shelf.close()
        self._pool.shutdown()
