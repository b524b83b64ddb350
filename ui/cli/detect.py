"""toolsight detect"""

import json
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.hands.states import hand_json
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.ui.cli import options
from toolsight.ui.cli.pictures import goal_for, print_each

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
    from toolsight.stream.analysis import recording as analysis
    from toolsight.stream.hands.detector import HandDetector

    detector = HandDetector(model, device, goal_for(images))

    def describe(image: Path) -> str:
        hands = [hand for hand in analysis.detect(image, view, detector).hands if hand.box]
        if as_json:
            return json.dumps({"file": str(image), "hands": list(map(hand_json, hands))})
        found = (
            f"{hand.side} {hand.tool} {hand.confidence:.2f} at {list(map(round, hand.box or ()))}"
            for hand in hands
        )
        return f"{image}: {'; '.join(found) or 'no hands'}"

    print_each(images, describe)
