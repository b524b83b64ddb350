"""A recording that pages have open."""

import logging
import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolsight.stream.analysis.rebuilding import refresh
from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.results.editing import import_table
from toolsight.stream.results.folder import Results
from toolsight.ui.web.library.cache import Cache
from toolsight.ui.web.library.catalog import Listing
from toolsight.ui.web.library.waiting import UPLOADS
from toolsight.ui.web.library.workers import Workers
from toolsight.ui.web.scratch import without_folders

MAX_OPEN: Final = 32
EXPORT_AFTER_S: Final = 20
"""Without further edits. Writing the tables would slow down the next one."""
NO_SOURCE: Final = (
    "The video of these results is not on the server, or is not shared. Upload it to see it here."
)
KEPT_HIDDEN: Final = "What was hidden in these results elsewhere cannot be uncovered here."

log = logging.getLogger("toolsight")


class Recording:
    def __init__(self, listing: Listing, workers: Workers) -> None:
        self.name, self.title, self.folder = listing.name, listing.title, listing.folder
        self.created = listing.created
        self.results = Results(listing.folder)
        self.cache = Cache(workers.cache, workers.export_pool)
        self.editing = threading.Lock()
        self.changing = threading.Lock()
        """Held while its files are written again, or moved."""
        self.tickets: dict[str, int | None] = {}
        """The step that each of the pages' edits became."""
        self._export: threading.Timer | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that an error may name."""
        return self.folder, *filter(None, [self.results.source_path()])

    def footage_path(self) -> Path | None:
        """Its video, if pages may show it.

        Version 0.1 showed no picture of results without an annotated video, and an upgrade must
        not publish one. Uploading the video does.
        """
        video, manifest = self.results.source_path(), self.results.manifest
        was_unseen = manifest.is_of_0_1 and not manifest.video
        if video and was_unseen and video.parent.parent != self.folder.parent / UPLOADS:
            return None
        return video

    def video_to_analyse(self) -> Path:
        if (video := self.footage_path()) is None:
            raise InputError(f"{self.title}: {NO_SOURCE}")
        return video

    def take_up_table(self) -> str | None:
        """Makes changes to segments.csv edits. Returns what is wrong with them, if anything."""
        try:
            with self.editing:
                if import_table(self.results):
                    self.export_soon()
        except ToolsightError as error:
            return without_folders(error, self.folder / "any")
        return None

    def export(self) -> None:
        """Brings the tables and the report in its folder up to its edits."""
        with self.changing:
            refresh(self.folder)

    def export_soon(self) -> None:
        """For those who read the library's folder. Until then, a download does so itself."""
        self.postpone()
        self._export = threading.Timer(EXPORT_AFTER_S, self._export_quietly)
        self._export.daemon = True
        self._export.start()

    def postpone(self) -> None:
        if self._export:
            self._export.cancel()

    def _export_quietly(self) -> None:
        try:
            self.export()
        except (ToolsightError, OSError) as error:
            log.warning("the tables of %s lag behind its edits: %s", self.title, error)


class Recordings:
    """Keeps those that were used last."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._open: OrderedDict[str, Recording] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, listing: Listing) -> Recording:
        with self._lock:
            found = self._open.pop(listing.name, None)
            # Another may have taken the name of one that was deleted on the disk.
            if found is None or found.created != listing.created:
                found = Recording(listing, self._workers)
            for idle in list(self._open.values())[:-MAX_OPEN]:
                if not idle.changing.locked():
                    self._open.pop(idle.name).cache.clear()
            self._open[listing.name] = found
            return found

    def forget(self, recording: Recording) -> None:
        with self._lock, suppress(KeyError):
            recording.postpone()
            recording.cache.clear()
            del self._open[recording.name]

    def close(self) -> None:
        for recording in list(self._open.values()):
            self.forget(recording)
