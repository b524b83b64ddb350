"""SVG path data for the report. Each drawing has a bounded size, or one shape per segment."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.figures.motion import POINTS_PER_S, Motion
from toolsight.stream.hands.states import Segment
from toolsight.stream.tracking.series import Interval, Series

MAX_COLUMNS: Final = 500
MAX_TICKS: Final = 9
TICK_STEPS_S: Final = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
MAX_PATH_POINTS: Final = 4000
EXCERPT_POINTS: Final = 5 * POINTS_PER_S


def ticks(span: Interval) -> list[int]:
    least_s = (span.end_s - span.start_s) / MAX_TICKS
    step = next((s for s in TICK_STEPS_S if s >= least_s), math.ceil(least_s / 3600) * 3600)
    return list(range(math.ceil(span.start_s / step) * step, int(span.end_s) + 1, step))


def tool_bars(segments: Iterable[Segment]) -> dict[str | None, str]:
    """One path per tool; x is seconds and y runs from 0 to 1."""
    spans: dict[str | None, list[tuple[float, float]]] = defaultdict(list)
    for segment in segments:
        spans[segment.tool].append((segment.start_s, segment.end_s))
    return {tool: bars(own) for tool, own in spans.items()}


def bars(spans: Iterable[tuple[float, float]]) -> str:
    return "".join(f"M{start_s:.2f} 0H{end_s:.2f}v1H{start_s:.2f}z" for start_s, end_s in spans)


def checked_bars(series: Series, hand: int) -> str:
    checked = series.checked[:, hand]
    firsts, lasts = series.runs(checked)
    starts_s, ends_s = series.times_s[firsts[checked[firsts]]], series.ends_s[lasts[checked[lasts]]]
    return bars(zip(starts_s, ends_s, strict=True))


def seen_area(series: Series, hand: int, span: Interval) -> str:
    """The share of each column in which the hand was seen."""
    seconds = max(math.ceil(span.end_s) - int(span.start_s), 1)
    step = math.ceil(seconds / MAX_COLUMNS)
    edges = np.arange(math.ceil(seconds / step) + 1) * step + int(span.start_s)
    seen_s, _ = np.histogram(series.times_s, edges, weights=series.lengths_s * series.seen[:, hand])
    edges = np.clip(edges, *span)
    shares = np.minimum(seen_s / np.maximum(np.diff(edges), 1e-9), 1)
    steps = (f"V{1 - share:.1f}H{edge:.2f}" for share, edge in zip(shares, edges[1:], strict=True))
    return f"M{edges[0]:.2f} 1{''.join(steps)}V1z"


def speed_columns(motion: Motion, span: Interval) -> tuple[Floats, Floats]:
    """The middle of each column, and its mean speed; NaN where the hand was not followed."""
    columns = int(np.clip((span.end_s - span.start_s) * POINTS_PER_S / 2, 1, MAX_COLUMNS))
    counts, edges = np.histogram(motion.times_s, columns, span)
    sums, _ = np.histogram(motion.times_s, columns, span, weights=motion.speeds)
    return (edges[:-1] + edges[1:]) / 2, np.where(counts, sums / np.maximum(counts, 1), np.nan)


def speed_area(times_s: Floats, speeds: Floats, top_speed: float) -> str:
    shapes = []
    known = np.flatnonzero(~np.isnan(speeds))
    depths = 1 - np.minimum(speeds / top_speed, 1)
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        if len(run):
            line = "".join(f"L{times_s[i]:.2f} {depths[i]:.2f}" for i in run)
            shapes.append(f"M{times_s[run[0]]:.2f} 1{line}V1z")
    return "".join(shapes)


def path_lines(
    motion: Motion, width_px: float, tools: Sequence[str]
) -> tuple[dict[str | None, str], bool]:
    """One path per tool, in pixels, and whether that is all of the hand's path.

    Of a long path, evenly spread pieces are kept: thinning its points would invent straight jumps.
    """
    every = max(math.ceil(len(motion.ticks) / MAX_PATH_POINTS), 1)
    kept = motion[np.arange(len(motion.ticks)) // EXCERPT_POINTS % every == 0]
    points: Array = (kept.points_xy * width_px).round().astype(int)
    breaks = np.flatnonzero(np.diff(kept.ticks) > 1) + 1
    names = [*tools, None]
    lines: dict[str | None, list[str]] = defaultdict(list)
    for piece, tool in zip(np.split(points, breaks), np.split(kept.tool, breaks), strict=True):
        if len(piece) > 1:
            lines[names[tool[0]]].append("M" + " ".join(map(str, piece.ravel().tolist())))
    return {tool: "".join(shapes) for tool, shapes in lines.items()}, every == 1
