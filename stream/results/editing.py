"""Storing edits. Any thread or process may, also while a feed is being recorded."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.figures.cases import Case
from toolsight.stream.figures.details import checked_details
from toolsight.stream.figures.model import Figures
from toolsight.stream.results import commit, names
from toolsight.stream.results.edit_log import Line
from toolsight.stream.results.folder import Results
from toolsight.stream.results.locks import CHANGING, locked
from toolsight.stream.results.summary import review, summary_text
from toolsight.stream.text.writing import write_text, writing_to
from toolsight.stream.tracking.corrections import anchored, corrected
from toolsight.stream.tracking.edits import (
    AddMask,
    CaseDetails,
    Confirm,
    Correction,
    Edit,
    SetTool,
    SwapSides,
    added_tools,
)
from toolsight.stream.tracking.series import Series

UNFINISHED: Final = ".unfinished-"


class Edited(NamedTuple):
    """The recording after a step."""

    action_id: int
    series: Series
    figures: Figures
    cases: list[Case]


def edit(results: Results | PathLike, *edits: Edit, by: str = "") -> Edited:
    """Stores edits as one step. summary.json follows at once; `rebuild` makes the rest follow.

    Args:
        results: The results, or their folder.
        edits: Applied in this order, over all earlier ones.
        by: Who made them.
    """
    results = _opened(results)
    return _follow(results, store(results, *edits, by=by))


def undo(results: Results | PathLike, action_id: int, by: str = "") -> Edited:
    """Takes one step back, and leaves all later ones in force.

    Args:
        results: The results, or their folder.
        action_id: From `edit`, or from `Results.history`.
        by: Who does so.
    """
    return _switch(_opened(results), action_id, Line(by=by, undo=action_id))


def redo(results: Results | PathLike, action_id: int, by: str = "") -> Edited:
    """Puts an undone step back in its place.

    Args:
        results: The results, or their folder.
        action_id: The one that was passed to `undo`.
        by: Who does so.
    """
    return _switch(_opened(results), action_id, Line(by=by, redo=action_id))


def store(results: Results, *edits: Edit, by: str = "") -> int:
    """As `edit`, but computes no figures. Returns the action's id."""
    if not edits:
        raise InputError("there is no edit to store")
    upgrade(results)
    with writing_to(results.folder), locked(results.folder, CHANGING):
        before, manifest = results.edits(), results.manifest
        naming = [*before, *(new for new in edits if not isinstance(new, SetTool))]
        tools = list(dict.fromkeys([*manifest.tools, *added_tools(naming)]))
        ready: list[Edit] = []
        for new in edits:
            if isinstance(new, SetTool) and new.tool and new.tool not in tools:
                raise InputError(f"the tool must be one of {', '.join(tools)}, not {new.tool!r}")
            if isinstance(new, CaseDetails):
                new = replace(new, values=checked_details(new.values))
            if isinstance(new, AddMask):
                _check_mask(new, manifest.picture_wh)
            if isinstance(new, Correction) and not len(results.series(new.start_s, new.end_s)):
                raise InputError(f"no frame lies between {new.start_s:g} s and {new.end_s:g} s")
            if isinstance(new, Confirm | SwapSides):
                new = anchored(new, corrected(results.unedited(), [*before, *ready]))
            ready.append(new)
        return results.edit_log.append(Line(by=by, edits=tuple(ready)))


def import_table(results: Results) -> bool:
    """Stores the changes to segments.csv as edits, if there are any."""
    if not results.corrections_in_table():
        return False
    upgrade(results)
    with writing_to(results.folder), locked(results.folder, CHANGING):
        table = commit.checksum(results.path(names.SEGMENTS))
        if found := results.corrections_in_table():
            results.edit_log.append(Line(by=names.SEGMENTS, edits=tuple(found), table=table))
    return True


def upgrade(results: Results) -> None:
    """Gives results of format 1 their manifest, log, states and edits. The tables stay."""
    if not results.is_format_1:
        return
    folder = results.folder
    if not results.manifest.finished:
        raise OutputError(f"{folder} is unfinished, and may still be written to: rebuild a copy")
    with writing_to(folder), locked(folder, CHANGING):
        if not results.is_format_1:
            return
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=folder) as scratch:
            new = Path(scratch, "new")
            shutil.copytree(results.stored(names.MANIFEST).parent, new)
            new.chmod(folder.stat().st_mode)
            converted = Results(folder, draft=new)
            write_text(new / names.SUMMARY, summary_text(converted, review(converted)))
            commit.commit(new, folder, (), {})


def _opened(results: Results | PathLike) -> Results:
    return results if isinstance(results, Results) else Results(results)


def _check_mask(mask: AddMask, picture_wh: tuple[int, int]) -> None:
    x1, y1, _, _ = mask.box
    if not (0 <= x1 < picture_wh[0] and 0 <= y1 < picture_wh[1]):
        raise InputError(f"the mask {mask.box} lies outside the picture of {picture_wh} pixels")


def _switch(results: Results, action_id: int, line: Line) -> Edited:
    upgrade(results)
    with writing_to(results.folder), locked(results.folder, CHANGING):
        if action_id not in (action.id for action in results.history()):
            raise InputError(f"{results.folder} has no edit numbered {action_id}")
        results.edit_log.append(line)
    return _follow(results, action_id)


def _follow(results: Results, action_id: int) -> Edited:
    with writing_to(results.folder), locked(results.folder, CHANGING):
        found = review(results)
        if results.manifest.finished:
            with suppress(OSError):  # The edit is safe, and the next rebuild catches up.
                write_text(results.path(names.SUMMARY), summary_text(results, found))
    return Edited(action_id, *found)
