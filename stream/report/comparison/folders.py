"""Results folders and a roster in, a comparison out."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.attempts import flags_of, values_of
from toolsight.stream.report.comparison.roster import read_roster
from toolsight.stream.report.comparison.tasks import Comparison, compare_summaries
from toolsight.stream.report.stored import (
    find_results,
    is_finished,
    reading_summary,
    segments_were_changed,
)
from toolsight.stream.results.folder import Results


def compare(
    results: PathLike | Iterable[PathLike],
    roster: PathLike | None = None,
    reference_group: str | None = None,
) -> Comparison:
    """Takes results folders, or folders that hold them. One that is unreadable is left out."""
    entries = read_roster(Path(roster)) if roster else ()
    summaries, unreadable = {}, []
    for folder in find_results(results):
        try:
            summaries[folder] = _summary(Results(folder))
        except InputError as error:
            unreadable.append(str(error))
    if not summaries:
        raise InputError(unreadable[0] if unreadable else "there are no results to compare")
    comparison = compare_summaries(summaries, entries, reference_group)
    return replace(comparison, unreadable=tuple(unreadable))


def _summary(results: Results) -> dict[str, Any]:
    if not is_finished(results):
        raise InputError(
            f"{results.folder} is unfinished: 'toolsight report --out' makes a whole copy"
        )
    with reading_summary(results):
        summary = results.summary | {"corrections_pending": segments_were_changed(results)}
        # Tried here, so that a damaged summary leaves out its own video alone.
        flags_of(summary)
        values_of(summary, "right")
    return summary
