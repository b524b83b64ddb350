"""Reads a segments.csv that a person may have edited, by its times, its frames or both."""

from collections.abc import Container, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.figures.details import SIDE_OF_WORD
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.settings.analysis import parse_time
from toolsight.stream.text.reading import Row, canonical_name, read_table
from toolsight.stream.tracking.edits import SetTool
from toolsight.stream.tracking.series import UNKNOWN, Series

Place = tuple[int, int]
"""The first of some analysed frames, which are counted from 0, and one past the last."""


class _Run(NamedTuple):
    side: Side
    start: int
    stop: int
    tool: str | None


def read_side(row: Row, column: str) -> Side:
    if side := SIDE_OF_WORD.get(canonical_name(row[column])):
        return side
    raise row.error(f"{column} must be left or right, not {row[column]!r}")


def read_segment_tools(
    path: Path, analysed: Series, model_tools: Sequence[str] | None = None
) -> dict[Side, list[str | None]]:
    """Each hand's tool in each analysed frame; None where no row names one.

    Where a changed row overlaps one that is as it was analysed, the changed one holds. With
    `model_tools`, the file must fit the analysis: no other tool, and no row outside its frames.
    """
    kept, changed = _read_runs(path, analysed, model_tools)
    tools: dict[Side, list[str | None]] = {side: [None] * len(analysed) for side in SIDES}
    for side, start, stop, tool in (*kept, *changed):
        tools[side][start:stop] = [tool] * (stop - start)
    return tools


def read_corrections(
    path: Path, written: Series, tools: Sequence[str], finished: bool
) -> list[SetTool]:
    """How the file differs from the timeline that it was written from.

    A changed row counts as a whole, so that all of it holds under another smoother or model.
    """
    kept, changed = _read_runs(path, written, tools)
    uncovered = written.tool != UNKNOWN
    for side, start, stop, _ in (*kept, *changed):
        uncovered[start:stop, SIDES.index(side)] = False
    for hand, side in enumerate(SIDES):
        for first, last in zip(*written.runs(uncovered[:, hand]), strict=True):
            # The table of a killed run may end before its states do.
            covered_later = any(run.side == side and run.start > last for run in (*kept, *changed))
            if uncovered[first, hand] and (finished or covered_later):
                changed.append(_Run(side, first, last + 1, None))
    names = np.array([*written.tools, None])
    return [
        SetTool(side, float(written.times_s[start]), float(written.ends_s[stop - 1]), tool)
        for side, start, stop, tool in changed
        if (names[written.tool[start:stop, SIDES.index(side)]] != tool).any()
    ]


def _read_runs(
    path: Path, analysed: Series, model_tools: Sequence[str] | None
) -> tuple[list[_Run], list[_Run]]:
    """The rows that are as they were analysed, and the others."""
    names = {canonical_name(tool): tool for tool in model_tools or ()}
    # A frame belongs to the segment that holds its middle.
    frames, middles_s = analysed.frames.astype(float), (analysed.times_s + analysed.ends_s) / 2
    original: dict[Side, dict[Place, str | None]] = {side: {} for side in SIDES}
    for side, tool, _, _, first, last in analysed.segments():
        original[side][int(frames.searchsorted(first)), int(frames.searchsorted(last + 1))] = tool
    kept: dict[_Run, None] = {}
    changed: list[tuple[_Run, Row]] = []
    for row in read_table(path, ("hand", "tool")):
        side, word = read_side(row, "hand"), canonical_name(row["tool"])
        tool = None if word in ("", "unknown") else names.get(word, word)
        if model_tools is not None and tool and word not in names:
            raise row.error(f"the tool must be {', '.join(names.values())} or blank, not {tool!r}")
        place = _place(row, frames, middles_s, original[side])
        if place in original[side] and original[side][place] == tool:
            kept[_Run(side, *place, tool)] = None
        elif place[0] < place[1]:
            changed.append((_Run(side, *place, tool), row))
        elif model_tools is not None:
            raise row.error("this segment covers none of the analysed frames")
    if not kept and not changed:
        raise InputError(f"{path} has no segment within the analysed frames")
    changed.sort(key=lambda entry: entry[0][:2])
    for (run, row), (next_run, next_row) in pairwise(changed):
        if run.side == next_run.side and next_run.start < run.stop:
            raise next_row.error(f"this segment overlaps the one in line {row.line}")
    return list(kept), [run for run, _ in changed]


def _place(row: Row, frames: Array, middles_s: Floats, original: Container[Place]) -> Place:
    """Of times and frames that disagree, the pair that the user changed holds."""
    by_time = by_frame = None
    if row["start"] and row["end"]:
        by_time = _between(row, middles_s, _seconds(row, "start"), _seconds(row, "end"))
    if row["start_frame"] and row["end_frame"]:
        first, last = row.number("start_frame"), row.number("end_frame")
        if first % 1 or last % 1:
            raise row.error(f"frames are whole numbers, not {first:g} and {last:g}")
        by_frame = _between(row, frames, first, last, beyond=1)
    if by_time is None or by_frame is None:
        if place := by_time or by_frame:
            return place
        raise row.error("a segment needs start and end, or start_frame and end_frame")
    if (by_time in original) != (by_frame in original):
        return by_frame if by_time in original else by_time
    if max(abs(a - b) for a, b in zip(by_time, by_frame, strict=True)) > 1:
        raise row.error("its times and its frames disagree: leave the wrong pair blank")
    return by_frame


def _between(row: Row, values: Array, start: float, end: float, beyond: int = 0) -> Place:
    if not 0 <= start <= end:
        raise row.error(f"a segment cannot run from {start:g} to {end:g}")
    return int(values.searchsorted(start)), int(values.searchsorted(end + beyond))


def _seconds(row: Row, column: str) -> float:
    if ":" not in row[column]:
        return row.number(column)
    try:
        return parse_time(row[column].replace(",", "."))
    except SettingsError as error:
        raise row.error(str(error)) from None
