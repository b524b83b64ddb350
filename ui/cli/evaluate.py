"""toolsight evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.stream.settings.smoothing import (
    DEFAULT_DELAY_S,
    DEFAULT_SMOOTHER,
    Method,
    Smoothing,
    parse_delay,
)
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import printable, progress_bar, say
from toolsight.ui.cli.timeline import FpsOption, GapsEmptyOption, RangesOption

if TYPE_CHECKING:
    from toolsight.stream.timelines.collection import CollectionEvaluation
    from toolsight.stream.timelines.evaluation import TimelineEvaluation
    from toolsight.training.hands.evaluation import Evaluation

app = typer.Typer()


@app.command()
def evaluate(
    subject: Annotated[
        Path,
        typer.Argument(
            metavar="RESULTS|DATASET", help="Results of one video or of many, or a YOLO data set."
        ),
    ],
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR",
            help="The true timeline: like segments.csv, from BORIS or ELAN, or a folder of them.",
        ),
    ] = None,
    left: RangesOption = None,
    right: RangesOption = None,
    fps: FpsOption = None,
    gaps_empty: GapsEmptyOption = False,
    smoother: Annotated[
        list[str] | None,
        typer.Option(metavar="markov|window|none", help="Also score this one. May be repeated."),
    ] = None,
    delay: Annotated[
        list[str] | None,
        typer.Option(metavar="SECONDS|all", help="With this look-ahead. May be repeated."),
    ] = None,
    model: options.ModelOption = None,
    split: Annotated[
        str | None, typer.Option(help="The data set's split. Default: test, or else valid.")
    ] = None,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="Flip the stills, to test left-handed work.")
    ] = False,
    device: options.DeviceOption = DEFAULT_DEVICE,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the figures and the plots here.")
    ] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Score results against a true timeline, or a model on a labelled data set."""
    from toolsight.stream.common.folders import require_empty_folder
    from toolsight.stream.results.names import HANDS

    if out and not overwrite:
        require_empty_folder(out)
    evaluation: Evaluation | TimelineEvaluation | CollectionEvaluation
    errors: tuple[str, ...] = ()
    if truth or left or right or smoother or delay or (subject / HANDS).exists():
        if model or split or mirrored:
            raise SettingsError(
                "--model, --split and --mirrored are for a data set, not for results"
            )
        if bool(truth) == bool(left or right):
            raise SettingsError(
                "give the true timeline either as --truth, or as --left and --right"
            )
        from toolsight.stream.results.folder import find_results
        from toolsight.stream.timelines.collection import evaluate_timelines
        from toolsight.stream.timelines.evaluation import evaluate_timeline
        from toolsight.stream.timelines.reading import TimelineFiles

        smoothers = _smoothers(smoother or [], delay or [])
        folders = find_results(subject)
        if len(folders) > 1 and not truth:
            raise SettingsError("--left and --right are for one video: give a folder as --truth")
        if smoothers or len(folders) > 1 or (truth and truth.is_dir()):
            files = TimelineFiles.of(truth, left, right)
            with progress_bar("Scoring") as progress:
                evaluation = evaluate_timelines(
                    folders, files, smoothers, fps=fps, gaps_empty=gaps_empty, progress=progress
                )
            errors = evaluation.errors
        else:
            evaluation = evaluate_timeline(
                folders[0], truth, left=left, right=right, fps=fps, gaps_empty=gaps_empty
            )
    else:
        from toolsight.training.hands.evaluation import evaluate_model

        with progress_bar("Scoring") as progress:
            evaluation = evaluate_model(
                subject, model, split=split, device=device, mirrored=mirrored, progress=progress
            )
    for warning in evaluation.warnings:
        say(f"warning: {warning}")
    typer.echo(json.dumps(evaluation.to_json()) if as_json else printable(evaluation.to_text()))
    if out:
        evaluation.save(out, overwrite)
    say(f"wrote the scores to {out}" if out else "add --out DIR to save the scores")
    for error in errors:
        say(f"error: {error}")
    if errors:
        raise typer.Exit(1)


def _smoothers(methods: list[str], delays: list[str]) -> list[Smoothing]:
    """Each method with each delay."""
    if not methods and not delays:
        return []
    return [
        Smoothing(cast("Method", method), delay_s)
        for method in methods or [DEFAULT_SMOOTHER]
        for delay_s in list(map(parse_delay, delays)) or [DEFAULT_DELAY_S]
    ]
