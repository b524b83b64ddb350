"""Results folders and a roster in, a comparison out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.attempts import Attempt, attempts_of
from toolsight.stream.report.comparison.matching import match_results, roster_edits
from toolsight.stream.report.comparison.roster import Entry, read_roster
from toolsight.stream.report.comparison.tasks import Comparison, compare_attempts
from toolsight.stream.report.stored_cases import cases_with, read_cases
from toolsight.stream.results.folder import Results, find_results

UNLISTED: Final = "not in the roster"
PENDING: Final = "segments.csv changed, but not applied yet"


def compare(
    results: PathLike | Iterable[PathLike],
    roster: PathLike | None = None,
    reference_group: str | None = None,
    rank_unchecked: bool = False,
) -> Comparison:
    """Compares the cases of many recordings. No folder is changed.

    Args:
        results: Results folders, or folders that hold them. An unreadable one is left out.
        roster: A table of who did which task in each video, for cases that do not say so.
        reference_group: The group that others are measured against. By default, one named
            `reference`, `expert` or `experts`.
        rank_unchecked: Also rank cases whose doubtful stretches nobody has checked.
    """
    entries, problems = read_roster(Path(roster)) if roster else ([], [])
    opened, errors = open_results(results)
    matching = match_results(entries, opened)
    attempts = []
    # The roster's order settles which attempt came first where dates do not.
    for one in dict.fromkeys([*matching.entries, *opened]):
        try:
            attempts += _attempts(one, matching.entries.get(one, ()), problems)
        except InputError as error:
            errors.append(str(error))
    if not attempts:
        raise InputError(errors[0] if errors else "there are no cases to compare")

    folders = Counter(name for name, _ in {(a.name, a.folder) for a in attempts})
    for attempt in attempts:
        if folders[attempt.name] > 1:
            attempt.name = f"{attempt.folder.parent.as_posix()}/{attempt.name}"
        if roster and not attempt.person:
            attempt.task = UNLISTED
            attempt.flags.append(UNLISTED)
    comparison = compare_attempts(attempts, reference_group, rank_unchecked)
    return replace(
        comparison,
        notes=[*matching.notes, *comparison.notes],
        unreadable=(*errors, *problems, *matching.problems),
    )


def open_results(paths: PathLike | Iterable[PathLike]) -> tuple[list[Results], list[str]]:
    """The results at or below these paths, and an error for each that cannot be opened."""
    opened, errors = [], []
    for folder in find_results(paths):
        try:
            opened.append(Results(folder))
        except InputError as error:
            errors.append(str(error))
    return opened, errors


def _attempts(results: Results, entries: Sequence[Entry], problems: list[str]) -> list[Attempt]:
    cases = None
    if entries:
        recording, stored = read_cases(results)
        told, refused = roster_edits(entries, recording, stored)
        problems += refused
        cases = cases_with(results, told)
    attempts = attempts_of(results, cases)
    if results.pending_corrections:
        for attempt in attempts:
            attempt.flags.append(PENDING)
    return attempts
