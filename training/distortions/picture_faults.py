"""Puts a whole-picture fault into a clean picture."""

from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.errors import SettingsError
from toolsight.training.ranges import require_between

AMOUNTS: Final[dict[PictureFault, tuple[float, float]]] = {
    "out_of_focus": (0.015, 0.05),
    "overexposed": (2.2, 5.0),
    "dark": (0.45, 0.18),
    "hazy": (0.4, 0.7),
}
"""At strength 0 and 1: the blur's share of the width, two gains, and the smoke's density."""
SMOKE_LEVEL: Final = 205


def add_picture_fault(
    picture: Pixels, kind: PictureFault, strength: float = 0.7, time_s: float = 0.0
) -> Pixels:
    """A copy with a fault of the whole picture.

    Args:
        picture: An RGB array.
        kind: "out_of_focus", "overexposed", "dark" or "hazy".
        strength: From 0, mild, to 1.
        time_s: Smoke drifts with it, for the frames of a video.
    """
    if kind not in AMOUNTS:
        raise SettingsError(f"{kind!r} cannot be added: choose from {', '.join(AMOUNTS)}")
    require_between("the strength", strength, 0, 1)
    mild, strong = AMOUNTS[kind]
    amount = mild * (strong / mild) ** strength
    if kind == "out_of_focus":
        changed = _defocused(picture, max(1, round(amount * picture.shape[1] / 2)))
    elif kind == "hazy":
        changed = _smoky(picture, amount, time_s)
    else:
        changed = cv2.convertScaleAbs(picture, alpha=amount)
    return np.asarray(changed, np.uint8)


def _defocused(picture: Pixels, radius: int) -> Array:
    """A lens spreads each point over a disc."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2).astype(np.float32)
    return cv2.filter2D(picture, -1, disc / disc.sum())


def _smoky(picture: Pixels, density: float, time_s: float) -> Array:
    phases, speeds = np.random.default_rng(0).uniform(0, 7, (2, 4, 5))
    cloud = density + 0.12 * np.sin(phases + speeds * time_s / 5)
    veil = cv2.resize(cloud.astype(np.float32), picture.shape[1::-1])
    return cv2.blendLinear(np.full_like(picture, SMOKE_LEVEL), picture, veil, 1 - veil)
