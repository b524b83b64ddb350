"""Writes a roster into the recordings that it names, so that identity stays with each of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.report.comparison.folders import open_results
from toolsight.stream.report.comparison.matching import match_results, roster_edits
from toolsight.stream.report.comparison.roster import read_roster
from toolsight.stream.report.stored_cases import read_cases
from toolsight.stream.results.editing import edit


class Imported(NamedTuple):
    folders: list[Path]
    """Those that were edited."""
    notes: list[str]
    problems: list[str]
    """One for each line or folder that could not be used."""


def import_roster(
    roster: PathLike, results: PathLike | Iterable[PathLike], replace: bool = False, by: str = ""
) -> Imported:
    """Stores each line as edits of its recording. A bad line does not stop the others.

    Args:
        roster: A table with the columns `video` and `person`, and any others.
        results: Results folders, or folders that hold them.
        replace: Also change cases that name another person already.
        by: Who does so.
    """
    entries, problems = read_roster(Path(roster))
    opened, errors = open_results(results)
    matching = match_results(entries, opened)
    problems += [*errors, *matching.problems]
    folders = []
    for one, own in matching.entries.items():
        try:
            told, refused = roster_edits(own, *read_cases(one), replace)
            problems += refused
            if told:
                edit(one, *told, by=by)
                folders.append(one.folder)
        except (InputError, OutputError) as error:
            problems.append(str(error))
    return Imported(folders, matching.notes, problems)
