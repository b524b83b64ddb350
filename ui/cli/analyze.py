"""toolsight analyze"""

import math
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.settings.analysis import Analysis, Span, parse_time
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.stream.settings.smoothing import (
    DEFAULT_DELAY_S,
    DEFAULT_SMOOTHER,
    Smoothing,
    parse_delay,
)
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import printable, progress_bar, say

app = typer.Typer()


@app.command()
def analyze(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO|FOLDER...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each video.")],
    no_video: Annotated[bool, typer.Option("--no-video", help="Skip annotated.mp4.")] = False,
    smoother: options.SmootherOption = DEFAULT_SMOOTHER,
    delay: options.DelayOption = str(DEFAULT_DELAY_S),
    model: options.ModelOption = None,
    device: options.DeviceOption = DEFAULT_DEVICE,
    start: Annotated[str, typer.Option(metavar="TIME", help="Seconds or h:mm:ss.")] = "0",
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Seconds or h:mm:ss.")] = None,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
    keep_audio: Annotated[bool, typer.Option("--keep-audio", help="Keep the sound.")] = False,
    health: options.HealthOption = False,
    overwrite: options.OverwriteOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Recorded video to tables, a report and an annotated video."""
    settings = Analysis(
        Smoothing(smoother, parse_delay(delay)),
        options.view_from(mirror, crop, mask),
        Span(parse_time(start), parse_time(end) if end else math.inf),
        not no_video,
        keep_audio,
        health,
    )
    began = time.monotonic()
    from toolsight.stream.analysis.archive import analyze_many

    failures, count, video_s = [], 0, 0.0
    with progress_bar("Analysing") as progress:
        outcomes = analyze_many(
            videos,
            out,
            settings,
            model,
            device,
            overwrite=overwrite,
            cluster=cluster,
            progress=progress,
        )
        with closing(outcomes):
            for outcome in outcomes:
                count += 1
                if outcome.error:
                    failures.append(outcome.error)
                if outcome.results is None:
                    continue
                for warning in outcome.results.summary["warnings"]:
                    say(f"warning: {outcome.video}: {warning}")
                if outcome.skipped:
                    say(f"{outcome.video}: done before, skipped")
                else:
                    video_s += outcome.results.summary["duration"]
                typer.echo(printable(outcome.results.folder))
    if video_s:
        say(f"{video_s:.1f} s of video in {time.monotonic() - began:.1f} s")
    if failures:
        if count > 1:
            say(f"{len(failures)} of {count} videos failed:")
        for failure in sorted(failures):
            say(f"error: {failure}")
        raise typer.Exit(1)
