"""A trained circle network to a model folder."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn

from export.model import export_model
from stream.arrays import Array
from stream.models.folder import ModelInfo
from training.circles.networks import OutlineNetwork


def export_circles(network: nn.Module, samples: Tensor, out: Path, overwrite: bool = False) -> None:
    """FP32 alone: the default network is fast enough in it, and fractions of a pixel matter."""
    pictures = samples.permute(0, 2, 3, 1).cpu().numpy()
    input_wh = None if isinstance(network, OutlineNetwork) else (samples.shape[3], samples.shape[2])
    info = ModelInfo("circles", ("circle",), input_wh)
    export_model(
        network, nn.Identity(), info, pictures, out, _agreement, ("fp32",), overwrite=overwrite
    )


def _agreement(expected: list[Array], exported: list[Array]) -> float:
    return float(np.isclose(expected[0], exported[0], rtol=1e-3, atol=1e-3).mean())
