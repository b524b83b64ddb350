"""Finds one circle in a picture, with the bundled model or one that the user trained."""

import os
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.circles.search import MIN_SIDE, search
from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import InputError
from toolsight.stream.runtimes.choice import load_runtime, model_info
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.video.limits import check_picture_size
from toolsight.stream.video.pictures import read_samples

LUMA: Final = np.array([0.299, 0.587, 0.114], np.float32)

Picture = Array | str | os.PathLike[str]
"""A file, or a grey, RGB or RGBA array of any depth."""


class CircleDetector:
    """Finds one circle in a picture. Threads may share one detector.

    By default it keeps to one core: the network is so small that a second would gain little.

    Args:
        model: A model folder or an ONNX file. None is the bundled model.
        device: "auto" takes the GPU when one works, "cuda" insists on it, and "cpu" leaves it be.
        goal: "throughput" for many pictures at once, "latency" for one at a time on all cores, or
            "background" for a single core.
        fitted: False leaves out the likelihood fit, and gives the answer of the network alone.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = DEFAULT_DEVICE,
        goal: Goal = "background",
        *,
        fitted: bool = True,
    ) -> None:
        self.runtime = load_runtime(model, "circles", device, goal)
        self._baseline_wh = model_info(self.runtime).input_wh
        self._fitted = fitted

    def detect(self, picture: Picture) -> Circle | None:
        """The most prominent ring or disc, light or dark; None where there is none.

        Args:
            picture: A file, or a grey, RGB or RGBA array of any depth.
        """
        if isinstance(picture, str | os.PathLike):
            name, samples = str(picture), read_samples(Path(picture))
        else:
            name, samples = "the picture", np.asarray(picture)
        grey = unit_grey(samples, name)
        if self._baseline_wh is None:
            if min(grey.shape) < MIN_SIDE or not grey.any():
                return None
            return search(grey, lambda batch: self.runtime.run(batch)[0], self._fitted)
        if grey.shape[::-1] != self._baseline_wh:
            sizes = (f"{width}x{height}" for width, height in (grey.shape[::-1], self._baseline_wh))
            raise InputError("{} is {}, but this baseline takes only {}".format(name, *sizes))
        return Circle(*self.runtime.run(grey[None, :, :, None])[0][0].tolist())


def unit_grey(samples: Array, name: object) -> Array:
    """float32 [height, width], stretched to 0..1, so that the bit depth makes no difference."""
    channels = samples.shape[2] if samples.ndim == 3 else 1
    shaped = samples.ndim in (2, 3) and channels in (1, 3, 4) and samples.size
    if not shaped or samples.dtype.kind not in "buif":
        raise InputError(
            f"{name} is not a grey or RGB picture: it holds {samples.dtype} in {samples.shape}"
        )
    check_picture_size(samples.shape[1], samples.shape[0], name)
    with np.errstate(all="ignore"):
        grey = samples[..., :3] @ LUMA if channels > 1 else samples.reshape(samples.shape[:2])
        grey = grey.astype(np.float32)
        grey -= grey.min()
    if not np.isfinite(span := grey.max()):
        raise InputError(f"{name} holds values that are not finite")
    grey /= span or 1
    return grey
