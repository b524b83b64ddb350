"""toolsight report"""

from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.smoothing import Method, parse_delay, parse_window
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import for_each, printable, progress_bar, say, tell_about

app = typer.Typer()


@app.command()
def report(
    results: options.ResultsArgument,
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
