"""states.bin: the smoothed states before any edit, as rows that are read as arrays."""

import bisect
import math
import struct
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import InputError
from toolsight.stream.tracking.rows import row_type

MARGIN: Final = 2
"""Rows read beyond a span, from which the lengths of its first and last frames follow."""
TIME: Final = struct.Struct("<8xd")


def read_rows(
    path: Path, tools: int, count: int, start_s: float = -math.inf, end_s: float = math.inf
) -> Array:
    """The first `count` rows, or those around a span. Reading a span costs only its length."""
    kind = row_type(tools)
    if not path.is_file() or path.stat().st_size < count * kind.itemsize:
        raise InputError(f"{path} is missing or cut short: rebuilding the results makes it again")
    with path.open("rb", buffering=0) as file:

        def time_of(row: int) -> float:
            file.seek(row * kind.itemsize)
            return float(TIME.unpack(file.read(TIME.size))[0])

        first, stop = (bisect.bisect_left(range(count), t, key=time_of) for t in (start_s, end_s))
        first, stop = max(first - MARGIN, 0), min(stop + MARGIN, count)
        file.seek(first * kind.itemsize)
        return np.fromfile(file, kind, max(stop - first, 0))
