"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.settings.detection import Device
from toolsight.stream.settings.smoothing import Method
from toolsight.stream.settings.view import View, parse_region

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
CropOption = Annotated[
    str | None, typer.Option("--crop", metavar="X1,Y1,X2,Y2", help="Use only this region.")
]
MaskOption = Annotated[
    list[str] | None,
    typer.Option("--mask", metavar="X1,Y1,X2,Y2", help="Paint over this region. May be repeated."),
]
HealthOption = Annotated[
    bool, typer.Option("--health", help="Check a frame a second for picture faults.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one line of JSON per input.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Run on this Ray cluster.")
]


def view_from(mirror: bool, crop: str | None, masks: list[str] | None) -> View:
    return View(mirror, parse_region(crop) if crop else None, tuple(map(parse_region, masks or ())))
