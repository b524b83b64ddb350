"""toolsight report, toolsight compare"""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.smoothing import Method, parse_delay, parse_window
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import for_each, printable, progress_bar, say, tell_about

app = typer.Typer()

ResultsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="RESULTS...", help="Results folders, or folders that hold them."),
]


@app.command()
def report(
    results: ResultsArgument,
    smoother: Annotated[Method | None, typer.Option(help="Smooth again by this method.")] = None,
    delay: Annotated[
        str | None, typer.Option(metavar="SECONDS|all", help="Smooth again with this look-ahead.")
    ] = None,
    window: options.WindowOption = None,
    mask: options.MaskOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write here, and leave RESULTS as they are.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="VIDEO", help="The original video, if it has moved.")
    ] = None,
    no_video: Annotated[bool, typer.Option("--no-video", help="Skip drawing the video.")] = False,
    discard_corrections: Annotated[
        bool, typer.Option("--discard-corrections", help="Go back to the detector's timeline.")
    ] = False,
) -> None:
    """Rebuild results without the detector: with your edits, smoothed anew, or with more masks."""
    delay_s = None if delay is None else parse_delay(delay)
    from toolsight.stream.analysis.rebuilding import rebuild
    from toolsight.stream.results.folder import Results, find_results

    folders = find_results(results)
    if source and len(folders) > 1:
        raise SettingsError("--source names one video, so give one results folder with it")

    def rebuild_one(folder: Path) -> None:
        sizes = None
        if window:
            before = Results(folder).manifest.settings.smoothing
            if (smoother or before.method) != "window":
                raise SettingsError("--window needs --smoother window")
            sizes = parse_window(window, before.window)
        with progress_bar(folder.name) as progress:
            rebuilt, notes = rebuild(
                folder,
                smoother,
                delay_s,
                window=sizes,
                masks=mask or (),
                out=out,
                source=source,
                redraw=not no_video,
                discard_corrections=discard_corrections,
                progress=progress,
            )
        tell_about(rebuilt, folder)
        for problem in rebuilt.manifest.problems:
            say(f"warning: {folder}: {problem}")
        for note in notes:
            say(f"{folder}: {note}")
        typer.echo(printable(rebuilt.folder))

    for_each(folders, rebuild_one)


@app.command()
def compare(
    results: ResultsArgument,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns: video, person, group, task, date.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="GROUP", help="Default: a group named reference or expert(s)."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder named comparison.")
    ] = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """One table and one page over many results."""
    from toolsight.stream.report.comparison import folders, outputs

    comparison = folders.compare(results, roster, reference)
    names = (Path(f"comparison-{n}" if n > 1 else "comparison") for n in itertools.count(1))
    out = out or next(name for name in names if overwrite or not name.exists())
    page = outputs.save_comparison(comparison, out, overwrite)
    for note in comparison.notes:
        say(f"warning: {note}")
    typer.echo(printable(outputs.comparison_text(comparison)))
    say(f"wrote {page} and {page.with_name(outputs.TABLE_NAME)}")
    for error in comparison.unreadable:
        say(f"error: {error}")
    if comparison.unreadable:
        raise typer.Exit(1)
