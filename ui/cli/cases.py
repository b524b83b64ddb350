"""toolsight cases"""

import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.settings.analysis import parse_time
from toolsight.ui.cli import options
from toolsight.ui.cli.options import ResultsArgument
from toolsight.ui.cli.terminal import for_each, printable, progress_bar, say

if TYPE_CHECKING:
    from toolsight.stream.figures.cases import Case
    from toolsight.stream.results.folder import Results
    from toolsight.stream.tracking.edits import Edit

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="cases", help="List, mark, describe and save a recording's cases.")

TIME_HELP = "Seconds, m:ss or h:mm:ss."
Folder = Annotated[Path, typer.Argument(metavar="RESULTS", help="A results folder.")]
Number = Annotated[int, typer.Argument(metavar="CASE", help="Its number in 'cases list'.")]
Time = Annotated[str, typer.Argument(metavar="TIME", help=TIME_HELP)]
TimeOption = Annotated[str | None, typer.Option(metavar="TIME", help=TIME_HELP)]


@commands.command("list")
def list_(results: ResultsArgument, as_json: options.JsonOption = False) -> None:
    """Show the cases."""
    from toolsight.stream.report.stored_cases import read_cases
    from toolsight.stream.results.folder import Results, find_results

    def show(folder: Path) -> None:
        if as_json:
            cases = list(map(asdict, read_cases(Results(folder))[1]))
            typer.echo(json.dumps({"folder": str(folder), "cases": cases}))
        else:
            _show(Results(folder))

    for_each(find_results(results), show)


@commands.command()
def start(results: Folder, time: Time) -> None:
    """Start a case. It lasts until the next one, or until it is ended."""
    from toolsight.stream.cases.changes import start_case

    _change(results, lambda one, cases: start_case(cases, parse_time(time), one.series().span))


@commands.command()
def end(results: Folder, time: Time) -> None:
    """End the last case that started before this time."""
    from toolsight.stream.cases.changes import end_case

    _change(results, lambda _, cases: end_case(cases, parse_time(time)))


@commands.command()
def trim(results: Folder, case: Number, start: TimeOption = None, end: TimeOption = None) -> None:
    """Move a case's start, its end or both."""
    from toolsight.stream.cases.changes import trim_case

    if start is None and end is None:
        raise SettingsError("give --start, --end or both")
    start_s, end_s = (None if time is None else parse_time(time) for time in (start, end))
    _change(results, lambda _, cases: trim_case(cases, case, start_s, end_s))


@commands.command()
def split(results: Folder, case: Number, time: Time) -> None:
    """Make two cases of one."""
    from toolsight.stream.cases.changes import split_case

    _change(results, lambda _, cases: split_case(cases, case, parse_time(time)))


@commands.command()
def join(results: Folder, first: Number, last: Number) -> None:
    """Make one case of two, and of all that lies between them."""
    from toolsight.stream.cases.changes import join_cases

    _change(results, lambda _, cases: join_cases(cases, first, last))


@commands.command()
def remove(results: Folder, case: Number) -> None:
    """Count a case's time as idle. Nothing is deleted."""
    from toolsight.stream.cases.changes import remove_case

    _change(results, lambda _, cases: remove_case(cases, case))


@commands.command()
def find(
    results: Folder,
    gap: Annotated[float, typer.Option(metavar="SECONDS", help="With no tool in hand.")] = 20.0,
) -> None:
    """Find all cases anew, at idle gaps of another length."""
    from toolsight.stream.cases.changes import find_cases

    _change(results, lambda one, _: find_cases(one.series(), gap))


@commands.command()
def name(results: Folder, case: Number, name: str) -> None:
    """Name a case."""
    set_(results, case, [f"name={name}"])


@commands.command("set")
def set_(
    results: Folder,
    case: Number,
    values: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")],
) -> None:
    """Set person, group, task, date, dominant_hand, whole, rating:SCALE or any further column."""
    from toolsight.stream.cases.changes import describe_case

    if bare := [text for text in values if "=" not in text]:
        raise SettingsError(f"write KEY=VALUE, as in person=T01, not {bare[0]!r}")
    typed = dict(text.split("=", 1) for text in values)
    _change(results, lambda _, cases: describe_case(cases, case, typed))


@commands.command()
def note(results: Folder, time: Time, text: str) -> None:
    """Add a note at a moment of the video. The trainee's page shows it."""
    from toolsight.stream.tracking.edits import Note

    def add(one: "Results", _: object) -> "list[Edit]":
        span = one.series().span
        if not span.start_s <= (time_s := parse_time(time)) <= span.end_s:
            raise InputError(f"the recording runs from {span.start_s:.0f} to {span.end_s:.0f} s")
        return [Note(uuid.uuid4().hex, time_s, text)]

    _change(results, add)


@commands.command()
def undo(results: Folder) -> None:
    """Take back the last change to a recording's cases or notes."""
    from toolsight.stream.results import editing
    from toolsight.stream.results.folder import Results
    from toolsight.stream.tracking.edits import CaseDetails, CaseSpans, Note

    one = Results(results)
    for action in reversed(one.history()):
        if not action.undone and isinstance(action.edits[0], CaseSpans | CaseDetails | Note):
            editing.undo(one, action.id)
            return _follow(one)
    raise InputError(f"{results} has no change to its cases that could be undone")


@commands.command()
def roster(
    table: Annotated[Path, typer.Argument(metavar="CSV", help="Columns: video, person, others.")],
    results: ResultsArgument,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also change cases that name another person.")
    ] = False,
) -> None:
    """Write a roster into the recordings that it names."""
    from toolsight.stream.cases.roster_import import import_roster
    from toolsight.stream.results.folder import Results

    folders, notes, problems = import_roster(table, results, replace)
    for folder in folders:
        _follow(Results(folder))
    for kind, texts in ("warning", notes), ("error", problems):
        for text in texts:
            say(f"{kind}: {text}")
    if problems or not folders:
        raise typer.Exit(1)


@commands.command()
def save(
    results: Folder,
    numbers: Annotated[
        list[int] | None, typer.Argument(metavar="[CASE]...", help="Default: all.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder a case.")] = Path("cases"),
    no_video: Annotated[bool, typer.Option("--no-video", help="Skip the clip.")] = False,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Write each case's own report and clip."""
    from toolsight.stream.cases.outputs import save_case
    from toolsight.stream.report.stored_cases import read_cases
    from toolsight.stream.results.folder import Results

    one = Results(results)

    def save_one(number: int) -> None:
        folder = out / f"{results.resolve().name}-case-{number}"
        with progress_bar(folder.name) as progress:
            save_case(
                one, number, folder, clip=not no_video, overwrite=overwrite, progress=progress
            )
        typer.echo(printable(folder))

    for_each(numbers or range(1, len(read_cases(one)[1]) + 1), save_one)


def _change(folder: Path, change: "Callable[[Results, Sequence[Case]], list[Edit]]") -> None:
    from toolsight.stream.report.stored_cases import read_cases
    from toolsight.stream.results.editing import edit
    from toolsight.stream.results.folder import Results

    results = Results(folder)
    edit(results, *change(results, read_cases(results)[1]))
    _follow(results)


def _follow(results: "Results") -> None:
    from toolsight.stream.analysis.rebuilding import refresh

    if results.manifest.finished:
        refresh(results.folder)
    _show(results)


def _show(results: "Results") -> None:
    from toolsight.stream.cases.listing import cases_text

    typer.echo(printable(cases_text(results)))
