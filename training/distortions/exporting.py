"""A trained SSD300 to a model folder."""

import logging
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.export.model import export_model
from toolsight.stream.common.arrays import Array
from toolsight.stream.distortions.detector import INPUT_SIDE
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import ModelError
from toolsight.stream.models.folder import ModelInfo, Precision
from toolsight.training.distortions.network import Decoder, Ssd
from toolsight.training.distortions.samples import Samples, pack

CALIBRATION_PICTURES: Final = 128
PARITY_PICTURES: Final = 4
LEADING_BOXES: Final = 10

log = logging.getLogger("toolsight")


def export_network(
    network: Ssd, samples: Samples, out: Path, *, overwrite: bool = False
) -> dict[Precision, float]:
    """INT8 is for `slim` alone: MobileNet takes it badly, and the others are meant for a GPU."""
    slim = network.backbone == "slim"
    count = CALIBRATION_PICTURES if slim else PARITY_PICTURES
    pictures = pack(map(samples.sample, range(count))).pictures
    info = ModelInfo("distortions", KINDS, (INPUT_SIDE, INPUT_SIDE))
    export = partial(
        export_model, network, Decoder(network), info, pictures, out, agreement, overwrite=overwrite
    )
    if slim:
        try:
            return export()
        except ModelError as error:
            log.warning("%s; trying without INT8", error)
    return export(("fp32", "fp16"))


def agreement(expected: list[Array], actual: list[Array]) -> float:
    """1 less the mean largest gap, in an edge or a probability, over the boxes that decide.

    Those are each side's strongest few. Over all boxes, the background would hide any fault.
    """
    gaps = np.abs(expected[0] - actual[0]).max(2)
    leading = [
        np.argsort(-rows[0][..., 4:].sum(2))[:, :LEADING_BOXES] for rows in (expected, actual)
    ]
    return float(1 - np.take_along_axis(gaps, np.hstack(leading), 1).mean())
