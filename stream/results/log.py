"""The append-only log of records, from which everything else can be made without the detector."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Final

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import Candidate, NotLooked, Observation
from toolsight.stream.tracking.records import Fault, Outage, Record

SIGNATURE: Final = b"toolsight observations\n"
FORMAT_VERSION: Final = 2
HEADER: Final = struct.Struct("<HH")
"""Format version, number of tools."""
RECORD: Final = struct.Struct("<BqdBH")
"""Kind, frame, time, the number of left candidates, and the bytes that follow."""
FAST, GENERAL, NOT_LOOKED, OUTAGE, FAULT = range(1, 6)
END: Final = b"\n"
"""Closes each record, so that the zeros which a power cut may leave do not complete one."""
MAX_REASON: Final = 500


def candidate_layout(tools: int) -> struct.Struct:
    # The detector's own precision, so that a rebuild gives the very same states.
    return struct.Struct(f"<{4 + tools}f")


class LogWriter:
    def __init__(self, file: BinaryIO, tools: int) -> None:
        self._file, self._candidate = file, candidate_layout(tools)
        self._place = file.write(SIGNATURE + HEADER.pack(FORMAT_VERSION, tools))

    def add(self, record: Record) -> int:
        """Returns the record's place, from which `read_log` can start."""
        if isinstance(record, NotLooked):
            content = RECORD.pack(NOT_LOOKED, *record, 0, 0)
        elif isinstance(record, Observation):
            frame, time_s, (left, right), network = record
            rest = b"".join([self._candidate.pack(*box, *scores) for box, scores in left + right])
            kind = GENERAL if network == "general" else FAST
            content = RECORD.pack(kind, frame, time_s, len(left), len(rest)) + rest
        elif isinstance(record, Outage):
            rest = json.dumps(record.reason[:MAX_REASON]).encode()
            content = RECORD.pack(OUTAGE, -1, record.time_s, 0, len(rest)) + rest
        else:
            rest = json.dumps([record.kind, record.end, record.box], default=float).encode()
            content = RECORD.pack(FAULT, -1, record.start, 0, len(rest)) + rest
        place = self._place
        self._place += self._file.write(content + END)
        return place


def open_log(path: Path) -> tuple[BinaryIO, int]:
    """The file, just past its header, and the number of tools."""
    if not path.is_file():
        raise InputError(f"{path}: no such file, so these results cannot be rebuilt")
    file = path.open("rb")
    signature, header = file.read(len(SIGNATURE)), file.read(HEADER.size)
    if signature != SIGNATURE or len(header) < HEADER.size:
        file.close()
        raise InputError(f"{path} does not hold toolsight's observations")
    return file, HEADER.unpack(header)[1]


def read_log(path: Path, place: int = 0) -> Iterator[Record]:
    """A last record that a killed run left half written is skipped."""
    file, tools = open_log(path)
    layout = candidate_layout(tools)
    with file:
        file.seek(place or file.tell())
        while len(start := file.read(RECORD.size)) == RECORD.size:
            kind, frame, time_s, left, size = RECORD.unpack(start)
            if (rest := file.read(size + 1))[size:] != END:
                return
            try:
                yield _record(kind, frame, time_s, left, rest[:size], layout)
            except (ValueError, TypeError, struct.error):
                raise InputError(f"{path} is damaged before byte {file.tell()}") from None


def _record(
    kind: int, frame: int, time_s: float, left: int, rest: bytes, layout: struct.Struct
) -> Record:
    if kind == NOT_LOOKED:
        return NotLooked(frame, time_s)
    if kind in (FAST, GENERAL):
        found = tuple([Candidate(row[:4], row[4:]) for row in layout.iter_unpack(rest)])
        hands = found[:left], found[left:]
        return Observation(frame, time_s, hands, "fast" if kind == FAST else "general")
    if kind == OUTAGE:
        return Outage(time_s, json.loads(rest))
    name, end, box = json.loads(rest)
    return Fault(name, time_s, end, box and tuple(box))
