"""toolsight timeline"""

from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.timelines import Format
from toolsight.ui.cli import options
from toolsight.ui.cli.options import ResultsArgument
from toolsight.ui.cli.terminal import for_each, printable, say

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="timeline", help="Exchange timelines with BORIS, ELAN and T# files.")

RangesOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="That hand's lines of 'first_frame last_frame tool'."),
]
FpsOption = Annotated[
    float | None,
    typer.Option("--fps", metavar="RATE", help="Frame ranges count at this rate, not the video's."),
]
GapsEmptyOption = Annotated[
    bool, typer.Option("--gaps-empty", help="Where the timeline names no tool, the hand is empty.")
]


@commands.command()
def export(
    results: ResultsArgument,
    form: Annotated[Format, typer.Option("--format", help="vts: frame ranges with T0 to T3.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write here.")] = Path("timelines"),
    fps: FpsOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Write each recording's timeline, with its corrections, for another program."""
    from toolsight.stream.results.folder import find_results
    from toolsight.stream.timelines.exchange import export_timeline

    def export_one(folder: Path) -> None:
        for path in export_timeline(folder, form, out, fps, overwrite):
            typer.echo(printable(path))

    for_each(find_results(results), export_one)


@commands.command("import")
def import_(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A results folder.")],
    timeline: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="From ELAN or BORIS, or a table like segments.csv."),
    ] = None,
    left: RangesOption = None,
    right: RangesOption = None,
    fps: FpsOption = None,
    gaps_empty: GapsEmptyOption = False,
    add_tools: Annotated[
        bool, typer.Option("--add-tools", help="Accept tools that the model does not know.")
    ] = False,
) -> None:
    """Correct a recording with a person's timeline. All that it covers counts as checked."""
    from toolsight.stream.analysis.rebuilding import refresh
    from toolsight.stream.timelines.exchange import import_timeline

    edited, warnings = import_timeline(
        results,
        timeline,
        left=left,
        right=right,
        fps=fps,
        gaps_empty=gaps_empty,
        add_tools=add_tools,
    )
    refresh(results)
    for warning in warnings:
        say(f"warning: {warning}")
    say(f"{results}: {edited.figures.checked_share:.0%} of the timeline is checked")
