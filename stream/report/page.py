"""report.html: one page that needs nothing but, for playing, the video beside it."""

import math
from dataclasses import dataclass, replace
from typing import Final, NamedTuple
from urllib.parse import quote

import numpy as np

from toolsight.stream.distortions.kinds import ADVICE
from toolsight.stream.figures import tool_use
from toolsight.stream.figures.cases import Case
from toolsight.stream.figures.model import Figures, HandFigures
from toolsight.stream.figures.summary import motions_of
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.report import drawings
from toolsight.stream.report.marks import IN_DOUBT, Recording, marks_of
from toolsight.stream.report.rendering import render
from toolsight.stream.report.stored_cases import case_title, numbered_case, read_cases
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Event
from toolsight.stream.results.summary import Review, review
from toolsight.stream.tracking import edits
from toolsight.stream.tracking.series import Interval, Series

MAX_LISTED: Final = 200
MAX_EVENTS_LISTED: Final = 20
CLOSE_UP_S: Final = 60
CLOSE_UP_FROM_S: Final = 300
"""In a longer video, a short segment is narrower than a few pixels of the whole timeline."""
EVENT_TITLES: Final = {"moved": "camera moved", "misfit": "model does not fit"}
EVENT_COLOURS: Final = {
    "out_of_focus": "#8e5bd0",
    "overexposed": "#e0a800",
    "dark": "#3f51b5",
    "hazy": "#2aa7b8",
    "moved": "#d0409a",
}
OTHER_EVENT_COLOUR: Final = "#d6452a"


class Video(NamedTuple):
    address: str
    start_s: float
    """The recording's time at which it begins."""
    outdated: bool = False


@dataclass(frozen=True)
class _Lane:
    """One hand's part of the page. The texts are SVG path data."""

    side: Side
    figures: HandFigures
    seconds: dict[str | None, float]
    bars: dict[str | None, str]
    doubt_bars: str
    checked_bars: str
    seen_area: str
    speed_area: str
    path_lines: dict[str | None, str]
    whole_path: bool


def render_report(results: Results, found: Review | None = None) -> str:
    """The page of a whole recording. `found` spares computing its figures again."""
    series, figures, cases = found or review(results)
    manifest = results.manifest
    edited = bool(edits.corrections(results.edits()))
    recording = Recording.of(manifest, series.span, edited, cases)
    video = None
    if manifest.video:
        video = Video(f"./{quote(manifest.video)}", series.span.start_s, manifest.video_outdated)
    return _page(results, recording, recording.name, series, figures, cases, video)


def case_report(
    results: Results, number: int, video: str | None = None, video_start_s: float | None = None
) -> str:
    """The page of one case. Its times are those of the recording.

    Args:
        results: The recording.
        number: The case's place in it, from 1.
        video: The address of footage to play.
        video_start_s: The recording's time at which that begins. Default: the case's start.
    """
    recording, cases = read_cases(results)
    case = numbered_case(cases, number)
    footage = None
    if video:
        footage = Video(video, case.start if video_start_s is None else video_start_s)
    title = case_title(recording.name, case, number, len(cases))
    series = results.series(*case.span)
    recording = replace(recording, edited=bool(series.checked.any()))
    return _page(results, recording, title, series, case.figures, [case], footage)


def _page(
    results: Results,
    recording: Recording,
    title: str,
    series: Series,
    figures: Figures,
    cases: list[Case],
    video: Video | None,
) -> str:
    manifest, segments = results.manifest, series.segments()
    span = Interval(series.span.start_s, max(series.span.end_s, series.span.start_s + 0.01))
    tools = sorted({s.tool for s in segments}, key=lambda tool: (not tool, tool == EMPTY, tool))
    lanes, top_speed = _lanes(series, figures, span)
    events = _events(recording.events, span)
    return render(
        "report.html",
        title=title,
        recording=recording,
        manifest=manifest,
        frames=len(series),
        utc=None if manifest.start_utc_s is None else manifest.utc(span.start_s),
        figures=figures,
        procedure=figures.procedure,
        cases=cases,
        marks=lambda case: [mark for mark in marks_of(case, recording) if mark != IN_DOUBT],
        video=video,
        lanes=lanes,
        tools=tools,
        changes=sorted(
            change for side in SIDES for change in tool_use.tool_changes(segments, side)
        ),
        notes=[n for n in edits.notes(results.edits()) if span.start_s <= n.time_s <= span.end_s],
        events=events,
        event_kinds=list(dict.fromkeys(event.kind for event in events)),
        event_title=lambda kind: EVENT_TITLES.get(kind, kind.replace("_", " ")),
        event_colour=lambda kind: EVENT_COLOURS.get(kind, OTHER_EVENT_COLOUR),
        advice=ADVICE,
        max_listed=MAX_LISTED,
        max_events=MAX_EVENTS_LISTED,
        span=span,
        place=lambda time_s: f"{min(max((time_s - span.start_s) / span.length_s, 0), 1):.3%}",
        ticks=drawings.ticks(span),
        top_speed=top_speed,
        close_up_s=CLOSE_UP_S if span.length_s > CLOSE_UP_FROM_S else None,
        script_data={
            "span": span,
            "videoStart": video.start_s if video else 0,
            "tools": tools,
            "doubtful": [[doubt.hand, doubt.start, doubt.end] for doubt in figures.doubtful],
            "segments": {
                side: [
                    [round(s.start_s, 2), round(s.end_s, 2), tools.index(s.tool)]
                    for s in tool_use.of_hand(segments, side)
                ]
                for side in SIDES
            },
        },
    )


def _lanes(series: Series, figures: Figures, span: Interval) -> tuple[list[_Lane], int]:
    """Also returns the speed at the top of their charts."""
    width_px, segments = figures.procedure.hand_width_px or 1.0, series.segments()
    motions = motions_of(series, [span], width_px)
    speeds = {side: drawings.speed_columns(motions[side], span) for side in SIDES}
    # One wild swing must not flatten all the rest.
    usual_speed = np.quantile(np.nan_to_num([speed for _, speed in speeds.values()]), 0.995)
    top_speed = max(math.ceil(usual_speed), 1)
    lanes = []
    for hand, side in enumerate(SIDES):
        own = figures.hands[side]
        lanes.append(
            _Lane(
                side,
                own,
                {None: own.unknown_time} | dict(own.time_per_tool.items()),
                drawings.tool_bars(tool_use.of_hand(segments, side)),
                drawings.bars((d.start, d.end) for d in figures.doubtful if d.hand == side),
                drawings.checked_bars(series, hand),
                drawings.seen_area(series, hand, span),
                drawings.speed_area(*speeds[side], top_speed),
                *drawings.path_lines(motions[side], width_px, series.tools),
            )
        )
    return lanes, top_speed


def _events(events: list[Event], span: Interval) -> list[Event]:
    """Those within the span. One that lasted to the end of a run has no end of its own."""
    ended = (replace(event, end=event.end or max(span.end_s, event.start)) for event in events)
    return [e for e in ended if e.start <= span.end_s and span.start_s <= (e.end or 0)]
