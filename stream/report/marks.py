"""Why a case cannot be taken as a whole attempt."""

from dataclasses import dataclass, field, fields
from typing import Final, Self

from toolsight.stream.figures.case_finder import IDLE_GAP_S
from toolsight.stream.figures.cases import Case
from toolsight.stream.figures.tool_use import EDGE_S
from toolsight.stream.results.manifest import Event, Manifest
from toolsight.stream.tracking.series import Interval

IN_DOUBT: Final = "not checked"
BLINDING: Final = ("black", "frozen", "feed_black", "feed_frozen")
MAX_MISSING_S: Final = 2.0
MAX_MISSING_SHARE: Final = 0.02


@dataclass(frozen=True)
class ModelUsed:
    name: str
    sha256: str


@dataclass(frozen=True)
class SettingsUsed:
    smoother: str
    delay: float | str
    start: float = 0.0
    end: float | None = None
    network: str = "fast"
    looks: float | str | None = "all"
    mirror: bool = False


@dataclass(frozen=True)
class Recording:
    """What summary.json says of the recording around its cases. Lists read this file alone."""

    name: str
    toolsight: str
    model: ModelUsed
    settings: SettingsUsed
    start_s: float
    duration: float
    complete: bool
    edited: bool = False
    problems: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    start_utc_s: float | None = None
    created: float | None = None
    cases: list[Case] | None = None
    """None where the summary is older than cases, or its run is still going."""

    @classmethod
    def of(cls, manifest: Manifest, span: Interval, edited: bool, cases: list[Case]) -> Self:
        settings = manifest.settings.to_summary()
        return cls(
            manifest.name,
            manifest.toolsight,
            ModelUsed(manifest.model["name"], manifest.model["sha256"]),
            SettingsUsed(**{f.name: settings.get(f.name, f.default) for f in fields(SettingsUsed)}),
            span.start_s,
            span.length_s,
            manifest.complete,
            edited,
            list(manifest.problems),
            list(manifest.events),
            manifest.start_utc_s,
            manifest.created,
            cases,
        )


def marks_of(case: Case, recording: Recording) -> list[str]:
    """In words for a table. A case with any of them is not ranked."""
    figures = case.figures
    if not figures.detector_fits:
        marks = ["detector does not fit the camera"]
    elif not figures.procedure.active:
        marks = ["no tool seen"]
    else:
        marks = [f"{side} hand poorly seen" for side in figures.poorly_seen]
    if not case.whole:
        marks += _cut_short(case, recording)
    if figures.doubtful:
        marks.append(IN_DOUBT)
    return marks


def _cut_short(case: Case, recording: Recording) -> list[str]:
    procedure, settings, marks = case.figures.procedure, recording.settings, []
    end_s = recording.start_s + recording.duration
    # A run that was cut off spoils only its last case; damage may lie anywhere.
    is_last = end_s - case.end < IDLE_GAP_S
    if not recording.complete and (is_last or recording.start_utc_s is None):
        marks.append("incomplete")
    if case.open:
        marks.append("unfinished: not ended yet")
    elif procedure.stops_mid_work:
        marks.append("unfinished: ends with a tool in hand")
    if not procedure.active:
        return marks

    active = Interval(procedure.active.start, procedure.active.end)
    cut_before = settings.start > 0 and active.start_s - recording.start_s < IDLE_GAP_S
    cut_after = settings.end is not None and max(end_s, settings.end) - active.end_s < IDLE_GAP_S
    blind = (event for event in recording.events if event.kind in BLINDING)
    blind_s = sum(active.overlap_s(event.start, event.end or end_s) for event in blind)
    if procedure.outage_time + blind_s > max(MAX_MISSING_S, MAX_MISSING_SHARE * active.length_s):
        marks.append("partial: the picture was lost for a while")
    elif not case.marked and (cut_before or cut_after):
        marks.append("partial: only a part of the video was analysed")
    elif procedure.starts_mid_work and not _arrival_was_seen(case, recording):
        marks.append("partial: starts with a tool in hand")
    return marks


def _arrival_was_seen(case: Case, recording: Recording) -> bool:
    """Hands may come into view with their tools. Then nothing of the case is missing."""
    if case.marked:
        return recording.start_utc_s is not None
    return case.start > recording.start_s + EDGE_S
