"""Reads a segments.csv that a person may have edited, by its times, its frames or both."""

from collections.abc import Container, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.timeline import Run, Timeline, runs
from toolsight.stream.settings.analysis import parse_time
from toolsight.stream.text.reading import Row, canonical_name, read_table

Place = tuple[int, int]
"""The start and the stop of a `Run`."""

SIDE_OF_WORD: Final[dict[str, Side]] = {
    word: side for side in SIDES for word in (side, side[0], f"{side}_hand", f"{side}_handed")
}


def read_side(row: Row, column: str) -> Side:
    if side := SIDE_OF_WORD.get(canonical_name(row[column])):
        return side
    raise row.error(f"{column} must be left or right, not {row[column]!r}")


def read_segment_tools(
    path: Path, analysed: Timeline, model_tools: Sequence[str] | None = None
) -> dict[Side, list[str | None]]:
    """Each hand's tool in each analysed frame; None where no row names one.

    Where a changed row overlaps one that is as it was analysed, the changed one holds. With
    `model_tools`, the file must fit the analysis: no other tool, and no row outside its frames.
    """
    names = {canonical_name(tool): tool for tool in model_tools or ()}
    frames, middles_s = np.array(analysed.frames, float), _middles(analysed.times_s)
    original = {
        side: {(run.start, run.stop): run.tool for run in runs(analysed.tools[side])}
        for side in SIDES
    }
    kept: list[tuple[Side, Run]] = []
    changed: list[tuple[Side, Run, Row]] = []
    for row in read_table(path, ("hand", "tool")):
        side, word = read_side(row, "hand"), canonical_name(row["tool"])
        tool = None if word in ("", "unknown") else names.get(word, word)
        if model_tools is not None and tool and word not in names:
            raise row.error(f"the tool must be {', '.join(model_tools)} or blank, not {tool!r}")
        place = _place(row, frames, middles_s, original[side])
        if place in original[side] and original[side][place] == tool:
            kept.append((side, Run(tool, *place)))
        elif place[0] < place[1]:
            changed.append((side, Run(tool, *place), row))
        elif model_tools is not None:
            raise row.error("this segment covers none of the analysed frames")
    if not kept and not changed:
        raise InputError(f"{path} has no segment within the analysed frames")

    changed.sort(key=lambda entry: (entry[0], entry[1].start))
    for (side, run, row), (next_side, next_run, next_row) in pairwise(changed):
        if side == next_side and next_run.start < run.stop:
            raise next_row.error(f"this segment overlaps the one in line {row.line}")
    tools: dict[Side, list[str | None]] = {side: [None] * len(frames) for side in SIDES}
    for side, run in (*dict.fromkeys(kept), *(entry[:2] for entry in changed)):
        tools[side][run.start : run.stop] = [run.tool] * (run.stop - run.start)
    return tools


def _middles(times_s: Sequence[float]) -> Floats:
    """A frame belongs to the segment that holds its middle. Outages do not stretch a frame."""
    gaps = np.pad(np.diff(times_s), 1, "edge") if len(times_s) > 1 else np.full(2, 0.002)
    middles: Floats = np.array(times_s) + np.minimum(gaps[:-1], gaps[1:]) / 2
    return middles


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
