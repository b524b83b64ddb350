"""Noisy pictures of one circle, as the published task defines them."""

from collections.abc import Iterator
from typing import Any, Final

import cv2
import numpy as np

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.arrays import Array
from toolsight.training.circles.settings import DEFAULT_SEED, MAX_COUNT, CircleRecipe
from toolsight.training.ranges import require_between

NOISE_MEAN: Final = 0.5
FRESH_STREAM: Final = 1000
"""Apart from the streams of a data set's splits, so that fresh pictures are in none of them."""

Sample = tuple[Array, Circle]
"""A grey picture and its true circle."""


def thin_outline(down: Any, across: Any, radius: Any) -> Any:
    """Wu's anti-aliased outline, at offsets from the centre, for arrays and tensors alike.

    A value of 1 is shared between the two pixels that straddle the circle along the nearer axis.
    """
    along, beside = abs(down).clip(min=abs(across)), abs(down).clip(max=abs(across))
    crossing = (radius**2 - beside**2).clip(min=0) ** 0.5
    return (1 - abs(along - crossing)).clip(min=0)


def draw_sample(recipe: CircleRecipe, random: np.random.Generator) -> Sample:
    size = recipe.img_size
    row, col = random.integers(size, size=2).tolist()
    radius = int(random.integers(recipe.radii.start, recipe.radii.stop))
    axis = np.arange(size, dtype=np.float32)
    picture = thin_outline(axis[:, None] - row, axis - col, radius)
    if recipe.blur:
        picture = cv2.GaussianBlur(picture, (0, 0), recipe.blur)
    if recipe.noise == "uniform":
        picture += random.uniform(0, recipe.noise_level, picture.shape)
    else:
        picture += random.normal(NOISE_MEAN, recipe.noise_level, picture.shape)
    stretched = (picture - picture.min()) * (255 / (np.ptp(picture) or 1))
    return stretched.round().astype(np.uint8), Circle(row, col, radius)


def generate_circles(
    recipe: CircleRecipe, count: int, seed: int = DEFAULT_SEED, stream: int = FRESH_STREAM
) -> Iterator[Sample]:
    """8-bit pictures with their circles. The n-th is the same whatever the count.

    Args:
        recipe: The size, the noise and the radii.
        count: How many.
        seed: Seeds the random numbers.
        stream: Pictures of one seed and different streams are independent.
    """
    require_between("the count", count, 0, MAX_COUNT)
    require_between("the seed", seed, 0, 2**63 - 1)
    random = np.random.default_rng([seed, stream])
    return (draw_sample(recipe, random) for _ in range(count))
