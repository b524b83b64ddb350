"""A trained circle network to a model folder."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn

from toolsight.export.model import export_model
from toolsight.stream.common.arrays import Array
from toolsight.stream.models.folder import ModelInfo, Precision
from toolsight.training.circles.networks import OutlineNetwork


def export_circles(network: nn.Module, samples: Tensor, out: Path, overwrite: bool = False) -> None:
    """The default network also gets INT8, for CPUs. The baseline stays as it was published."""
    pictures = samples.permute(0, 2, 3, 1).cpu().numpy()
    any_size = isinstance(network, OutlineNetwork)
    info = ModelInfo(
        "circles", ("circle",), None if any_size else (samples.shape[3], samples.shape[2])
    )
    precisions: tuple[Precision, ...] = ("fp32", "int8") if any_size else ("fp32",)
    export_model(
        network, nn.Identity(), info, pictures, out, _agreement, precisions, overwrite=overwrite
    )


def _agreement(expected: list[Array], exported: list[Array]) -> float:
    return float(1 - np.abs(expected[0] - exported[0]).mean() / np.abs(expected[0]).mean())
