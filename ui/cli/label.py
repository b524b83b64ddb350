"""`toolsight label`: frames from your own videos, with the model's boxes to correct."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.settings.detection import DEFAULT_DEVICE, DEFAULT_NETWORK
from toolsight.training.hands.label_settings import DEFAULT_FRAMES
from toolsight.ui.cli.options import (
    CropOption,
    DeviceOption,
    FpsOption,
    HandsOnlyOption,
    MaskOption,
    MirrorOption,
    ModelOption,
    NetworkOption,
    TrackOption,
    view_from,
)
from toolsight.ui.cli.terminal import progress_bar, say

app = typer.Typer()


@app.command()
def label(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO|RESULTS|FOLDER...")],
    out: Annotated[Path, typer.Option(help="A new folder for the data set.")] = Path("dataset"),
    frames: Annotated[int, typer.Option(help="How many to pick from each video.")] = DEFAULT_FRAMES,
    tools: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Your tools, in place of the model's."),
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
    network: NetworkOption = DEFAULT_NETWORK,
    mirror: MirrorOption = False,
    crop: CropOption = None,
    mask: MaskOption = None,
    hands_only: HandsOnlyOption = False,
    track: TrackOption = None,
    fps: FpsOption = None,
) -> None:
    """Pick frames from videos and label them with the model, for you to correct in CVAT."""
    from toolsight.training.hands.labelling import label_videos

    with progress_bar("Picking frames") as progress:
        labelled = label_videos(
            videos,
            out,
            frames=frames,
            tools=tools or (),
            model=model,
            device=device,
            network=network,
            view=view_from(mirror, crop, mask, hands_only, track, fps),
            progress=progress,
        )
    for warning in labelled.warnings:
        say(f"warning: {warning}")
    for failure in labelled.failures:
        say(f"error: {failure}")
    splits = Counter(pick.split for pick in labelled.picks)
    reasons = Counter(pick.reason.replace("_", " ") for pick in labelled.picks)
    print(f"{len(labelled.picks)} model-labelled frames in {out}")
    for counts in (splits, reasons):
        print("  " + ", ".join(f"{name}: {count}" for name, count in counts.most_common()))
    say(
        f"Next: import {labelled.archive} into a CVAT project as 'Ultralytics YOLO Detection', "
        "correct the boxes, export them with the images, and run `toolsight train` on that."
    )
    if labelled.failures:
        raise typer.Exit(1)
