"""report.html: one page that needs nothing but, for playing, the video beside it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final
from urllib.parse import quote

import numpy as np

from toolsight.stream.hands.states import EMPTY, SIDES, Segment
from toolsight.stream.report import drawings, tool_use
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.report.motion import Motion
from toolsight.stream.report.rendering import render
from toolsight.stream.report.tool_use import Interval

MAX_LISTED: Final = 200
MAX_EVENTS_LISTED: Final = 20
CLOSE_UP_S: Final = 60
CLOSE_UP_FROM_S: Final = 300
"""In a longer video, a short segment is narrower than a few pixels of the whole timeline."""


def render_report(
    summary: Mapping[str, Any], segments: Sequence[Segment], figures: ProcedureFigures
) -> str:
    """`summary` holds the entries of `figures.summarise` too."""
    start_s = min((segment.start_s for segment in segments), default=summary["start_s"])
    span = Interval(start_s, max([start_s + 0.01, *(segment.end_s for segment in segments)]))
    motions = {side: figures.motion(side) for side in SIDES}
    speeds = {side: drawings.speed_columns(motions[side], span) for side in SIDES}
    # One wild swing must not flatten all the rest.
    usual_speed = np.quantile(np.nan_to_num([speed for _, speed in speeds.values()]), 0.995)
    top_speed = max(math.ceil(usual_speed), 1)
    tools = sorted(
        {segment.tool for segment in segments}, key=lambda tool: (not tool, tool == EMPTY, tool)
    )
    timelines = {side: tool_use.of_hand(segments, side) for side in SIDES}
    hands = []
    for side in SIDES:
        pieces, whole = drawings.excerpts(list(figures.sightings[side].track.stretches()))
        stored = summary["hands"][side]
        hands.append(
            stored
            | {
                "side": side,
                "seconds": stored["time_per_tool"] | {None: stored["unknown_time"]},
                "bars": drawings.tool_bars(timelines[side]),
                "seen_area": drawings.seen_area(figures.sightings[side], span),
                "speed_area": drawings.speed_area(*speeds[side], top_speed),
                "path_lines": drawings.path_lines(pieces),
                "whole_path": whole,
            }
        )
    sutures = [_suture(suture, motions.values()) for suture in summary["procedure"]["sutures"]]
    changes = sorted(change for side in SIDES for change in tool_use.tool_changes(segments, side))
    length_s = span.end_s - span.start_s
    return render(
        "report.html",
        summary=summary,
        procedure=summary["procedure"],
        video=summary["video"] and quote(summary["video"]),
        hands=hands,
        tools=tools,
        sutures=sutures,
        changes=changes,
        # A problem that lasted to the end of a run may have no end of its own.
        events=[e | {"end": e["end"] or max(span.end_s, e["start"])} for e in summary["events"]],
        max_listed=MAX_LISTED,
        max_events=MAX_EVENTS_LISTED,
        span=span,
        length_s=length_s,
        place=lambda time_s: f"{min(max((time_s - start_s) / length_s, 0), 1):.3%}",
        ticks=drawings.ticks(span),
        top_speed=top_speed,
        close_up_s=CLOSE_UP_S if length_s > CLOSE_UP_FROM_S else None,
        script_data={
            "span": span,
            "videoStart": start_s,
            "tools": tools,
            "segments": {
                side: [[round(s.start_s, 2), round(s.end_s, 2), tools.index(s.tool)] for s in own]
                for side, own in timelines.items()
            },
        },
    )


def _suture(stored: dict[str, float], motions: Iterable[Motion]) -> dict[str, Any]:
    during = [motion.between(stored["start"], stored["end"]) for motion in motions]
    return stored | {
        "length_s": stored["end"] - stored["start"],
        "motion": [motion.path_length if motion.followed_s else None for motion in during]
        + [motion.movements if motion.followed_s else None for motion in during],
    }
