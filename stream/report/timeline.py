"""Each hand's tool, frame by frame."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from toolsight.stream.hands.states import Side


class Run(NamedTuple):
    """A tool held over some of the analysed frames, which are counted from 0 without gaps."""

    tool: str | None
    start: int
    stop: int
    """One past the last frame."""


class Timeline(NamedTuple):
    """The frames that were analysed, and each hand's tool in them."""

    frames: Sequence[int]
    times_s: Sequence[float]
    tools: dict[Side, list[str | None]]


def runs(tools: Iterable[str | None]) -> list[Run]:
    found: list[Run] = []
    for tool, frames in groupby(tools):
        start = found[-1].stop if found else 0
        found.append(Run(tool, start, start + len(list(frames))))
    return found


def checksum(segments: Iterable[Sequence[Any]]) -> str:
    """Of the rows of segments.csv, whichever way a spreadsheet sorted them or wrote the numbers."""
    rows = sorted(
        f"{side},{tool or ''},{[float(round(number, 4)) for number in numbers]}"
        for side, tool, *numbers in segments
    )
    return f"{zlib.crc32(''.join(rows).encode()):08x}"
