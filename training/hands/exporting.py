"""From a network and real pictures to a model that `--model` takes."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Final

import numpy as np

from toolsight.export.hands import export_hands
from toolsight.export.model import ALL_PRECISIONS
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES, expand_folders
from toolsight.stream.errors import InputError, ModelError
from toolsight.stream.hands.fast import model_input
from toolsight.stream.models.folder import Precision
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture

SAMPLES: Final = 128

log = logging.getLogger("toolsight.train")


def export_network(
    network: Any,
    calibration: Sequence[Path],
    out: Path,
    precisions: Sequence[Precision] = ALL_PRECISIONS,
    *,
    overwrite: bool = False,
    require_hands: bool = False,
) -> dict[Precision, float]:
    """`calibration` names pictures, videos or folders like those that the model will see."""
    samples = calibration_samples(calibration, network.input_wh)
    names = list(network.names.values())
    return export_hands(
        network, names, samples, out, precisions, overwrite=overwrite, require_hands=require_hands
    )


def export_trained(
    network: Any, samples: Pixels, out: Path, precisions: Sequence[Precision] = ALL_PRECISIONS
) -> dict[Precision, float]:
    """After a run, whose work must not be lost because INT8 fails its check."""
    names = list(network.names.values())
    try:
        return export_hands(network, names, samples, out, precisions, overwrite=True)
    except ModelError as error:
        log.warning("trying without INT8, which is faster on a CPU: %s", error)
        in_float = [precision for precision in precisions if precision != "int8"]
        return export_hands(network, names, samples, out, in_float, overwrite=True)


def calibration_samples(sources: Sequence[Path], input_wh: tuple[int, int]) -> Pixels:
    files = expand_folders(sources, PICTURE_SUFFIXES | VIDEO_SUFFIXES)
    if not files:
        raise InputError("exporting needs pictures or videos to calibrate and check the model on")
    files = files[:: -(-len(files) // SAMPLES)]
    frames = (frame for file in files for frame in _spread(file, SAMPLES // len(files)))
    return np.concatenate([model_input([frame], input_wh) for frame in frames])


def _spread(file: Path, count: int) -> Iterator[Frame]:
    if file.suffix.lower() not in VIDEO_SUFFIXES:
        return iter([Frame.from_rgb(read_picture(file))])
    video = VideoFile(file)
    total = video.duration_s * video.fps if video.duration_s else sum(1 for _ in video.frames())
    step = max(1, int(total / count))
    return islice(video.frames(), 0, step * count, step)
