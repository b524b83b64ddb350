"""The likelihood fit: moves a rough circle until its drawing best explains the pixels near it.

The drawing is a background level plus a contrast, of either sign, times a profile across the
outline. Under Gaussian noise the likeliest circle is the one of least squared error.
"""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Final

import numpy as np

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.arrays import Array

MAX_STEPS: Final = 12
SETTLED_PX: Final = 0.03
MIN_SOFTNESS: Final = 0.4
"""A sharper edge would fall between pixels, and give the fit no slope to follow."""
MIN_HALF_WIDTH: Final = 0.25
MARGIN_PX: Final = 2.0
SECTORS: Final = 24
MIN_PIXELS: Final = 16
RIDGE: Final = 1e-6 * np.eye(7)
DAMPING: Final = 1 + np.diag([0, 0, 0, 0, 0, 1, 1])
"""For the level, contrast, row, column, radius, softness and half width. In a thin ring the last
two have nearly the same effect, and undamped they would swing against each other."""
NEARBY_PX: Final = 2.2
_CUBE: Final = np.array(list(product(np.linspace(-1, 1, 9), repeat=3)))
_GRID: Final = NEARBY_PX * _CUBE[np.linalg.norm(_CUBE, axis=1) < 1.05]


@dataclass(frozen=True)
class Shape:
    """A circle, and how it is drawn."""

    circle: Circle
    filled: bool
    half_width: float
    """Of a ring's stroke."""
    softness: float
    """An edge rises as tanh(distance / softness)."""

    def scaled(self, factor: float) -> "Shape":
        circle = self.circle.scaled(factor)
        return Shape(circle, self.filled, self.half_width * factor, self.softness * factor)


@dataclass(frozen=True)
class Fit:
    shape: Shape
    energy: float
    """The squared error that the circle removes from the picture."""
    significance: float
    """The contrast, in its own standard errors."""


def fit_shape(picture: Array, start: Shape, max_softening: float = 1.5) -> Fit:
    """Gauss-Newton steps from `start`, which must lie within about an edge's width of the truth."""
    circle = start.circle
    softness = max(start.softness, MIN_SOFTNESS)
    half_width = 0.0 if start.filled else max(start.half_width, MIN_HALF_WIDTH)
    reach = half_width + 2 * softness + MARGIN_PX
    rows, cols, values = _band(picture, circle, reach)
    if len(values) < MIN_PIXELS:
        return Fit(start, 0.0, 0.0)
    row, col, radius = circle.row, circle.col, circle.radius
    shading = _shading(rows - row, cols - col, values, radius) if start.filled else 1
    softest = max_softening * softness
    # The values, regressed on the profile and its derivatives, give the contrast and the
    # contrast times each step.
    terms = np.zeros((8, len(values)))
    terms[0], terms[7] = 1.0, values - values.mean()

    for _ in range(MAX_STEPS):
        down, across = rows - row, cols - col
        distance = np.sqrt(down * down + across * across + 1e-9)
        outer = (distance - (radius + half_width)) / softness
        edge = np.tanh(outer)
        slope = (1 - edge * edge) / softness
        if start.filled:
            terms[1], terms[4], terms[5] = 1 - edge, slope, slope * outer
            terms[1:6] *= shading
        else:
            inner = outer + 2 * half_width / softness
            inner_edge = np.tanh(inner)
            inner_slope = (1 - inner_edge * inner_edge) / softness
            terms[1], terms[4] = inner_edge - edge, slope - inner_slope
            terms[5], terms[6] = slope * outer - inner_slope * inner, slope + inner_slope
        outwards = terms[4] / distance
        terms[2], terms[3] = outwards * down, outwards * across
        sums = terms @ terms.T
        _, contrast, *scaled = np.linalg.solve(sums[:7, :7] * DAMPING + RIDGE, sums[:7, 7]).tolist()
        if not contrast:
            break
        steps = [value / contrast for value in scaled]
        # Along a short arc the centre and the radius move far while the outline barely does.
        shift = steps[2] + (steps[0] * down + steps[1] * across) / distance
        moved = math.sqrt(shift @ shift / len(shift))
        share = min(1.0, softness / (moved + 1e-9))
        row, col, radius = row + share * steps[0], col + share * steps[1], radius + share * steps[2]
        softness = _stepped(softness, steps[3], MIN_SOFTNESS, softest)
        if not start.filled:
            half_width = _stepped(half_width, steps[4], MIN_HALF_WIDTH, reach)
        if moved < SETTLED_PX:
            break

    if radius < circle.radius / 2:
        return Fit(start, 0.0, 0.0)
    count, total, power = sums[0, 0], sums[0, 1], sums[1, 1]
    energy = float(sums[1, 7] ** 2 / (power - total * total / count + 1e-9))
    noise = max(sums[7, 7] - energy, 1e-9 * energy, 1e-300) / count
    fitted = replace(circle, row=row, col=col, radius=radius)
    return Fit(Shape(fitted, start.filled, half_width, softness), energy, math.sqrt(energy / noise))


def best_nearby(picture: Array, start: Shape) -> Shape:
    """The likeliest of a grid of thin rings around `start`.

    In strong noise, a thin ring's likelihood has many peaks, and steps climb only the nearest.
    """
    circle = start.circle
    rows, cols, values = _band(picture, circle, NEARBY_PX + MARGIN_PX)
    if len(values) < MIN_PIXELS:
        return start
    down, across = rows - circle.row, cols - circle.col
    distance = np.hypot(down, across) + 1e-9
    # Three moves of the circle, each of which shifts the visible outline by a pixel on average.
    shifts = np.stack([down / distance, across / distance, np.ones_like(distance)])
    powers, moves = np.linalg.eigh(shifts @ shifts.T / len(values))
    tried = _GRID @ (moves / np.sqrt(powers.clip(min=1e-3))).T + (0, 0, circle.radius)
    row, col, radius = tried.T
    # Near a ring, (distance² - radius²) / (2 radius) is the distance to it: one matrix product.
    circles = np.stack([np.ones_like(row), -2 * row, -2 * col, row**2 + col**2 - radius**2])
    circles /= 2 * radius.clip(min=1) * (start.half_width + start.softness)
    pixels = np.stack([distance**2, down, across, shifts[2]])
    rings = circles.T.astype(np.float32) @ pixels.astype(np.float32)
    np.maximum(1 - np.abs(rings, out=rings), 0, out=rings)
    power = np.vecdot(rings, rings) - rings.sum(axis=1) ** 2 / len(values)
    scores = (rings @ (values - values.mean()).astype(np.float32)) ** 2 / (power + 1e-3)
    row, col, radius = (tried[scores.argmax()] + (circle.row, circle.col, 0)).tolist()
    return replace(start, circle=replace(circle, row=row, col=col, radius=radius))


def _shading(down: Array, across: Array, values: Array, radius: float) -> Array | float:
    """A disc's contrast in each pixel's direction, as far as it varies by more than the noise.

    With one contrast for all, the fit would explain a dim side by moving the edge away from it.
    """
    inside = np.hypot(down, across) < radius
    if inside.all() or not inside.any():
        return 1.0
    sector = np.floor(np.arctan2(down, across) * (SECTORS / math.tau)).astype(int) % SECTORS
    contrast = values[inside] - values[~inside].mean()
    counts = np.bincount(sector[inside], minlength=SECTORS).clip(min=1)
    local = np.bincount(sector[inside], contrast, SECTORS) / counts
    noise = (contrast - local[sector[inside]]).var() / counts
    spread = local[sector[inside]].var()
    trust = (1 - 2 * noise / (spread + 1e-12)).clip(min=0)
    blended = (trust * local + (1 - trust) * contrast.mean())[sector]
    return np.asarray(blended / (abs(blended).mean() + 1e-12))


def _stepped(width: float, step: float, least: float, most: float) -> float:
    return max(min(width + step, 1.5 * width, most), 0.6 * width, least)


def _band(picture: Array, circle: Circle, reach: float) -> tuple[Array, Array, Array]:
    """The rows, columns and values of the pixels within `reach` of the outline."""
    outer, inner = circle.radius + reach, max(circle.radius - reach, 0.0)
    rows, cols = (
        np.arange(max(math.ceil(centre - outer), 0), min(math.floor(centre + outer) + 1, length))
        for centre, length in zip((circle.row, circle.col), picture.shape, strict=True)
    )
    down, across = np.square(rows - circle.row)[:, None], np.square(cols - circle.col)
    inside = np.flatnonzero((across <= outer**2 - down) & (across >= inner**2 - down))
    row_index, col_index = np.divmod(inside, max(len(cols), 1))
    rows, cols = rows[row_index], cols[col_index]
    return rows.astype(float), cols.astype(float), picture[rows, cols].astype(float)
