"""What all stores share: threads, loaded models, and a folder for what can be made again."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Final

from toolsight.stream.analysis.archive import videos_at_once
from toolsight.stream.hands.detector import HandDetector
from toolsight.ui.web.library.taught import taught_at

MODELS_IN_MEMORY: Final = 2


class Workers:
    def __init__(self, detector: HandDetector, standard_model: Path | None, cache: Path) -> None:
        """`detector` runs the `standard_model`; None is the bundled one."""
        self.standard_model, self.cache, self._detector = standard_model, cache, detector
        self.pool = ThreadPoolExecutor(videos_at_once(), "toolsight-job")
        self.export_pool = ThreadPoolExecutor(2, "toolsight-export")
        """So that a download need not wait for a queue of uploads."""
        # A name may be given to a new model after the old one was removed.
        self._load = lru_cache(MODELS_IN_MEMORY)(
            lambda path, _: HandDetector(path, detector.device)
        )
        self._loading = threading.Lock()

    def detector(self, model: Path | None) -> HandDetector:
        if model is None:
            return self._detector
        with self._loading:
            return self._load(model, taught_at(model))

    def close(self) -> None:
        self.pool.shutdown()
        self.export_pool.shutdown()
