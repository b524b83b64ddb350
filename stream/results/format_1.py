"""Results of format 1, converted to today's.

They had no manifest and no edits: summary.json said what ran, hands.csv held the states with any
corrections in them, and the log knew only observations and outages without a time.
"""

import json
import math
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import (
    SIDES,
    Candidate,
    Hand,
    HandState,
    NotLooked,
    Observation,
)
from toolsight.stream.results import commit, names
from toolsight.stream.results.edit_log import EditLog, Line
from toolsight.stream.results.log import LogWriter, candidate_layout, open_log
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.source import routes_to
from toolsight.stream.text.reading import Row, canonical_name, read_table, read_text
from toolsight.stream.text.typed import parse_json
from toolsight.stream.tracking.edits import SetTool
from toolsight.stream.tracking.records import Fault, Outage, Record
from toolsight.stream.tracking.rows import ROWS_AT_ONCE, SOURCES, UNKNOWN, RowMaker
from toolsight.stream.tracking.series import TOLERANCE_S, Series
from toolsight.stream.tracking.tracker import Tracker

RECORD: Final = struct.Struct("<qdBB")
"""Frame (-1 for an outage), time, and how many candidates follow for each hand."""
MAX_HANDS_BYTES: Final = 1 << 30


@dataclass(frozen=True)
class _Source:
    path: Path


@dataclass(frozen=True)
class Summary:
    """What summary.json said beyond today's manifest."""

    format_version: int
    duration: float
    edited: bool = False
    source: _Source | None = None
    timeline_checksum: str | None = None
    """Written last, so unfinished results lack it."""


def read_manifest(path: Path) -> Manifest:
    text, folder, damaged = read_text(path), path.parent, f"{path} is damaged"
    summary: Summary = parse_json(text, Summary, damaged)
    if summary.format_version != 1:
        raise InputError(f"{folder} has lost its {names.MANIFEST}")
    manifest: Manifest = parse_json(text, Manifest, damaged)
    source, table = manifest.source, folder / names.SEGMENTS
    if source and summary.source:
        # The web app keeps uploads three levels below its library, which may have been renamed.
        video = summary.source.path
        moved = folder.resolve().parent.joinpath(*video.parts[-3:])
        source = replace(source, routes=routes_to([video, moved], folder))
    untouched = summary.timeline_checksum and _timeline_checksum(table) == summary.timeline_checksum
    return replace(
        manifest,
        source=source,
        duration_s=summary.duration,
        created=path.stat().st_mtime,
        finished=summary.timeline_checksum is not None,
        checksums={names.SEGMENTS: commit.checksum(table) if untouched else None},
    )


def convert(folder: Path, into: Path) -> None:
    """Writes the manifest, the log, the states and any edits."""
    manifest, edits = read_manifest(folder / names.SUMMARY), EditLog(into / names.EDITS)
    has_log = (folder / names.OBSERVATIONS).exists()
    if has_log:
        with (into / names.OBSERVATIONS).open("wb") as file:
            log = LogWriter(file, len(manifest.tools))
            rows = _rows(folder, manifest, ((r, log.add(r)) for r in _records(folder, manifest)))
    else:  # The tables can still be read and corrected.
        frames = ((NotLooked(*state[:2]), 0) for state in _states(folder, manifest))
        rows = _rows(folder, manifest, frames)
    if manifest.finished and len(rows) != manifest.frames:
        raise InputError(f"{folder} is damaged: it holds {len(rows)} of {manifest.frames} frames")
    if parse_json(read_text(folder / names.SUMMARY), Summary, folder).edited:
        detectors = shown = Series.from_rows(rows, manifest.tools, manifest.fps)
        if has_log:
            tracker = Tracker(manifest.settings.smoothing, manifest.tools, manifest.region)
            states = tracker.follow(_records(folder, manifest))
            detectors = Series.of(states, _records(folder, manifest), manifest.tools)[: len(rows)]
        # A corrected tool was written with confidence 1, or left blank.
        marked = (shown.confidence == 1) | ((shown.tool == UNKNOWN) & (detectors.tool != UNKNOWN))
        if found := _stretches(shown, marked):
            edits.append(Line(by=names.SEGMENTS, edits=found))
        rows["tool"][marked] = detectors.tool[marked]
        rows["confidence"][marked] = detectors.confidence[marked]
    rows.tofile(into / names.STATES)
    manifest = replace(manifest, frames=len(rows), exported=edits.revision)
    (into / names.MANIFEST).write_text(json.dumps(manifest.to_json()), encoding="utf-8")


def _rows(folder: Path, manifest: Manifest, logged: Iterable[tuple[Record, int]]) -> Array:
    """The states of hands.csv. `logged` holds each record with its place in the new log."""
    maker, states, parts = RowMaker(manifest.tools), _states(folder, manifest), []
    for record, place in logged:
        if isinstance(record, Outage | Fault):
            maker.note(record)
        elif state := next(states, None):
            if state.frame != record.frame:
                raise InputError(f"{folder / names.HANDS}: frame {state.frame} is out of order")
            maker.note(record, place)
            maker.add([state])
            if len(maker) >= ROWS_AT_ONCE:
                parts.append(maker.take())
    return np.concatenate([*parts, maker.take()])


def _stretches(shown: Series, marked: Array) -> tuple[SetTool, ...]:
    """Each segment that a person changed, whole, as a changed row is read today."""
    found = []
    for side, tool, start_s, end_s, _, _ in shown.segments():
        if marked[shown.rows_between(start_s, end_s), SIDES.index(side)].any():
            found.append(SetTool(side, start_s, end_s, tool))
    return tuple(found)


def _records(folder: Path, manifest: Manifest) -> Iterator[Record]:
    """The summary's events take their places among the frames."""
    events = sorted(manifest.events, key=lambda event: -event.start)

    def events_before(time_s: float, outage: Outage | None) -> Iterator[Record]:
        while events and events[-1].start < time_s - TOLERANCE_S:
            event = events.pop()
            if event.kind != "outage":
                yield Fault(event.kind, event.start, event.end, event.box)
            elif outage or time_s == math.inf:
                outage = Outage(event.start, event.reason or "")
        if outage:
            yield outage

    last_s, outage = 0.0, None
    for observation in _observations(folder / names.OBSERVATIONS):
        if observation is None:
            outage = Outage(last_s)
        else:
            yield from events_before(observation.time_s, outage)
            yield observation
            last_s, outage = observation.time_s, None
    yield from events_before(math.inf, outage)


def _observations(path: Path) -> Iterator[Observation | None]:
    file, tools = open_log(path)
    layout = candidate_layout(tools)
    with file:
        while len(record := file.read(RECORD.size)) == RECORD.size:
            frame, time_s, left, right = RECORD.unpack(record)
            size = (left + right) * layout.size
            if len(rows := file.read(size)) < size:
                return
            found = tuple(Candidate(row[:4], row[4:]) for row in layout.iter_unpack(rows))
            yield None if frame < 0 else Observation(frame, time_s, (found[:left], found[left:]))


def _states(folder: Path, manifest: Manifest) -> Iterator[HandState]:
    rows = read_table(folder / names.HANDS, names.HANDS_COLUMNS, MAX_HANDS_BYTES)
    try:
        for left, right in zip(rows, rows, strict=False):
            hands = _hand(left, manifest), _hand(right, manifest)
            if (hands[0].side, hands[1].side) != SIDES or left["frame"] != right["frame"]:
                raise right.error("each frame needs a left row and then a right row")
            yield HandState(int(left.number("frame")), left.number("time"), *hands)
    except InputError:
        if manifest.finished:  # A killed run may end in half a row.
            raise


def _hand(row: Row, manifest: Manifest) -> Hand:
    side, source = row["hand"].lower(), row["source"].lower()
    tool = row["tool"] if row["tool"] in manifest.tools else canonical_name(row["tool"]) or None
    if side not in SIDES or source not in SOURCES or tool not in (None, *manifest.tools):
        raise row.error(f"unknown hand, tool or source: {side!r}, {tool!r}, {source!r}")
    box = None
    if source != "absent":
        box = row.number("x1"), row.number("y1"), row.number("x2"), row.number("y2")
    return Hand(side, tool, row.number("confidence"), box, source)


def _timeline_checksum(table: Path) -> str | None:
    """None if the table has anything that toolsight did not write, such as a column of notes."""
    lines, ours = [], {*names.SEGMENTS_COLUMNS, "start_utc", "end_utc"}
    with suppress(InputError):
        for row in read_table(table, names.SEGMENTS_COLUMNS):
            if not row.cells.keys() <= ours:
                return None
            numbers = [round(row.number(column), 4) for column in names.SEGMENTS_COLUMNS[2:]]
            lines.append(f"{row['hand']},{row['tool']},{numbers}")
        return f"{zlib.crc32(''.join(sorted(lines)).encode()):08x}"
    return None
