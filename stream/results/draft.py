"""New results, made out of sight and then put in place whole. Edits are never among them."""

import glob
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Final, Self

from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.results import commit, names, tables
from toolsight.stream.results.editing import UNFINISHED, import_table, upgrade
from toolsight.stream.results.folder import Results
from toolsight.stream.results.locks import CHANGING, WRITING, BusyError, locked
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.summary import Review, review, summary_text
from toolsight.stream.text.writing import json_text, sync
from toolsight.stream.tracking.edits import added_masks, corrections

Report = Callable[[Results, Review], str]
"""Makes the text of report.html."""
JUST_BEGUN_S: Final = 60


class FolderTakenError(OutputError):
    """Another run has put its results where these were to go."""


class Draft:
    """A context manager. Write into `path`, then `publish`; otherwise nothing changes.

    With `exclusive`, no other run rebuilds the folder meanwhile; without `wait`, one that is at
    work there already is an error.
    """

    def __init__(self, folder: Path, exclusive: bool = False, wait: bool = True) -> None:
        self.folder, self._exclusive, self._wait = folder, exclusive, wait
        self.is_new = not (folder.is_dir() and any(folder.iterdir()))
        name = f"{UNFINISHED}{uuid.uuid4().hex[:8]}"
        self.path = folder.with_name(f".{folder.name}{name}") if self.is_new else folder / name
        self.notes: list[str] = []
        """What became of the earlier tables and video, in words for the user."""
        self._stack, self._own_lock = ExitStack(), ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._exclusive and not self.is_new:
                stack.enter_context(locked(self.folder, WRITING, self._wait))
            self.path.mkdir(parents=True)
            stack.callback(shutil.rmtree, self.path, ignore_errors=True)
            stack.enter_context(self._own_lock).enter_context(locked(self.path, WRITING))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def results(self, manifest: Manifest) -> Results:
        """As they will be."""
        (self.path / names.MANIFEST).write_text(json_text(manifest.to_json()), encoding="utf-8")
        results = Results(self.folder if not self.is_new else self.path, draft=self.path)
        results.remember(names.MANIFEST, manifest)
        return results

    def publish(self, manifest: Manifest, report: Report, keep_hands: bool = False) -> Results:
        """Writes the tables, the summary and the report, and puts everything in place.

        `manifest.exported` is the revision of the edits that its video shows. With `keep_hands`,
        hands.csv is known to be right as it is, apart from corrections.
        """
        if not (self.is_new or self._exclusive):
            self._stack.enter_context(locked(self.folder, WRITING))
        replaces = {} if self.is_new else self._keep_what_was_typed()
        results = self.results(manifest)
        revision, found = results.revision, review(results)
        manifest = self._carry_video(results)
        if not keep_hands or corrections(results.edits()):
            with (self.path / names.HANDS).open("w", encoding="utf-8", newline="") as file:
                file.write(tables.hands_header(manifest))
                file.writelines(tables.hands_text(found.series, manifest))
        lines = (tables.segment_line(segment, manifest) for segment in found.series.segments())
        (self.path / names.SEGMENTS).write_bytes(tables.segments_text(lines, manifest))
        sums = {name: commit.checksum(results.path(name)) for name in (names.HANDS, names.SEGMENTS)}
        manifest = replace(manifest, finished=True, exported=revision, checksums=sums)
        results = self.results(manifest)

        def write_summary() -> None:
            text = summary_text(results, found)
            (self.path / names.SUMMARY).write_text(text, encoding="utf-8")
            results.remember(names.SUMMARY, found.figures)

        write_summary()
        (self.path / names.REPORT).write_text(report(results, found), "utf-8", "replace")
        commit.sync_all(self.path)
        if self.is_new:
            self.move_to(self.folder)
        else:
            with locked(self.folder, CHANGING):
                if results.revision != revision:
                    found = review(results)
                    write_summary()
                self._own_lock.close()
                gone = [name for name in names.VIDEOS if name != manifest.video]
                commit.commit(self.path, self.folder, gone, replaces)
        _remove_abandoned(self.folder)
        results.folder, results.draft = self.folder, None
        return results

    def move_to(self, folder: Path) -> None:
        """For new results that found their place taken."""
        self.folder = folder
        (self.path / CHANGING).touch()
        if sys.platform == "win32":  # It renames no folder that holds an open file.
            self._own_lock.close()
        with suppress(OSError):
            folder.rmdir()
        try:
            self.path.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            raise FolderTakenError(f"{folder} was written by another run meanwhile") from None
        sync(folder.parent)

    def _keep_what_was_typed(self) -> dict[str, int | None]:
        """Corrections become edits, and a table that a person changed is kept as a copy."""
        paths = self.folder / names.SEGMENTS, self.folder / names.HANDS
        now, written = {table.name: commit.checksum(table) for table in paths}, None
        with suppress(InputError):
            earlier = Results(self.folder)
            written = earlier.manifest.checksums
            upgrade(earlier)
            import_table(earlier)
        for table in paths:
            if (self.folder / commit.PENDING / table.name).exists() or now[table.name] is None:
                continue
            if written is None or now[table.name] != written.get(table.name, now[table.name]):
                self.notes.append(f"your {table.name} is kept as {commit.set_aside(table).name}")
        return {names.SEGMENTS: now[names.SEGMENTS]}

    def _carry_video(self, results: Results) -> Manifest:
        """A video with old labels is renamed, and one that lacks a mask gets it."""
        manifest = results.manifest
        shown, edits = results.edit_log.edits(manifest.exported), results.edits()
        paths = (results.path(name) for name in (manifest.video, names.VIDEO) if name)
        if not manifest.video or not (old := next(filter(Path.is_file, paths), None)):
            return replace(manifest, video=None)
        name = names.OUTDATED_VIDEO if corrections(shown) != corrections(edits) else manifest.video
        new, uncovered = self.path / name, set(added_masks(edits)) - set(added_masks(shown))
        if old.parent == self.path:
            old.replace(new)
        elif uncovered or old.name != name:
            commit.link_or_copy(old, new)
        if uncovered:
            from toolsight.stream.video.footage import cover_video

            cover_video(new, manifest.picture_wh, manifest.settings.view, results.view)
        return replace(manifest, video=name)


def _remove_abandoned(folder: Path) -> None:
    """The drafts that killed runs left. One whose run is alive is locked."""
    beside = folder.parent.glob(glob.escape(f".{folder.name}{UNFINISHED}") + "*")
    for draft in (*beside, *folder.glob(f"{UNFINISHED}*")):
        with suppress(OSError, BusyError):
            is_empty = all(file.name == WRITING for file in draft.iterdir())
            if is_empty and time.time() - draft.stat().st_mtime < JUST_BEGUN_S:
                continue
            with locked(draft, WRITING, wait=False):
                pass
            shutil.rmtree(draft)
