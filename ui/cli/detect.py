"""toolsight detect"""

import json
from pathlib import Path
from typing import Annotated

import typer

from stream.files import PICTURE_SUFFIXES, expand_folders
from stream.hands.states import hand_json
from stream.settings import DEFAULT_DEVICE
from ui.cli import options
from ui.cli.terminal import for_each, printable

app = typer.Typer()


@app.command()
def detect(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER...")],
    as_json: options.JsonOption = False,
    model: options.ModelOption = None,
    device: options.DeviceOption = DEFAULT_DEVICE,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
) -> None:
    """Hands and tools in single pictures."""
    view = options.view_from(mirror, crop, mask)
    from stream import analysis
    from stream.hands.detector import HandDetector

    detector = HandDetector(model, device, "latency")

    def show(image: Path) -> None:
        hands = [hand for hand in analysis.detect(image, view, detector).hands if hand.box]
        if as_json:
            typer.echo(json.dumps({"file": str(image), "hands": list(map(hand_json, hands))}))
            return
        found = (
            f"{hand.side} {hand.tool} {hand.confidence:.2f} at {list(map(round, hand.box or ()))}"
            for hand in hands
        )
        typer.echo(f"{printable(image)}: {'; '.join(found) or 'no hands'}")

    for_each(expand_folders(images, PICTURE_SUFFIXES), show)
