"""toolsight evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from toolsight.stream.timelines.evaluation import TimelineEvaluation
    from toolsight.training.hands.evaluation import Evaluation

app = typer.Typer()

RANGES_HELP = "That hand's true timeline, as lines of 'first_frame last_frame tool'."


@app.command()
def evaluate(
    subject: Annotated[
        Path,
        typer.Argument(metavar="RESULTS|DATASET", help="One video's results, or a YOLO data set."),
    ],
    truth: Annotated[
        Path | None, typer.Option(metavar="CSV", help="The true timeline, as a segments.csv.")
    ] = None,
    left: Annotated[Path | None, typer.Option(metavar="FILE", help=RANGES_HELP)] = None,
    right: Annotated[Path | None, typer.Option(metavar="FILE", help=RANGES_HELP)] = None,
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
    from toolsight.stream.results.folder import HANDS

    if out and not overwrite:
        require_empty_folder(out)
    evaluation: Evaluation | TimelineEvaluation
    if truth or left or right or (subject / HANDS).exists():
        if model or split or mirrored:
            raise SettingsError(
                "--model, --split and --mirrored are for a data set, not for results"
            )
        from toolsight.stream.timelines.evaluation import evaluate_timeline

        evaluation = evaluate_timeline(subject, truth, left=left, right=right)
    else:
        from toolsight.training.hands.evaluation import evaluate_model

        with progress_bar("Scoring") as progress:
            evaluation = evaluate_model(
                subject, model, split=split, device=device, mirrored=mirrored, progress=progress
            )
    for warning in evaluation.warnings:
        say(f"warning: {warning}")
    typer.echo(json.dumps(evaluation.to_json()) if as_json else evaluation.to_text())
    if out:
        evaluation.save(out, overwrite)
    say(f"wrote the figures and plots to {out}" if out else "add --out DIR to save plots")
