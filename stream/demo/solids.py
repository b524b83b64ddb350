"""Shapes made of rounded rods, seen from above and lit like a relief."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels

Colour = tuple[float, float, float]
"""RGB in 0..255."""

SUPERSAMPLING: Final = 2
MARGIN_MM: Final = 4
FAR_BELOW_MM: Final = -60.0
LIGHT: Final = (-0.38, -0.30, 0.87)


class Material(NamedTuple):
    colour: Colour | None
    """None for the parts that each scene dyes, such as a glove."""
    gloss: float
    softness_mm: float
    """How far neighbouring rods melt into each other."""
    folds_mm: float = 0.0


class Rod(NamedTuple):
    joints: Floats | Sequence[Sequence[float]]
    """Rows of x, y, height and radius, in millimetres."""
    material: Material


@dataclass(frozen=True, eq=False)
class Sprite:
    rgba: Pixels
    """One pixel a millimetre, with the colours already multiplied by alpha."""
    corner_mm: Floats
    """Where its first pixel lies."""
    outline_mm: Floats
    """[n, 2] points of its convex hull."""


@dataclass(frozen=True)
class Relief:
    """A lit shape that is yet to be dyed. Lighting is the slow part, so scenes share it."""

    undyed: Sprite
    dye_shade: Floats

    def dyed(self, colour: Colour) -> Sprite:
        dye = cv2.merge([cv2.convertScaleAbs(self.dye_shade, alpha=c) for c in (*colour, 0)])
        rgba: Array = cv2.add(self.undyed.rgba, dye)
        return Sprite(rgba, self.undyed.corner_mm, self.undyed.outline_mm)


def relief(rods: Iterable[Rod]) -> Relief:
    by_material: dict[Material, list[Floats]] = {}
    for rod in rods:
        by_material.setdefault(rod.material, []).append(np.asarray(rod.joints, np.float32))
    joints = np.vstack([rod for group in by_material.values() for rod in group])
    corner = np.floor((joints[:, :2] - joints[:, 3:]).min(0)) - MARGIN_MM
    width, height = (np.ceil((joints[:, :2] + joints[:, 3:]).max(0)) + MARGIN_MM - corner).tolist()
    shape = int(height) * SUPERSAMPLING, int(width) * SUPERSAMPLING

    top = np.full(shape, FAR_BELOW_MM, np.float32)
    layers = np.zeros((*shape, 5), np.float32)  # red, green, blue, alpha, dye
    for material, group in by_material.items():
        surface = _surface(group, corner, shape)
        shown = surface > top
        top[shown] = surface[shown]
        shade, shine = (light[shown] for light in _light(surface, material))
        rgb = np.outer(shade, material.colour or (0, 0, 0)) + 255 * shine[:, None]
        dye = shade * (material.colour is None)
        layers[shown] = np.column_stack([rgb, np.full_like(shade, 255), dye])

    hollows = np.clip(1 + (top - _blur(top, 4)) / 30, 0.55, 1)
    layers[..., [0, 1, 2, 4]] *= hollows[..., None]
    small = cv2.resize(layers, (int(width), int(height)), interpolation=cv2.INTER_AREA)
    rgba: Array = cv2.convertScaleAbs(np.ascontiguousarray(small[..., :4]))
    outline = cv2.convexHull(cv2.findNonZero((rgba[..., 3] > 64).astype(np.uint8))).reshape(-1, 2)
    return Relief(Sprite(rgba, corner, outline + corner), np.ascontiguousarray(small[..., 4]))


def _surface(rods: list[Floats], corner: Floats, shape: tuple[int, int]) -> Array:
    """The height of the uppermost rod at each pixel."""
    surface = np.full(shape, FAR_BELOW_MM, np.float32)
    for start, end in (pair for rod in rods for pair in pairwise(rod)):
        reach = max(start[3], end[3]) + 1
        low = (np.minimum(start, end)[:2] - reach - corner) * SUPERSAMPLING
        high = (np.maximum(start, end)[:2] + reach - corner) * SUPERSAMPLING
        window = surface[int(low[1]) : int(high[1]), int(low[0]) : int(high[0])]
        rows, columns = (np.arange(n, dtype=np.float32) for n in window.shape)
        x = (columns + int(low[0])) / SUPERSAMPLING + corner[0] - start[0]
        y = (rows[:, None] + int(low[1])) / SUPERSAMPLING + corner[1] - start[1]
        dx, dy, rise, swell = end - start
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy + 1e-6), 0, 1)
        depth = (start[3] + along * swell) ** 2 - (x - along * dx) ** 2 - (y - along * dy) ** 2
        height = start[2] + along * rise + np.sqrt(np.maximum(depth, 0))
        np.maximum(window, height, out=window, where=depth > 0)
    return surface


def _light(surface: Array, material: Material) -> tuple[Array, Array]:
    """Diffuse shade and highlights."""
    inside = (surface > FAR_BELOW_MM).astype(np.float32)
    # Dividing by the blurred mask keeps the void around a shape from pulling its edge down.
    weight = _blur(inside, material.softness_mm) + 1e-6
    smooth = _blur(surface * inside, material.softness_mm) / weight
    if material.folds_mm:
        rows, columns = surface.shape
        creases = np.random.default_rng(0).normal(size=(rows // 90 + 2, columns // 26 + 2))
        smooth += material.folds_mm * cv2.resize(
            creases.astype(np.float32), (columns, rows), interpolation=cv2.INTER_CUBIC
        )
    slope_y, slope_x = np.gradient(smooth * SUPERSAMPLING)
    facing = (LIGHT[2] - LIGHT[0] * slope_x - LIGHT[1] * slope_y) / np.sqrt(
        1 + slope_x**2 + slope_y**2
    )
    facing = np.maximum(facing, 0.05)
    return 0.42 + 0.58 * facing, material.gloss * facing**16


def _blur(picture: Array, sigma_mm: float) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma_mm * SUPERSAMPLING)
