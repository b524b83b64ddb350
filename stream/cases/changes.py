"""Changes to a recording's cases, each as the edits that `toolsight.edit` stores in one step.

Cases count from 1, in order of time. Times are seconds on the recording's clock.
"""

import math
from collections.abc import Mapping, Sequence

from toolsight.stream.errors import InputError
from toolsight.stream.figures.case_finder import find_spans
from toolsight.stream.figures.cases import MIN_CASE_S, Case
from toolsight.stream.figures.details import RATING, checked_details
from toolsight.stream.report.comparison.people import folded
from toolsight.stream.report.stored_cases import numbered_case
from toolsight.stream.report.wording import clock
from toolsight.stream.tracking.edits import CaseDetails, CaseSpans, Edit
from toolsight.stream.tracking.series import TOLERANCE_S, Interval, Series


def start_case(cases: Sequence[Case], at_s: float, recorded: Interval) -> list[Edit]:
    """Within a case, this splits it. Else the new one lasts until the next, or stays open."""
    if not recorded.start_s <= at_s <= recorded.end_s:
        raise InputError(f"{_between(recorded)}, so no case can start at {at_s:g} s")
    for number, case in enumerate(cases, 1):
        if case.start <= at_s < case.end or (case.open and at_s >= case.start):
            return split_case(cases, number, at_s)
    end_s = next((case.start for case in cases if case.start > at_s), None)
    _check_length(at_s, end_s)
    return [CaseSpans(at_s, end_s, ((at_s, end_s),))]


def end_case(cases: Sequence[Case], at_s: float) -> list[Edit]:
    """Ends the last case that started before this time."""
    started = sum(case.start < at_s for case in cases)
    if not started:
        raise InputError(f"no case has started by {clock(at_s)}")
    return trim_case(cases, started, end_s=at_s)


def trim_case(
    cases: Sequence[Case], number: int, start_s: float | None = None, end_s: float | None = None
) -> list[Edit]:
    """Moves either end, inwards or outwards. What is cut off belongs to no case."""
    case = numbered_case(cases, number)
    start_s = case.start if start_s is None else start_s
    end_s = _end_s(case) if end_s is None else end_s
    _check_length(start_s, end_s)
    wanted = Interval(start_s, math.inf if end_s is None else end_s)
    for place, other in enumerate(cases, 1):
        if place != number and wanted.overlap_s(*other.span) > TOLERANCE_S:
            raise InputError(f"that would overlap case {place}: trim that one first, or join them")
    if wanted.overlap_s(*case.span) < min(MIN_CASE_S, case.span.length_s):
        raise InputError(f"case {number} runs from {clock(case.start)} to {clock(case.end)}")
    until_s = None if end_s is None else max(end_s, case.end)
    return [
        CaseSpans(min(start_s, case.start), until_s, ((start_s, end_s),)),
        CaseDetails(start_s, end_s, _told(case, number)),
    ]


def split_case(cases: Sequence[Case], number: int, at_s: float) -> list[Edit]:
    """Both parts keep the person and the task. The name and the ratings stay with the longer."""
    case = numbered_case(cases, number)
    end_s = _end_s(case)
    _check_length(case.start, at_s)
    _check_length(at_s, end_s)
    return [CaseSpans(case.start, end_s, ((case.start, at_s), (at_s, end_s)))]


def join_cases(cases: Sequence[Case], first: int, last: int) -> list[Edit]:
    """With all that lies between them. Where their details differ, the earlier one's hold."""
    first, last = sorted((first, last))
    start_s, end_s = numbered_case(cases, first).start, _end_s(numbered_case(cases, last))
    if first == last:
        raise InputError("joining takes two different cases")
    people = {folded(case.person): case.person for case in cases[first - 1 : last] if case.person}
    if len(people) > 1:
        raise InputError(f"these cases are by {' and '.join(people.values())}: correct that first")
    values: dict[str, str] = {}
    for number in range(first, last + 1):
        told = _told(cases[number - 1], number)
        values |= {key: text for key, text in told.items() if not values.get(key)}
    return [CaseSpans(start_s, end_s, ((start_s, end_s),)), CaseDetails(start_s, end_s, values)]


def remove_case(cases: Sequence[Case], number: int) -> list[Edit]:
    """Its time then counts as idle. No video and no record is deleted."""
    case = numbered_case(cases, number)
    blanks = dict.fromkeys([*_told(case, number), "whole"], "")
    return [CaseSpans(case.start, case.end, ()), CaseDetails(case.start, case.end, blanks)]


def describe_case(cases: Sequence[Case], number: int, values: Mapping[str, str]) -> list[Edit]:
    """Sets `name`, `person`, `group`, `task`, `date`, `dominant_hand`, `whole`, `rating:SCALE` or
    any further column. A blank value clears its key."""
    case = numbered_case(cases, number)
    if not values:
        raise InputError("there is nothing to set")
    return [CaseDetails(case.start, case.end, checked_details(values))]


def find_cases(series: Series, gap_s: float) -> list[Edit]:
    """Replaces all cases with those that idle gaps of this length give."""
    if not MIN_CASE_S <= gap_s < math.inf:
        raise InputError(f"the gap must be {MIN_CASE_S:g} s or more, not {gap_s:g}")
    if not (spans := find_spans(series, gap_s)):
        raise InputError("no tool is held for long enough to make a case")
    return [CaseSpans(*series.span, tuple((span.start_s, span.end_s) for span in spans))]


def _told(case: Case, number: int) -> dict[str, str]:
    """Said again with a new span, so that nothing is taken over from whatever lay there before."""
    return {
        "name": "" if case.name == f"Case {number}" else case.name,
        "person": case.person,
        "group": case.group,
        "task": case.task,
        "date": case.date,
        "dominant_hand": case.dominant_hand or "",
        **{RATING + scale: str(rating) for scale, rating in case.ratings.items()},
        **case.details,
    }


def _end_s(case: Case) -> float | None:
    return None if case.open else case.end


def _check_length(start_s: float, end_s: float | None) -> None:
    if end_s is not None and not end_s - start_s >= MIN_CASE_S:
        raise InputError(
            f"a case cannot run from {start_s:g} s to {end_s:g} s: it needs {MIN_CASE_S:g} s"
        )


def _between(recorded: Interval) -> str:
    return f"the recording runs from {clock(recorded.start_s)} to {clock(recorded.end_s)}"
