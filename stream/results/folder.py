"""A results folder, to read."""

import json
import math
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from toolsight.stream.common.arrays import Array
from toolsight.stream.common.files import PathLike, as_paths, files_in, real_path
from toolsight.stream.errors import InputError, first_line
from toolsight.stream.figures.model import Figures
from toolsight.stream.hands.states import HandState, NotLooked, Observation
from toolsight.stream.results import commit, format_1, names
from toolsight.stream.results.edit_log import Action, EditLog
from toolsight.stream.results.locks import CHANGING, locked
from toolsight.stream.results.log import read_log
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.segment_rows import read_corrections
from toolsight.stream.results.state_file import read_rows
from toolsight.stream.settings.view import Area, View
from toolsight.stream.text.reading import read_text
from toolsight.stream.text.typed import parse_json
from toolsight.stream.tracking.corrections import corrected, widened
from toolsight.stream.tracking.edits import Edit, SetTool, added_masks, added_tools
from toolsight.stream.tracking.records import Outage, Record
from toolsight.stream.tracking.series import TOLERANCE_S, Series

Value = TypeVar("Value")


class Results:
    """What `analyze` or `live` wrote for one video, with the edits made since.

    It always shows what is on the disk now, and threads may share it. Results of format 1 are
    converted in a temporary folder, and stay as they are until they are edited or rebuilt.

    Args:
        folder: Holds `summary.json`.
        draft: A folder of new files that are about to replace those in `folder`.
    """

    def __init__(self, folder: PathLike, *, draft: Path | None = None) -> None:
        self.folder, self.draft = Path(folder), draft
        self._known: dict[object, tuple[object, Any]] = {}
        self._converted: Path | None = None
        self._converting = threading.Lock()
        self._edit_log = EditLog(self.folder / names.EDITS)
        if draft:
            return
        with suppress(OSError):  # Where it cannot be finished, `path` reads past it.
            if (self.folder / commit.PENDING).exists():
                with locked(self.folder, CHANGING):
                    commit.finish_commit(self.folder)
        about = self.path(names.SUMMARY if self.is_format_1 else names.MANIFEST)
        if not about.is_file():
            raise InputError(f"{self.folder} is not a results folder: it has no {names.SUMMARY}")
        try:
            newer = json.loads(read_text(about))["format_version"] > names.FORMAT_VERSION
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{about} is damaged, or is not toolsight's") from None
        if newer:
            raise InputError(f"{self.folder} was written by a newer toolsight: upgrade to read it")

    def __reduce__(self) -> tuple[type["Results"], tuple[Path]]:
        return Results, (self.folder,)

    @property
    def manifest(self) -> Manifest:
        if self.is_format_1:
            return self._read(names.SUMMARY, Manifest, format_1.read_manifest)
        return self._typed(names.MANIFEST, Manifest)

    @property
    def stored_manifest(self) -> Manifest:
        """The one that goes with the files of `stored`."""
        if not self.is_format_1:
            return self.manifest
        converted: Manifest = parse_json(self.stored(names.MANIFEST).read_bytes(), Manifest, "")
        return converted

    @property
    def summary(self) -> dict[str, Any]:
        """The content of summary.json."""
        return self.summary_as(dict)

    @property
    def figures(self) -> Figures:
        """The figures in summary.json, which unfinished results lack."""
        return self.summary_as(Figures)

    def summary_as(self, schema: type[Value]) -> Value:
        """The keys of summary.json that are fields of the dataclass `schema`."""
        return self._typed(names.SUMMARY, schema)

    def series(self, start_s: float = -math.inf, end_s: float = math.inf) -> Series:
        """The states from `start_s` to `end_s` as arrays, with the edits applied."""
        edits = self.edits()
        return corrected(self.unedited(*widened(start_s, end_s, edits)), edits).between(
            start_s, end_s
        )

    def states(self) -> Iterator[HandState]:
        """Both hands in each frame, as in hands.csv but unrounded."""
        return self.series().states()

    def records(self, start_s: float = -math.inf, end_s: float = math.inf) -> Iterator[Record]:
        """The log, from the first frame at `start_s` or later to the last before `end_s`."""
        place, start_s = 0, start_s - TOLERANCE_S
        if start_s > -math.inf and len(rows := self._rows(start_s, start_s)):
            place = int(rows["place"][0])
        begun = not place
        for record in read_log(self.stored(names.OBSERVATIONS), place):
            if isinstance(record, Observation | NotLooked):
                if record.time_s >= end_s - TOLERANCE_S:
                    return
                begun = record.time_s >= start_s
            if begun:
                yield record

    def observations(self) -> Iterator[Observation | None]:
        """The detector's own output for the frames that it looked at; None for an outage."""
        for record in self.records():
            if isinstance(record, Observation | Outage):
                yield record if isinstance(record, Observation) else None

    def edits(self) -> list[Edit]:
        """Those in force, oldest first."""
        return self.edit_log.edits()

    def history(self) -> list[Action]:
        """Every step that was taken, undone ones included."""
        return self.edit_log.history()

    @property
    def revision(self) -> int:
        """Rises with each edit, undo and redo."""
        return self.edit_log.revision

    @property
    def stale(self) -> bool:
        """The tables and the report do not show every edit yet."""
        return not self.is_format_1 and self.revision != self.manifest.exported

    @property
    def pending_corrections(self) -> bool:
        """A person has changed segments.csv since it was written."""
        try:
            return bool(self.corrections_in_table())
        except InputError:
            return True

    def corrections_in_table(self) -> list[SetTool]:
        """The changes to segments.csv that are not among the edits yet."""
        path, manifest = self.path(names.SEGMENTS), self.manifest
        if (table := commit.checksum(path)) in (None, manifest.checksums.get(names.SEGMENTS)):
            return []
        exported = self.revision if self.is_format_1 else manifest.exported
        if any(end > exported and line.table == table for end, line in self.edit_log.lines()):
            return []
        written = corrected(self.unedited(), self.edit_log.edits(exported))
        tools = [*manifest.tools, *added_tools(self.edits())]
        return read_corrections(path, written, tools, manifest.finished)

    @property
    def view(self) -> View:
        """The analysis's own, with the masks added since. Footage is shown through this."""
        manifest = self.manifest
        added = [Area(box, manifest.picture_wh) for box in added_masks(self.edits())]
        return manifest.settings.view.with_masks(added)

    def hidden_stretches(self) -> list[tuple[float, float | None]]:
        """When a camera with masks had moved, so that they hid nothing. None is an open end."""
        moved = [(e.start, e.end) for e in self.manifest.events if e.kind == "moved"]
        return moved if moved and self.view.masks else []

    def source_path(self) -> Path | None:
        """The very video that was analysed, if it is where it was or has moved with the results."""
        source = self.manifest.source
        return source.find(self.folder) if source else None

    def video_path(self) -> Path | None:
        """The annotated video, unless it lacks a mask that was added since."""
        manifest = self.manifest
        covered = added_masks(self.edit_log.edits(manifest.exported))
        if not manifest.video or not set(added_masks(self.edits())) <= set(covered):
            return None
        path = self.path(manifest.video)
        return path if path.is_file() else None

    def unedited(self, start_s: float = -math.inf, end_s: float = math.inf) -> Series:
        """What the smoother gave, for a little more than the span."""
        manifest = self.manifest
        return Series.from_rows(self._rows(start_s, end_s), manifest.tools, manifest.fps)

    @property
    def edit_log(self) -> EditLog:
        edited = self.is_format_1 and self.summary_as(format_1.Summary).edited
        path = self.stored(names.EDITS) if edited else self.path(names.EDITS)
        if path != self._edit_log.path:
            self._edit_log = EditLog(path)
        return self._edit_log

    @property
    def is_format_1(self) -> bool:
        return not self.path(names.MANIFEST).exists()

    def path(self, name: str) -> Path:
        """Where the newest file of this name lies."""
        for layer in self.draft, self.folder / commit.PENDING:
            if layer and (layer / name).exists():
                return layer / name
        return self.folder / name

    def stored(self, name: str) -> Path:
        """The log, the states or the edits, in today's format."""
        if not self.is_format_1:
            return self.path(name)
        with self._converting:
            if self._converted is None:
                scratch = Path(tempfile.mkdtemp(prefix="toolsight-"))
                weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
                format_1.convert(self.folder, scratch)
                self._converted = scratch
        return self._converted / name

    def remember(self, name: str, value: object) -> None:
        """Spares reading back a file that was written from `value` just now."""
        self._known[name, type(value)] = self._stamp(self.path(name)), value

    def _rows(self, start_s: float, end_s: float) -> Array:
        path, manifest = self.stored(names.STATES), self.stored_manifest
        return read_rows(path, len(manifest.tools), manifest.frames, start_s, end_s)

    def _typed(self, name: str, schema: type[Value]) -> Value:
        def parse(path: Path) -> Any:
            return parse_json(read_text(path), schema, f"{path} is damaged")

        value: Value = self._read(name, schema, parse)
        return value

    def _read(self, name: str, schema: type[Value], read: Callable[[Path], Value]) -> Value:
        stamp, known = self._stamp(path := self.path(name)), self._known.get((name, schema))
        if known is None or known[0] != stamp:
            known = self._known[name, schema] = stamp, read(path)
        value: Value = known[1]
        return value

    @staticmethod
    def _stamp(path: Path) -> object:
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"{path}: {first_line(error)}") from error
        return status.st_ino, status.st_mtime_ns, status.st_size


def find_results(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """Each results folder at or below these paths, once.

    A path without any stays in the list, so that reading it reports the fact.
    """
    marks = names.SUMMARY, names.MANIFEST
    found: dict[Path, Path] = {}
    for path in as_paths(paths):
        if path.name in (*marks, names.SEGMENTS, names.HANDS, names.REPORT) and path.is_file():
            path = path.parent
        below = [] if (path / names.SUMMARY).exists() else files_in(path, {".json"})
        folders = [
            file.parent
            for file in below
            if file.name == names.SUMMARY
            or (file.name == names.MANIFEST and file.with_name(names.OBSERVATIONS).exists())
        ]
        for folder in folders or [path]:
            found.setdefault(real_path(folder), folder)
    return list(found.values())
