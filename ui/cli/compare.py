"""toolsight compare"""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from toolsight.ui.cli import options
from toolsight.ui.cli.options import ResultsArgument
from toolsight.ui.cli.terminal import printable, say

app = typer.Typer()


@app.command()
def compare(
    results: ResultsArgument,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Columns: video, person, group, task, date, start, end."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="GROUP", help="Default: a group named reference or expert(s)."),
    ] = None,
    rank_unchecked: Annotated[
        bool, typer.Option("--rank-unchecked", help="Also rank cases with stretches in doubt.")
    ] = False,
    trainees: Annotated[
        bool, typer.Option("--trainees", help="Also write a page for each person.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder named comparison.")
    ] = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """One page over the cases of many results, with tables of cases and of sutures."""
    from toolsight.stream.report.comparison import folders, outputs
    from toolsight.stream.report.marks import IN_DOUBT

    comparison = folders.compare(results, roster, reference, rank_unchecked)
    names = (Path(f"comparison-{n}" if n > 1 else "comparison") for n in itertools.count(1))
    out = out or next(name for name in names if overwrite or not name.exists())
    page = outputs.save_comparison(comparison, out, overwrite, trainees)
    for note in comparison.notes:
        say(f"warning: {note}")
    flags = {flag for attempt in comparison.attempts for flag in attempt.flags}
    if IN_DOUBT in flags:
        say("check doubtful stretches in 'toolsight serve', or add --rank-unchecked")
    if folders.PENDING in flags:
        say("apply changes to segments.csv with 'toolsight report'")
    if not comparison.reference_group and any(task.groups for task in comparison.tasks):
        say("name the reference group with --reference")
    typer.echo(printable(outputs.comparison_text(comparison)))
    say(f"wrote {page} and {page.with_name(outputs.TABLE_NAME)}")
    for error in comparison.unreadable:
        say(f"error: {error}")
    if comparison.unreadable:
        raise typer.Exit(1)
