"""toolsight analyze"""

import math
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.analysis import Analysis, Span, parse_time
from toolsight.stream.settings.detection import (
    DEFAULT_DEVICE,
    DEFAULT_NETWORK,
    Detection,
    parse_looks,
)
from toolsight.stream.settings.smoothing import (
    DEFAULT_DELAY_S,
    DEFAULT_SMOOTHER,
    Smoothing,
    parse_delay,
    parse_window,
)
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import printable, progress_bar, say, tell_about

app = typer.Typer()


@app.command()
def analyze(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO|FOLDER...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each video.")],
    no_video: Annotated[bool, typer.Option("--no-video", help="Skip annotated.mp4.")] = False,
    smoother: options.SmootherOption = DEFAULT_SMOOTHER,
    delay: options.DelayOption = str(DEFAULT_DELAY_S),
    window: options.WindowOption = None,
    network: options.NetworkOption = DEFAULT_NETWORK,
    looks: options.LooksOption = None,
    model: options.ModelOption = None,
    device: options.DeviceOption = DEFAULT_DEVICE,
    start: Annotated[str, typer.Option(metavar="TIME", help="Seconds or h:mm:ss.")] = "0",
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Seconds or h:mm:ss.")] = None,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
    hands_only: options.HandsOnlyOption = False,
    track: options.TrackOption = None,
    fps: options.FpsOption = None,
    keep_audio: Annotated[bool, typer.Option("--keep-audio", help="Keep the sound.")] = False,
    health: options.HealthOption = False,
    overwrite: options.OverwriteOption = False,
    cluster: options.ClusterOption = None,
) -> None:
    """Recorded video to tables, a report and an annotated video."""
    if keep_audio and no_video:
        raise SettingsError("--keep-audio needs the video that --no-video leaves out")
    if window and smoother != "window":
        raise SettingsError("--window needs --smoother window")
    settings = Analysis(
        Smoothing(smoother, parse_delay(delay), parse_window(window or ())),
        options.view_from(mirror, crop, mask, hands_only, track, fps),
        Span(parse_time(start), parse_time(end) if end else math.inf),
        not no_video,
        keep_audio,
        health,
        Detection(network, parse_looks(looks)),
    )
    began = time.monotonic()
    from toolsight.stream.analysis.archive import analyze_many

    failures, count, video_s = [], 0, 0.0
    network_s: dict[str, float] = defaultdict(float)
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
                tell_about(outcome.results, outcome.video)
                if outcome.skipped:
                    say(f"{outcome.video}: done before, skipped")
                else:
                    length_s = outcome.results.manifest.duration_s
                    video_s += length_s
                    for name, share in outcome.results.figures.networks.items():
                        network_s[name] += share * length_s
                typer.echo(printable(outcome.results.folder))
    if video_s:
        used = {name: seconds for name, seconds in network_s.items() if seconds}
        shares = (f"{name} network for {seconds / video_s:.0%}" for name, seconds in used.items())
        networks = " and the ".join(shares) if len(used) > 1 else f"{next(iter(used))} network"
        say(f"{video_s:.1f} s of video in {time.monotonic() - began:.1f} s, with the {networks}")
    if failures:
        if count > 1:
            say(f"{len(failures)} of {count} videos failed:")
        for failure in sorted(failures):
            say(f"error: {failure}")
        raise typer.Exit(1)
