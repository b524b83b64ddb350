"""Records and their states to a results folder, for any span of a file or a feed."""

import os
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.hands.states import HandState, Segment
from toolsight.stream.results import commit, names, tables
from toolsight.stream.results.draft import Draft, Report
from toolsight.stream.results.folder import Results
from toolsight.stream.results.locks import WRITING, locked
from toolsight.stream.results.log import LogWriter
from toolsight.stream.results.manifest import Event, EventList, Manifest
from toolsight.stream.results.summary import outline
from toolsight.stream.text.writing import write_bytes, write_json
from toolsight.stream.tracking.records import Record
from toolsight.stream.tracking.rows import ROWS_AT_ONCE, RowMaker
from toolsight.stream.tracking.series import Series


class Recorder:
    """A context manager, whose memory stays flat until it finishes.

    Args:
        target: A `Draft`, for results that appear only when whole. Or a new folder, for a live
            run: its tables grow in sight, and `checkpoint` makes them safe against a kill.
        manifest: What is known beforehand.
    """

    def __init__(self, target: Draft | Path, manifest: Manifest) -> None:
        self._draft = target if isinstance(target, Draft) else None
        self.folder = target.path if isinstance(target, Draft) else target
        self.manifest = replace(manifest, frames=0, finished=False, checksums={})
        self._rows, self._events = RowMaker(manifest.tools), EventList()
        self._outline = self._rows.take()
        """The rows around each change of tool and each outage, which decide the segments."""
        self._lines: dict[Segment, str] = {}
        self._table: int | None = None
        """The checksum of segments.csv as it was last written."""
        self._hands: BinaryIO | None = None
        self._whole_bytes = 0
        with ExitStack() as stack:
            if not self._draft:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(self.folder, WRITING, wait=False))
                self._hands = stack.enter_context((self.folder / names.HANDS).open("xb"))
                self._whole_bytes = self._hands.write(tables.hands_header(manifest).encode())
            self._log_file = stack.enter_context((self.folder / names.OBSERVATIONS).open("xb"))
            self._states = stack.enter_context((self.folder / names.STATES).open("xb"))
            self._log = LogWriter(self._log_file, len(manifest.tools))
            self._files = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.abandon()

    @property
    def events(self) -> tuple[Event, ...]:
        return self._events.events

    def log(self, record: Record) -> None:
        self._rows.note(record, self._log.add(record))
        self._events.note(record)

    def add(self, states: Iterable[HandState]) -> None:
        """Each after its record."""
        self._rows.add(states)
        if len(self._rows) >= ROWS_AT_ONCE:
            self._write_rows()

    def update(self, **fields: Any) -> None:
        """Changes fields of the manifest, such as `fps`, `dropped`, `problems` or `notes`."""
        fields |= {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
        self.manifest = replace(self.manifest, **fields)

    def checkpoint(self) -> None:
        """Brings a live folder up to date. Its summary goes on saying that it is incomplete."""
        self._write_rows()
        for file in self._log_file, self._states:
            file.flush()
            os.fsync(file.fileno())
        # This runs every second, all day: only new segments are formatted.
        self._lines = {
            segment: self._lines.get(segment) or tables.segment_line(segment, self.manifest)
            for segment in self._series(self._outline).segments()
        }
        text = tables.segments_text(self._lines.values(), self.manifest)
        self.update(events=self.events, checksums={names.SEGMENTS: zlib.crc32(text)})
        # On Windows a file that another program has open cannot be replaced. Next time, then.
        with suppress(PermissionError):
            write_json(self.folder / names.MANIFEST, self.manifest.to_json())
        with suppress(PermissionError):
            write_json(self.folder / names.SUMMARY, outline(self.manifest))
        with suppress(PermissionError):
            table = self.folder / names.SEGMENTS
            if commit.checksum(table) not in (None, self._table):
                commit.set_aside(table)
            write_bytes(table, text)
            self._table = zlib.crc32(text)

    def end(self) -> Manifest:
        """Closes the log, and returns the manifest to publish."""
        self._write_rows()
        self.update(events=self.events)
        if not self._draft:
            self.checkpoint()
            self.update(checksums={names.SEGMENTS: self._table})
            with suppress(PermissionError):
                write_json(self.folder / names.MANIFEST, self.manifest.to_json())
        self._hands = None
        self._files.close()
        return self.manifest

    def finish(self, report: Report, **fields: Any) -> Results:
        """`fields` are as for `update`; any `problems` leave the results incomplete."""
        self.update(**fields)
        manifest = self.end()
        if self._draft:
            return self._draft.publish(manifest, report)
        with Draft(self.folder) as draft:
            return draft.publish(manifest, report, keep_hands=True)

    def abandon(self) -> None:
        """After an error. A live folder stays as its last checkpoint left it."""
        with suppress(OSError):
            self._files.close()
        if self._hands:  # A full disk may have cut the table within a frame's two rows.
            self._hands = None
            with suppress(OSError):
                os.truncate(self.folder / names.HANDS, self._whole_bytes)

    def _write_rows(self) -> None:
        rows = self._rows.take()
        self._states.write(rows.tobytes())
        if self._hands:
            self._hands.write(
                "".join(tables.hands_text(self._series(rows), self.manifest)).encode()
            )
            self._hands.flush()
            self._whole_bytes = self._hands.tell()
        both = np.concatenate([self._outline, rows])
        begins = np.ones(len(both) + 2, bool)
        begins[1:-2] = both["after_outage"][1:] | np.diff(both["tool"], axis=0).any(axis=1)
        self._outline = both[begins[:-2] | begins[1:-1] | begins[2:]]
        start_s, end_s = self._series(self._outline).span
        frames = self.manifest.frames + len(rows)
        self.update(frames=frames, start_s=start_s, duration_s=round(end_s - start_s, 4))

    def _series(self, rows: Array) -> Series:
        return Series.from_rows(rows, self.manifest.tools, self.manifest.fps)
