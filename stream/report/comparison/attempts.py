"""A case as one row of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from toolsight.stream.figures.cases import Case
from toolsight.stream.hands.states import Side
from toolsight.stream.report.comparison.measures import Figure, Values, values_of
from toolsight.stream.report.marks import Recording, marks_of
from toolsight.stream.report.stored_cases import case_title, read_cases
from toolsight.stream.results.folder import Results


@dataclass
class Attempt:
    folder: Path
    name: str
    values: Values
    """By the key of each of `FIGURES`."""
    flags: list[str]
    """Why it is not ranked, and left out of medians and trends."""
    edited: bool
    dominant_hand: Side | None
    case: Case = field(repr=False)
    case_number: int
    """Its place in its recording, from 1."""
    recording: Recording = field(repr=False)
    person: str = ""
    group: str = ""
    task: str = ""
    date: datetime | None = None
    number: int | None = None
    """Its place among this person's attempts at the task, from 1."""
    rank: int | None = None
    """By active duration within its task; 1 is the shortest."""

    def text(self, figure: Figure) -> str:
        """The figure as it is printed: with a question mark while doubt could change it."""
        value = self.values[figure.key]
        unsure = value is not None and figure.key in self.case.figures.uncertain
        return f"{figure.text(value)}?" if unsure else figure.text(value)


def attempts_of(results: Results, cases: Sequence[Case] | None = None) -> list[Attempt]:
    """One for each case of a recording; `cases` may stand in for the stored ones."""
    recording, stored = read_cases(results)
    cases = stored if cases is None else cases
    name, attempts = results.folder.absolute().name, []
    if name in ("", ".."):
        name = results.folder.resolve().name
    for number, case in enumerate(cases, 1):
        if case.moved_to:
            continue
        hand = case.dominant_hand or case.figures.procedure.dominant_hand
        attempt = Attempt(
            results.folder,
            case_title(name, case, number, len(cases)),
            values_of(case.figures, hand),
            marks_of(case, recording),
            recording.edited,
            hand,
            case,
            number,
            recording,
            case.person,
            case.group,
            case.task,
            _date(case, recording),
        )
        attempts.append(attempt)
    return attempts


def _date(case: Case, recording: Recording) -> datetime | None:
    """A feed knows when its cases took place."""
    try:
        return datetime.fromisoformat(case.date).replace(tzinfo=None)
    except ValueError:
        if recording.start_utc_s is None:
            return None
        return datetime.fromtimestamp(round(recording.start_utc_s + case.start))
