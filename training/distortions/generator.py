"""Puts one of four distortions on a random convex quadrilateral of a picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Final

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.distortions.detector import as_pixels
from toolsight.stream.distortions.kinds import KINDS, Kind
from toolsight.stream.errors import InputError
from toolsight.training.distortions.settings import Recipe

MAX_SIDE: Final = 512
"""Discs and blur are sized in pixels, for pictures like PASCAL VOC's. Larger ones are shrunk."""
MIN_SIDE: Final = 32
MIN_VERTEX_GAP: Final = 0.1
MAX_ANGLE: Final = math.radians(160)
BLUR_KERNEL: Final = 35
TRIES_PER_KIND: Final = 12
TRIES_FOR_ONE_PICTURE: Final = 1500
"""A set can do without a kind; a person who asks for one wants the rare place where it shows."""
MIN_SHOWING_SHARE: Final = 0.02
CHANNELS: Final = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
CHANNEL_ORDERS: Final = list(permutations(range(3)))[1:]

VISIBLE: Final[dict[Kind, tuple[int, float]]] = {
    "blob": (24, 0.03),
    "blur": (5, 0.25),
    "channel_change": (16, 0.5),
    "distortion": (24, 0.5),
}
"""By how many of 255 levels a pixel must change to count, and what share of the region must."""
MIN_VISIBLE_EXTENT: Final = 0.7
"""The box around the pixels that count must fill this much of the label."""

Window = tuple[slice, slice]
Effect = Callable[[Pixels, Window, Generator, Recipe], Array]
"""From the picture, the region's box and the recipe to that box, changed all over."""


@dataclass(frozen=True)
class Region:
    kind: Kind
    corners: tuple[tuple[int, int], ...]
    """Four x, y pixels, clockwise on the screen."""

    @property
    def box(self) -> Box:
        xs, ys = zip(*self.corners, strict=True)
        return min(xs), min(ys), max(xs) + 1, max(ys) + 1


@dataclass(frozen=True)
class Sample:
    pixels: Pixels
    regions: tuple[Region, ...]


def distort_picture(
    picture: Array, recipe: Recipe | None = None, seed: int | None = None
) -> Sample:
    """A distorted copy, at most 512 pixels long. It has no region if none could be seen.

    Args:
        picture: An RGB or grey array of any bit depth.
        recipe: What to add. By default, one region of any kind.
        seed: The same seed gives the same result. None gives another each time.
    """
    pixels, recipe = fitted(as_pixels(picture)), recipe or Recipe()
    # Whether a change can be seen must not depend on the seed, so one fixed search decides.
    always = replace(recipe, clean_share=0)
    fixed = distort(pixels, always, np.random.default_rng(0), TRIES_FOR_ONE_PICTURE)
    if not fixed.regions:
        return fixed
    sample = distort(pixels, recipe, np.random.default_rng(seed), TRIES_FOR_ONE_PICTURE)
    return sample if sample.regions or recipe.clean_share else fixed


def fitted(pixels: Pixels, name: object = "the picture") -> Pixels:
    height, width = pixels.shape[:2]
    scale = min(1, MAX_SIDE / max(height, width))
    size = round(width * scale), round(height * scale)
    if min(size) < MIN_SIDE:
        raise InputError(f"{name} is too small or too narrow to distort ({width}x{height})")
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def distort(
    pixels: Pixels, recipe: Recipe, random: Generator, tries: int = TRIES_PER_KIND
) -> Sample:
    pixels = pixels.copy()
    regions: list[Region] = []
    if random.random() >= recipe.clean_share:
        for _ in range(random.integers(recipe.regions) + 1):
            for index in random.permutation(len(recipe.kinds)):
                if region := _add(pixels, recipe.kinds[index], regions, recipe, random, tries):
                    regions.append(region)
                    break
    return Sample(pixels, tuple(regions))


def _add(
    pixels: Pixels, kind: Kind, others: list[Region], recipe: Recipe, random: Generator, tries: int
) -> Region | None:
    """Changes `pixels` in place."""
    if kind == "channel_change" and recipe.visible_only:
        thin = pixels[::8, ::8]
        if cv2.absdiff(thin, np.roll(thin, 1, 2)).max() < VISIBLE[kind][0]:
            return None
    for tried in range(tries):
        if tried == TRIES_PER_KIND and not _shows_anywhere(kind, pixels, random):
            break
        # A further region that may reach anywhere would seldom find room.
        reach = random.uniform(0.4, 0.7) if others else 1
        if tried >= TRIES_PER_KIND:  # Perhaps only a small part has colour or detail.
            reach = random.uniform(0.25, 0.6)
        region = Region(kind, quadrilateral(pixels.shape[1], pixels.shape[0], random, reach))
        if any(_collide(region, other) for other in others):
            continue
        x1, y1, x2, y2 = map(int, region.box)
        window = slice(y1, y2), slice(x1, x2)
        inside = np.zeros((y2 - y1, x2 - x1), np.uint8)
        cv2.fillConvexPoly(inside, np.array(region.corners) - (x1, y1), 1)
        varied = recipe.varied and random.random() < 0.3
        changed = EFFECTS[kind](pixels, window, random, replace(recipe, varied=varied))
        if not recipe.visible_only or _visible(kind, pixels[window], changed, inside):
            cv2.copyTo(changed, inside, pixels[window])
            return region
    return None


def quadrilateral(
    width: int, height: int, random: Generator, reach: float = 1
) -> tuple[tuple[int, int], ...]:
    """With its corners anywhere in a window that is `reach` of the picture each way."""
    gap = MIN_VERTEX_GAP * min(width, height)
    origin = random.random(2) * (1 - reach)
    while True:
        points = (origin + random.random((4, 2)) * reach) * (width, height)
        hull = cv2.convexHull(points.astype(np.int32))
        corners = [(int(x), int(y)) for x, y in hull.reshape(-1, 2).tolist()]
        if len(corners) == 4 and all(math.dist(*two) >= gap for two in combinations(corners, 2)):
            edges = [complex(*corners[i]) - complex(*corners[i - 1]) for i in range(4)]
            turns = [edges[i] / edges[i - 1] for i in range(4)]
            if all(math.atan2(turn.imag, turn.real) >= math.pi - MAX_ANGLE for turn in turns):
                return tuple(corners)


def _collide(first: Region, second: Region) -> bool:
    one, other = (np.array(region.corners, np.float32) for region in (first, second))
    return iou(first.box, second.box) > 0.25 or cv2.intersectConvexConvex(one, other)[0] > 0


def _visible(kind: Kind, before: Array, after: Array, inside: Array) -> bool:
    levels, share = VISIBLE[kind]
    red, green, blue = cv2.split(cv2.absdiff(before, after))
    noticed = (cv2.max(cv2.max(red, green), blue) >= levels).view(np.uint8) & inside
    if cv2.countNonZero(noticed) < share * cv2.countNonZero(inside):
        return False
    _, _, width, height = cv2.boundingRect(noticed)
    return width * height >= MIN_VISIBLE_EXTENT * inside.size


def _shows_anywhere(kind: Kind, pixels: Pixels, random: Generator) -> bool:
    """Spares the long search on a picture that is flat or grey nearly all over."""
    whole = slice(0, pixels.shape[0]), slice(0, pixels.shape[1])
    changes = (
        cv2.absdiff(pixels, EFFECTS[kind](pixels, whole, random, Recipe())) for _ in range(6)
    )
    return any(np.mean(change.max(2) >= VISIBLE[kind][0]) > MIN_SHOWING_SHARE for change in changes)


def _blob(pixels: Pixels, window: Window, random: Generator, recipe: Recipe) -> Array:
    changed = pixels[window].copy()
    height, width = changed.shape[:2]
    count = random.integers(300, 500)
    centres = random.random((count, 2)) * pixels.shape[1::-1] - (window[1].start, window[0].start)
    near = centres[((centres > -7) & (centres < (width + 7, height + 7))).all(1)]
    shades = len(near) if recipe.varied and random.random() < 0.5 else 1
    channels = CHANNELS[random.integers(4)]
    colours = np.broadcast_to(channels * random.integers(100, 255, (shades, 1)), (len(near), 3))
    radii = random.integers(1, 7, len(near))
    for centre, radius, colour in zip(
        np.floor(near).astype(int).tolist(), radii.tolist(), colours.tolist(), strict=True
    ):
        cv2.circle(changed, centre, radius, colour, -1)
    if recipe.varied and random.random() < 0.5:
        changed[..., channels == 0] = pixels[window][..., channels == 0]
    return changed


def _blur(pixels: Pixels, window: Window, random: Generator, recipe: Recipe) -> Array:
    kernel = int(random.integers(10, 26)) * 2 + 1 if recipe.varied else BLUR_KERNEL
    rows, columns = window
    top, left = max(0, rows.start - kernel // 2), max(0, columns.start - kernel // 2)
    around = pixels[top : rows.stop + kernel // 2, left : columns.stop + kernel // 2]
    blurred = cv2.GaussianBlur(around, (kernel, kernel), 0)
    return blurred[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]


def _channel_change(pixels: Pixels, window: Window, random: Generator, recipe: Recipe) -> Array:
    channels = cv2.split(pixels[window])
    return cv2.merge([channels[index] for index in CHANNEL_ORDERS[random.integers(5)]])


def _offset(pixels: Pixels, window: Window, random: Generator, recipe: Recipe) -> Array:
    # An offset on all channels looks most like light and shade, and needs the most practice.
    choices = 3 if recipe.one_channel else 12 if recipe.varied else 4
    channels = CHANNELS[min(3, int(random.integers(choices)))]
    offset = channels * random.integers(50, 100) * (-1) ** random.integers(2)
    levels = np.arange(256)[:, None, None] + offset
    wraps = recipe.varied and random.random() < 0.15
    return cv2.LUT(
        pixels[window], (levels % 256 if wraps else levels.clip(0, 255)).astype(np.uint8)
    )


EFFECTS: Final[dict[Kind, Effect]] = dict(
    zip(KINDS, (_blob, _blur, _channel_change, _offset), strict=True)
)
