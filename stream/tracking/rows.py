"""States as rows of a fixed size, which are quick to write one by one and to read as arrays."""

import math
import struct
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Final, get_args

import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.hands.states import BoxSource, HandState, NotLooked, Observation
from toolsight.stream.tracking.records import Outage, Record

UNKNOWN: Final = -1
SOURCES: Final[tuple[BoxSource, ...]] = get_args(BoxSource)
ROWS_AT_ONCE: Final = 1024
NO_BOX: Final = (math.nan,) * 4


def row_type(tools: int) -> np.dtype[np.void]:
    """`place` is where the frame's record lies in the log."""
    return np.dtype(
        [
            ("frame", "<i8"),
            ("time_s", "<f8"),
            ("place", "<u8"),
            ("after_outage", "?"),
            ("general", "?"),
            ("spare", "<u2"),  # So that the floats are aligned, which NumPy reads faster.
            ("scores", "<f4", (2, tools)),
            ("tool", "<i2", 2),
            ("source", "<u2", 2),
            ("confidence", "<f4", 2),
            ("boxes", "<f4", (2, 4)),
        ]
    )


class RowMaker:
    """Joins each state with what its record said. Give it a frame's record before its state."""

    def __init__(self, tools: Sequence[str]) -> None:
        self._type = row_type(len(tools))
        self._of_record = struct.Struct(f"<qdQ??2x{2 * len(tools)}f")
        self._of_state = struct.Struct("<hhHH10f")
        self._tools = {tool: index for index, tool in enumerate(tools)} | {None: UNKNOWN}
        self._sources = {source: index for index, source in enumerate(SOURCES)}
        self._nothing, self._not_looked = (0.0,) * len(tools), (math.nan,) * (2 * len(tools))
        self._after_outage = self._general = False
        self._waiting: deque[bytes] = deque()
        self._rows: list[bytes] = []

    def __len__(self) -> int:
        return len(self._rows)

    def note(self, record: Record, place: int = 0) -> None:
        if isinstance(record, NotLooked):
            scores: tuple[float, ...] = self._not_looked
        elif isinstance(record, Observation):
            left, right = (own[0].scores if own else self._nothing for own in record.candidates)
            scores = left + right
            self._general = record.network == "general"
        else:
            self._after_outage |= isinstance(record, Outage)
            return
        about = record.frame, record.time_s, place, self._after_outage, self._general
        self._waiting.append(self._of_record.pack(*about, *scores))
        self._after_outage = False

    def add(self, states: Iterable[HandState]) -> None:
        tools, sources = self._tools, self._sources
        for _, _, left, right in states:
            hands = self._of_state.pack(
                *(tools[left.tool], tools[right.tool], sources[left.source], sources[right.source]),
                *(left.confidence, right.confidence),
                *(left.box or NO_BOX),
                *(right.box or NO_BOX),
            )
            self._rows.append(self._waiting.popleft() + hands)

    def take(self) -> Array:
        """The rows made since the last call."""
        rows, self._rows = self._rows, []
        return np.frombuffer(b"".join(rows), self._type)
