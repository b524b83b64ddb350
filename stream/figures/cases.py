"""The cases of a recording: those found at idle gaps, as far as no person has said otherwise."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from toolsight.stream.figures import details
from toolsight.stream.figures.case_finder import IDLE_GAP_S, find_spans
from toolsight.stream.figures.doubt import doubt_within
from toolsight.stream.figures.model import Figures
from toolsight.stream.figures.summary import measure
from toolsight.stream.hands.states import Side
from toolsight.stream.tracking.edits import CaseDetails, CaseSpans, Edit
from toolsight.stream.tracking.series import TOLERANCE_S, Interval, Series

MIN_CASE_S: Final = 1.0
OWN_KEYS: Final = ("name", "moved_to", "whole")
"""With ratings, these describe one case. Who did what holds for both halves of a split one."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """An entry of `cases` in summary.json."""

    name: str
    start: float
    end: float
    person: str = ""
    group: str = ""
    task: str = ""
    date: str = ""
    """ISO 8601, with or without a time."""
    dominant_hand: Side | None = None
    """As a person stated it; the figures say what the video shows."""
    ratings: dict[str, float] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)
    """Any further columns."""
    marked: bool = False
    """A person, or a theatre's system, set its start and end."""
    open: bool = False
    """It was started and has not been ended."""
    whole: bool = False
    """A person says that nothing is missing, although it seems cut short."""
    moved_to: str = ""
    """In a feed's running record: the folder that holds this case, and stands for it."""
    figures: Figures

    @property
    def span(self) -> Interval:
        return Interval(self.start, self.end)


def summarise(
    series: Series, edits: Sequence[Edit] = (), whole: bool = True
) -> tuple[Figures, list[Case]]:
    """The figures of a recording, and its cases in order of time.

    A file is `whole`: without idle gaps it is one case. A feed in which nobody works has none.
    """
    marks = [edit for edit in edits if isinstance(edit, CaseSpans)]
    marked, claimed = _marked(marks)
    found = _found(series, claimed)
    if whole and not marks and len(found) <= 1:
        found = [_widened(found[0], series.span) if found else series.span]
    spans = {
        shown: span
        for span in sorted([*marked, *found])
        if len(series.between(*(shown := _clipped(span, series.span))))
    }
    figures = measure(series, list(spans))
    cases = []
    told = _details(list(spans), (edit for edit in edits if isinstance(edit, CaseDetails)))
    for number, ((shown, span), values) in enumerate(zip(spans.items(), told, strict=True), 1):
        part = series.between(*shown)
        own = figures
        if len(part) < len(series):
            own = measure(part, [part.span], doubt_within(figures.doubtful, part.span))
        cases.append(_case(f"Case {number}", shown, span, span in marked, values, own))
    return figures, cases


def _marked(marks: Iterable[CaseSpans]) -> tuple[list[Interval], list[Interval]]:
    """The cases that people have set, and the times in which they have decided."""
    cases: list[Interval] = []
    claimed: list[Interval] = []
    for mark in marks:
        region = _interval(mark.start_s, mark.end_s)
        cases = [case for case in _without(cases, region) if case.length_s >= MIN_CASE_S]
        cases += [_interval(*span) for span in mark.spans]
        claimed = [*_without(claimed, region), region]
    return cases, sorted(claimed)


def _without(spans: Iterable[Interval], region: Interval) -> list[Interval]:
    parts = []
    for span in spans:
        parts.append(Interval(span.start_s, min(span.end_s, region.start_s)))
        # What was open is ended by the next word on a time within it.
        if span.end_s < math.inf or region.start_s < span.start_s - TOLERANCE_S:
            parts.append(Interval(max(span.start_s, region.end_s), span.end_s))
    return [part for part in parts if part.length_s > 0]


def _found(series: Series, claimed: Sequence[Interval]) -> list[Interval]:
    found = []
    edges_s = [-math.inf, *(edge_s for region in claimed for edge_s in region), math.inf]
    for from_s, to_s in zip(edges_s[::2], edges_s[1::2], strict=True):
        for span in find_spans(series.between(from_s, to_s)):
            # The few seconds by which a button was pressed late or early are no case.
            beside = min(span.start_s - from_s, to_s - span.end_s) < MIN_CASE_S
            if not beside or span.length_s >= IDLE_GAP_S:
                found.append(_clipped(span, Interval(from_s, to_s)))
    return found


def _widened(case: Interval, whole: Interval) -> Interval:
    return Interval(
        whole.start_s if case.start_s - whole.start_s < IDLE_GAP_S else case.start_s,
        whole.end_s if whole.end_s - case.end_s < IDLE_GAP_S else case.end_s,
    )


def _details(spans: Sequence[Interval], edits: Iterable[CaseDetails]) -> list[dict[str, str]]:
    told: list[dict[str, str]] = [{} for _ in spans]
    for edit in edits:
        region = _interval(edit.start_s, edit.end_s)
        overlaps_s = [region.overlap_s(*span) for span in spans]
        if not any(overlaps_s):
            continue
        shared = {
            key: text
            for key, text in edit.values.items()
            if key not in OWN_KEYS and not key.startswith(details.RATING)
        }
        for values, span, overlap_s in zip(told, spans, overlaps_s, strict=True):
            if overlap_s > span.length_s / 2:
                values |= shared
        # A neighbour that merely touches a removed case must not inherit its person.
        best = overlaps_s.index(max(overlaps_s))
        if overlaps_s[best] > min(spans[best].length_s, region.length_s) / 4:
            told[best] |= edit.values
    return [{key: text for key, text in values.items() if text} for values in told]


def _case(
    name: str,
    shown: Interval,
    span: Interval,
    marked: bool,
    values: Mapping[str, str],
    figures: Figures,
) -> Case:
    further = {key: text for key, text in values.items() if key not in details.KNOWN}
    ratings = {
        key.removeprefix(details.RATING): rating
        for key, text in further.items()
        if key.startswith(details.RATING) and (rating := details.rating_value(text)) is not None
    }
    return Case(
        name=values.get("name", name),
        start=round(shown.start_s, 4),
        end=round(shown.end_s, 4),
        person=values.get("person", ""),
        group=values.get("group", ""),
        task=values.get("task", ""),
        date=values.get("date", ""),
        dominant_hand=details.SIDE_OF_WORD.get(values.get("dominant_hand", "")),
        ratings=ratings,
        details={key: text for key, text in further.items() if not key.startswith(details.RATING)},
        marked=marked,
        open=span.end_s == math.inf,
        whole="whole" in values,
        moved_to=values.get("moved_to", ""),
        figures=figures,
    )


def _interval(start_s: float, end_s: float | None) -> Interval:
    return Interval(start_s, math.inf if end_s is None else end_s)


def _clipped(span: Interval, bounds: Interval) -> Interval:
    return Interval(max(span.start_s, bounds.start_s), min(span.end_s, bounds.end_s))
