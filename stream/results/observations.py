"""What the detector saw, stored so that results can be rebuilt without it."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import Candidate, Observation

SIGNATURE: Final = b"toolsight observations\n"
FORMAT_VERSION: Final = 1
HEADER: Final = struct.Struct("<HH")
"""Format version, number of tools."""
RECORD: Final = struct.Struct("<qdBB")
"""Frame, time, and how many candidates follow for the left and the right hand."""
OUTAGE_FRAME: Final = -1


def _candidate_layout(tools: int) -> struct.Struct:
    # The detector's own precision, so that a rebuild gives the very same states.
    return struct.Struct(f"<{4 + tools}f")


class ObservationWriter:
    def __init__(self, path: Path, tools: int) -> None:
        self._candidate = _candidate_layout(tools)
        self._file = path.open("xb")
        self._file.write(SIGNATURE + HEADER.pack(FORMAT_VERSION, tools))

    def add(self, observation: Observation | None) -> None:
        """None marks an outage."""
        frame, time_s, (left, right) = observation[:3] if observation else (-1, 0.0, ((), ()))
        rows = [self._candidate.pack(*box, *scores) for box, scores in left + right]
        self._file.write(b"".join([RECORD.pack(frame, time_s, len(left), len(right)), *rows]))

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def read_observations(path: Path) -> Iterator[Observation | None]:
    """None stands for an outage. A last record that a killed run left half written is skipped."""
    if not path.is_file():
        raise InputError(f"{path}: no such file, so these results cannot be rebuilt")
    with path.open("rb") as file:
        signature, header = file.read(len(SIGNATURE)), file.read(HEADER.size)
        if signature != SIGNATURE or len(header) < HEADER.size:
            raise InputError(f"{path} does not hold toolsight's observations")
        version, tools = HEADER.unpack(header)
        if version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer toolsight: upgrade to read it")
        layout = _candidate_layout(tools)
        while len(record := file.read(RECORD.size)) == RECORD.size:
            frame, time_s, left, right = RECORD.unpack(record)
            size = (left + right) * layout.size
            if len(rows := file.read(size)) < size:
                return
            found = tuple(Candidate(row[:4], row[4:]) for row in layout.iter_unpack(rows))
            outage = frame == OUTAGE_FRAME
            yield None if outage else Observation(frame, time_s, (found[:left], found[left:]))
