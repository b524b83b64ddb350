"""A page for one trainee. It names nobody else, and gives no grade."""

from dataclasses import dataclass
from datetime import date

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.charts import trend
from toolsight.stream.report.comparison.feedback import Difference, largest_differences, range_text
from toolsight.stream.report.comparison.links import Link
from toolsight.stream.report.comparison.measures import FIGURES
from toolsight.stream.report.comparison.people import folded
from toolsight.stream.report.comparison.tasks import Comparison, Task
from toolsight.stream.report.rendering import render
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking import edits
from toolsight.stream.tracking.edits import Note


@dataclass(frozen=True)
class Practice:
    """One person's work at one task."""

    task: Task
    attempts: list[Attempt]
    """Oldest first."""
    latest: Attempt | None
    """The latest that is not flagged."""
    differences: list[Difference]
    notes: list[tuple[Attempt, Note]]


def trainee_page(comparison: Comparison, person: str, link: Link | None = None) -> str:
    """One person's attempts against the reference range, as a self-contained page.

    Args:
        comparison: What `compare` returned.
        person: Letter case and spacing do not matter.
        link: Gives the address of an attempt's report, or of a time in it. Default: no links.
    """
    names = [name for name in comparison.people if folded(name) == folded(person)]
    if not names:
        raise SettingsError(f"no case is credited to {person!r}")
    practices = [
        _practice(task, own)
        for task in comparison.tasks
        if (own := [attempt for attempt in task.attempts if attempt.person == names[0]])
    ]
    return render(
        "trainee.html",
        person=names[0],
        practices=practices,
        figures=[figure for figure in FIGURES if figure.noise and figure.heading != "Speed"],
        trend=trend,
        day=_day,
        range_text=range_text,
        link=link or (lambda attempt, time_s: None),
    )


def _practice(task: Task, attempts: list[Attempt]) -> Practice:
    attempts = sorted(attempts, key=lambda attempt: attempt.number or 0)
    latest = next((attempt for attempt in reversed(attempts) if not attempt.flags), None)
    differences = []
    if latest and task.reference_range:
        series = Results(latest.folder).series(*latest.case.span)
        differences = largest_differences(latest, task, series)
    notes = [(attempt, note) for attempt in attempts for note in _notes(attempt)]
    return Practice(task, attempts, latest, differences, notes)


def _day(attempt: Attempt) -> str:
    if attempt.date:
        return str(attempt.date.date())
    created = attempt.recording.created
    return f"added {date.fromtimestamp(created)}" if created else ""


def _notes(attempt: Attempt) -> list[Note]:
    try:
        notes = edits.notes(Results(attempt.folder).edits())
    except InputError:  # Removed since it was listed.
        return []
    return [note for note in notes if attempt.case.start <= note.time_s <= attempt.case.end]
