"""From a grey picture of any size to its most prominent circle, given the default network."""

import math
from collections.abc import Callable
from typing import Final

import cv2
import numpy as np

from toolsight.stream.circles.border import snapped_to_backdrop
from toolsight.stream.circles.fit import Fit, Shape, best_nearby, fit_shape
from toolsight.stream.circles.geometry import Circle
from toolsight.stream.circles.outline import candidates, network_input
from toolsight.stream.common.arrays import Array

Network = Callable[[Array], Array]
"""From `network_input` to [1, rows, columns, channels]."""

COARSEST_SIDE: Final = 128
"""The network knows radii to about 70 pixels. Larger circles are found in halved copies."""
MIN_SIDE: Final = 8
MAX_SEARCHED_PIXELS: Final = 2_200_000
MIN_HALVED_RADIUS: Final = 12.0
"""Smaller circles are left to the finer copy, which tells them from other shapes better."""
MIN_CONFIDENCE: Final = 0.5
MIN_FAINT_CONFIDENCE: Final = 0.25
"""Doubt about a clear outline means that it is not round. A faint one is doubted anyway."""
FAINT_SIGNIFICANCE: Final = 9.0
THIN_PX: Final = 2.0
SIGNIFICANCE_MARGIN: Final = 12.0


def search(grey: Array, network: Network, fitted: bool = True) -> Circle | None:
    """`grey` is float32. Without `fitted`, the answer is that of the network alone."""
    levels = [grey]
    while max(levels[-1].shape) > COARSEST_SIDE and min(levels[-1].shape) >= 2 * MIN_SIDE:
        levels.append(_halved(levels[-1]))
    finest = min(sum(level.size > MAX_SEARCHED_PIXELS for level in levels), len(levels) - 1)
    found: list[tuple[float, int, Shape]] = []
    for depth, level in enumerate(levels[finest:], finest):
        for shape in candidates(network(network_input(level))[0], level.shape):
            too_small = depth > finest and shape.circle.radius < MIN_HALVED_RADIUS
            if too_small or shape.circle.confidence < MIN_FAINT_CONFIDENCE:
                continue
            if not fitted:
                found.append((shape.circle.confidence, depth, shape))
            elif fit := _confirmed(level, shape):
                # A halved copy's pixel stands for four. Doubt outweighs a lead in contrast.
                found.append((fit.energy * 4**depth * shape.circle.confidence**4, depth, fit.shape))
    if not found:
        return None
    _, depth, shape = max(found, key=lambda entry: entry[0])
    for level in reversed(levels[:depth]):
        shape = (
            fit_shape(level, shape.scaled(2), max_softening=1).shape if fitted else shape.scaled(2)
        )
    return snapped_to_backdrop(grey, shape) if fitted else shape.circle


def _confirmed(picture: Array, shape: Shape) -> Fit | None:
    if shape.circle.confidence < MIN_CONFIDENCE and not _is_noise(picture, shape.circle):
        return None
    fit = fit_shape(picture, shape)
    thin = not shape.filled and shape.half_width + shape.softness < THIN_PX
    if thin and fit.significance < FAINT_SIGNIFICANCE:
        second = fit_shape(picture, best_nearby(picture, shape))
        fit = max(fit, second, key=lambda tried: tried.significance)
    elif shape.circle.confidence < MIN_CONFIDENCE:
        return None
    # Noise holds better look-alikes, the more places there are to look.
    return fit if fit.significance**2 > 2 * math.log(picture.size) + SIGNIFICANCE_MARGIN else None


def _is_noise(picture: Array, circle: Circle) -> bool:
    """Only noise excuses doubt. In a photo's clutter, any curve looks like a faint circle."""
    reach = circle.radius + 4
    top, left = (max(0, round(centre - reach)) for centre in (circle.row, circle.col))
    around = picture[top : round(circle.row + reach), left : round(circle.col + reach)]
    if min(around.shape) < 2:
        return False
    # Neighbours in white noise differ by twice its variance; in a scene, by far less.
    return bool(np.square(np.diff(around)).mean() > around.var())


def _halved(picture: Array) -> Array:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    even = picture[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
