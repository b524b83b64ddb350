"""Puts sprites on a picture, with their shadows and motion blur."""

import math
from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels
from toolsight.stream.demo.solids import Sprite

SHADOW_OPACITY: Final = 0.38
SHADOW_SLANT: Final = (0.35, 1.0)


class Placement(NamedTuple):
    """Takes a shape's millimetres to the picture's pixels."""

    origin: Floats
    angle: float
    """Radians, clockwise from pointing to the picture's right."""
    scale: float
    """Pixels a millimetre."""
    mirrored: bool = False
    stretch: float = 1.0

    @property
    def axes(self) -> Floats:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        sizes = self.scale * self.stretch, -self.scale if self.mirrored else self.scale
        return np.asarray(np.array([[cos, -sin], [sin, cos]]) * sizes)

    def pixels(self, points_mm: Floats | tuple[float, float]) -> Floats:
        return np.asarray(np.asarray(points_mm) @ self.axes.T + self.origin)


def paste(
    picture: Pixels,
    sprite: Sprite,
    placement: Placement,
    shadow_px: int = 0,
    smear_px: tuple[float, float] = (0, 0),
    defocus_px: int = 0,
) -> None:
    """`shadow_px` is how far the shadow falls, `smear_px` the movement during the exposure."""
    outline = placement.pixels(sprite.outline_mm)
    margin = 3 + defocus_px + math.hypot(*smear_px) / 2
    x1, y1 = np.maximum(outline.min(0) - margin, 0).astype(int)
    x2, y2 = np.maximum(outline.max(0) + margin + 1.5 * shadow_px, 0).astype(int)
    window = picture[y1:y2, x1:x2]
    if not window.size:
        return
    size = window.shape[1], window.shape[0]
    matrix = np.column_stack([placement.axes, placement.pixels(sprite.corner_mm) - (x1, y1)])
    layer: Array = cv2.warpAffine(sprite.rgba, matrix, size)
    if math.hypot(*smear_px) > 1.5:
        layer = cv2.filter2D(layer, -1, _streak(*smear_px))
    if defocus_px:
        layer = cv2.blur(layer, (defocus_px, defocus_px))
    alpha = cv2.extractChannel(layer, 3)
    kept = cv2.bitwise_not(alpha)
    if shadow_px:
        left, top = (round(shadow_px * slant) for slant in SHADOW_SLANT)
        fallen = cv2.copyMakeBorder(alpha, top, 0, left, 0, cv2.BORDER_REPLICATE)[:-top, : size[0]]
        shadow = cv2.blur(fallen, (shadow_px | 1, shadow_px | 1))
        kept = cv2.subtract(kept, cv2.multiply(kept, shadow, scale=SHADOW_OPACITY / 255))
    behind = cv2.multiply(window, cv2.cvtColor(kept, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), dst=window)


def _streak(dx: float, dy: float) -> Floats:
    """Seven taps along the movement: few enough that OpenCV's sparse filter stays quick."""
    reach_x, reach_y = math.ceil(abs(dx) / 2), math.ceil(abs(dy) / 2)
    kernel = np.zeros((2 * reach_y + 1, 2 * reach_x + 1), np.float32)
    for share in np.linspace(-0.5, 0.5, 7):
        kernel[reach_y + round(share * dy), reach_x + round(share * dx)] += 1 / 7
    return kernel
