"""SVG path data for the report. Each drawing has a bounded size, or one shape per segment."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.hands.states import Segment
from toolsight.stream.report.motion import Motion
from toolsight.stream.report.sightings import Sightings
from toolsight.stream.report.tool_use import Interval
from toolsight.stream.report.track import POINTS_PER_S, Stretch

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
    bars: dict[str | None, list[str]] = defaultdict(list)
    for segment in segments:
        bars[segment.tool].append(
            f"M{segment.start_s:.2f} 0H{segment.end_s:.2f}v1H{segment.start_s:.2f}z"
        )
    return {tool: "".join(shapes) for tool, shapes in bars.items()}


def seen_area(hand: Sightings, span: Interval) -> str:
    """The share of each column in which the hand was seen."""
    seconds = max(math.ceil(span.end_s) - int(span.start_s), 1)
    step = math.ceil(seconds / MAX_COLUMNS)
    edges = np.arange(math.ceil(seconds / step) + 1) * step + int(span.start_s)
    seen_s, _ = np.histogram(np.array(hand.seconds), edges, weights=np.array(hand.seen_s))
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


def excerpts(stretches: Sequence[Stretch]) -> tuple[list[Stretch], bool]:
    """The path in short pieces, and whether that is all of it.

    Of a long path, evenly spread pieces are kept: thinning its points would invent straight jumps.
    """
    every = math.ceil(sum(len(stretch.points_xy) for stretch in stretches) / MAX_PATH_POINTS)
    pieces = [
        Stretch(start_s + at / POINTS_PER_S, tool, points[at : at + EXCERPT_POINTS + 1])
        for start_s, tool, points in stretches
        for at in range(0, len(points) - 1, EXCERPT_POINTS)
    ]
    return pieces[:: max(every, 1)], every <= 1


def path_lines(stretches: Iterable[Stretch]) -> dict[str | None, str]:
    """One path per tool, in pixels."""
    lines: dict[str | None, list[str]] = defaultdict(list)
    for _, tool, points in stretches:
        whole: Array = points.round().astype(int)
        lines[tool].append("M" + " ".join(map(str, whole.ravel().tolist())))
    return {tool: "".join(shapes) for tool, shapes in lines.items()}
