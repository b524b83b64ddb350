"""toolsight detect"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.common.files import PICTURE_SUFFIXES, expand_folders
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import Hand, hand_json
from toolsight.stream.settings.detection import DEFAULT_DEVICE, DEFAULT_NETWORK
from toolsight.ui.cli import options
from toolsight.ui.cli.drawn_pictures import DrawnOption, DrawnPictures
from toolsight.ui.cli.pictures import goal_for, print_each

app = typer.Typer()


@app.command()
def detect(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER...")],
    as_json: options.JsonOption = False,
    out: DrawnOption = None,
    overwrite: options.OverwriteOption = False,
    model: options.ModelOption = None,
    network: options.NetworkOption = DEFAULT_NETWORK,
    device: options.DeviceOption = DEFAULT_DEVICE,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
    hands_only: options.HandsOnlyOption = False,
) -> None:
    """Hands and tools in single pictures."""
    view = options.view_from(mirror, crop, mask, hands_only)
    from toolsight.stream.hands.detector import HandDetector
    from toolsight.stream.hands.drawing import Annotator
    from toolsight.stream.smoothing.methods import unsmoothed
    from toolsight.stream.video.drawn_on import view_for_sizes
    from toolsight.stream.video.frame import Frame
    from toolsight.stream.video.pictures import read_picture

    drawn = DrawnPictures(images, out, overwrite) if out else None
    if drawn:
        view = view_for_sizes(view, _sizes(images), out)
    detector = HandDetector(model, device, goal_for(images), network)

    def describe(image: Path) -> str:
        rgb = read_picture(image)
        try:
            frame = Frame.from_rgb(rgb, view)
        except InputError as error:
            raise InputError(f"{image}: {error}") from None
        observation, notes = detector.observe_still(frame)
        state = unsmoothed(observation, detector.tools)
        hands = [hand for hand in state.hands if hand.box]
        saved = None
        if drawn:
            canvas = Annotator(frame.geometry.picture_wh, strip=False).draw(frame, state)
            saved = str(drawn.save(image, canvas.to_rgb()))
        if as_json:
            line = {"file": str(image), "hands": list(map(hand_json, hands))}
            more = {"network": hands and observation.network, "notes": notes, "drawn": saved}
            return json.dumps(line | {key: value for key, value in more.items() if value})
        found = f"{'; '.join(map(_in_words, hands))} ({observation.network} network)"
        return "; ".join([f"{image}: {found if hands else 'no hands'}", *notes])

    print_each(images, describe)


def _in_words(hand: Hand) -> str:
    return f"{hand.side} {hand.tool} {hand.confidence:.2f} at {list(map(round, hand.box or ()))}"


def _sizes(images: Sequence[Path]) -> Iterator[tuple[int, int]]:
    from toolsight.stream.video.pictures import read_samples

    for file in expand_folders(images, PICTURE_SUFFIXES):
        with suppress(InputError):  # Reported in its turn.
            height, width = read_samples(file).shape[:2]
            yield width, height
