"""A person's corrections, laid over the detector's states."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.hands.states import SIDES
from toolsight.stream.tracking.edits import (
    Confirm,
    Edit,
    Point,
    SetTool,
    SwapSides,
    added_tools,
    corrections,
)
from toolsight.stream.tracking.rows import UNKNOWN
from toolsight.stream.tracking.series import Series

Centres = tuple[Point | None, Point | None]


def corrected(series: Series, edits: Sequence[Edit]) -> Series:
    """Later edits go over earlier ones. `series` must hold the whole of any swap that it meets."""
    tools = tuple(dict.fromkeys([*series.tools, *added_tools(edits)]))
    if not (changes := corrections(edits)):
        return replace(series, tools=tools)
    names = "tool", "confidence", "source", "boxes", "scores"
    found = {name: getattr(series, name).copy() for name in names}
    said, checked = np.full_like(series.tool, UNKNOWN), np.zeros_like(series.checked)
    for change in changes:
        if isinstance(change, SwapSides):
            rows = series.rows_between(change.start_s, change.end_s)
            swapped = [said, checked]
            if _is_swapped(_centres(found["boxes"][rows]), change.centres):
                swapped += found.values()
            for values in swapped:
                values[rows] = values[rows, ::-1]
            continue
        for stretch in change.shown if isinstance(change, Confirm) else [change]:
            place = series.rows_between(stretch.start_s, stretch.end_s), SIDES.index(stretch.hand)
            said[place] = tools.index(stretch.tool) if stretch.tool else UNKNOWN
            checked[place] = True
    differs = checked & (said != found["tool"])
    found["tool"][differs] = said[differs]
    found["confidence"][differs] = said[differs] != UNKNOWN
    return replace(series, tools=tools, checked=checked, **found)


def anchored(edit: Edit, shown: Series) -> Edit:
    """The edit, with a note of what the person was looking at."""
    if isinstance(edit, SwapSides):
        left, right = _centres(shown.between(edit.start_s, edit.end_s).boxes)
        return replace(edit, centres=(right, left))
    if isinstance(edit, Confirm):
        segments = shown.between(edit.start_s, edit.end_s).segments()
        own = (segment for segment in segments if edit.hand in (None, segment.side))
        return replace(edit, shown=tuple(SetTool(s.side, s.start_s, s.end_s, s.tool) for s in own))
    return edit


def widened(start_s: float, end_s: float, edits: Sequence[Edit]) -> tuple[float, float]:
    """The span that `corrected` needs in order to be right within this one."""
    for swap in reversed(corrections(edits)):
        if isinstance(swap, SwapSides) and swap.start_s < end_s and start_s < swap.end_s:
            start_s, end_s = min(start_s, swap.start_s), max(end_s, swap.end_s)
    return start_s, end_s


def _centres(boxes: Floats) -> Centres:
    def mean(own: Floats) -> Point | None:
        if not len(own := own[~np.isnan(own[:, 0])]):
            return None
        x1, y1, x2, y2 = own.mean(axis=0, dtype=np.float64).tolist()
        return (x1 + x2) / 2, (y1 + y2) / 2

    return mean(boxes[:, 0]), mean(boxes[:, 1])


def _is_swapped(centres: Centres, wanted: Centres) -> bool:
    def distance(given: Centres) -> float:
        apart = [math.dist(a, b) for a, b in zip(given, wanted, strict=True) if a and b]
        return sum(apart) / len(apart) if apart else math.inf

    return distance((centres[1], centres[0])) <= distance(centres)
