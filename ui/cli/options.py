"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Final

import typer

from toolsight.stream.settings.detection import Device, NetworkChoice
from toolsight.stream.settings.smoothing import Method
from toolsight.stream.settings.view import View, parse_region

ResultsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="RESULTS...", help="Results folders, or folders that hold them."),
]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", help="A model folder or ONNX file. Default: the bundled model."),
]
DeviceOption = Annotated[
    Device, typer.Option("--device", help="auto takes the GPU when one works; cuda insists on it.")
]
SmootherOption = Annotated[Method, typer.Option("--smoother", help="How to smooth over time.")]
DelayOption = Annotated[
    str,
    typer.Option("--delay", metavar="SECONDS|all", help="How far to look ahead; 0 is causal."),
]
MirrorOption = Annotated[
    bool, typer.Option("--mirror", help="The camera flips its picture without saying so.")
]
REGION_FORMS: Final = "Pixels, pixels@WxH of the picture they were measured on, or fractions."
CropOption = Annotated[
    str | None,
    typer.Option("--crop", metavar="X1,Y1,X2,Y2", help=f"Use only this region. {REGION_FORMS}"),
]
MaskOption = Annotated[
    list[str] | None,
    typer.Option(
        "--mask",
        metavar="X1,Y1,X2,Y2",
        help=f"Paint over this region; may be repeated. {REGION_FORMS}",
    ),
]
HandsOnlyOption = Annotated[
    bool, typer.Option("--hands-only", help="Blur all but the hands and the field between them.")
]
TrackOption = Annotated[
    int | None,
    typer.Option("--track", metavar="N", help="Which video track, from 1. Default: a player's."),
]
FpsOption = Annotated[
    float | None,
    typer.Option("--fps", metavar="RATE", help="For a file without times, such as raw MJPEG."),
]
NetworkOption = Annotated[
    NetworkChoice,
    typer.Option("--network", help="auto takes the fast one where it fits, else the general one."),
]
LooksOption = Annotated[
    str | None,
    typer.Option(
        "--looks",
        metavar="N|all",
        help="Detector runs per second of video. Default: about 10 on a CPU, all on a GPU.",
    ),
]
WindowOption = Annotated[
    list[str] | None,
    typer.Option(
        "--window",
        metavar="NAME=VALUE",
        help="For --smoother window: votes=5, neighbours=3, limit=30 or weights=0.7,1,1,1,0.7.",
    ),
]
HealthOption = Annotated[
    bool,
    typer.Option("--health", help="Also check for damaged regions; other faults always are."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one line of JSON per input.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Run on this Ray cluster.")
]


def view_from(
    mirror: bool,
    crop: str | None,
    masks: list[str] | None,
    hands_only: bool = False,
    track: int | None = None,
    fps: float | None = None,
) -> View:
    regions = tuple(map(parse_region, masks or ()))
    return View(mirror, parse_region(crop) if crop else None, regions, hands_only, track, fps)
