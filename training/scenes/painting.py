"""Colours, shapes and light, on 8-bit RGB pictures."""

import math
from typing import Final

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.video.geometry import Size

Palette = dict[tuple[int, int, int], float]
"""Colours, and how often each is drawn."""

GLOVES: Final[Palette] = {
    (40, 130, 210): 2.5,
    (30, 50, 150): 1.5,
    (90, 160, 220): 1,
    (235, 235, 230): 3,
    (225, 210, 160): 3,
    (150, 125, 70): 2,
    (110, 170, 130): 1,
    (205, 150, 135): 2.5,
    (120, 80, 170): 0.5,
    (45, 45, 50): 0.7,
}
CLOTH: Final[Palette] = {
    (40, 70, 140): 1,
    (30, 40, 80): 1,
    (60, 140, 135): 1.5,
    (120, 150, 200): 1,
    (220, 220, 220): 1,
    (190, 140, 115): 1,
    (25, 25, 25): 1,
    (170, 210, 205): 1,
}
BLOOD: Final = np.array([150, 35, 25])


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def pick_colour(palette: Palette, random: Generator) -> Array:
    shares = np.array(list(palette.values()))
    colour = list(palette)[random.choice(len(palette), p=shares / shares.sum())]
    return np.asarray(colour * random.uniform(0.88, 1.12, 3))


def clouds(size_wh: Size, cells: int, random: Generator) -> Array:
    """Smooth noise of deviation 1."""
    coarse = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, size_wh, interpolation=cv2.INTER_CUBIC)


def blend(under: Array, over: Array, opacity: Array) -> Pixels:
    """`opacity` runs from 0 to 255."""
    share = opacity.astype(np.float32) * np.float32(1 / 255)
    return np.asarray(cv2.blendLinear(over, under, share, 1 - share), np.uint8)


def tint(grey: Array, colour: Array, mean: float, contrast: float = 1.0) -> Pixels:
    """Keeps the shading of `grey`, whose level `mean` takes the colour."""
    table = (np.arange(256)[:, None] / mean) ** contrast * colour * 0.85
    coloured = cv2.LUT(cv2.merge([grey] * 3), table.clip(0, 255).astype(np.uint8)[None])
    return np.asarray(coloured, np.uint8)


def reglove(picture: Array, glove: Array, colour: Array, random: Generator) -> Pixels:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    gloved = tint(grey, colour, max(cv2.mean(grey, glove)[0], 20), random.uniform(0.7, 1.6))
    if random.random() < 0.25:
        stains = clouds((grey.shape[1], len(grey)), 14, random) - random.uniform(0.5, 1.3)
        gloved = blend(gloved, tint(grey, BLOOD, 140), (stains * 400).clip(0, 220))
    return blend(picture, gloved, cv2.blur(glove, (3, 3)))


def sharpened(picture: Array, enlarged: float, random: Generator) -> Array:
    """With creases, or a network would learn that large hands are what is blurred."""
    amount, (height, width, _) = random.uniform(0.6, 1.8), picture.shape
    soft = cv2.GaussianBlur(picture, (0, 0), enlarged)
    creases = np.full((height, width), 128, np.uint8)
    for _ in range(random.integers(10, 60)):
        arc = random.random(2) * (width, height), random.uniform((8, 2), (40, 10))
        centre, axes = (part.astype(int).tolist() for part in arc)
        shade = 128 + random.normal(0, 22)
        cv2.ellipse(
            creases, centre, axes, random.uniform(0, 360), 20, 160, (shade,), 1, cv2.LINE_AA
        )
    crisp = cv2.addWeighted(picture, 1 + amount, soft, -amount, 0)
    return cv2.multiply(crisp, cv2.merge([creases] * 3), scale=1 / 128)


def placement(
    centre: Array, target: Array, angle: float, scale: float, flipped: bool, random: Generator
) -> Array:
    """The 2x3 matrix that takes `centre` to `target`, with a little stretch."""
    stretch, cos, sin = math.exp(random.uniform(-0.12, 0.12)), math.cos(angle), math.sin(angle)
    axes = np.diag([-stretch if flipped else stretch, 1 / stretch])
    turn = scale * np.array([[cos, -sin], [sin, cos]]) @ axes
    return np.column_stack([turn, target - turn @ centre])


def moved(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def polygon(size_wh: Size, corners: list[Array]) -> Array:
    mask = np.zeros(size_wh[::-1], np.uint8)
    return cv2.fillConvexPoly(mask, np.array(corners, np.int32), (255,))


def relight(picture: Pixels, lamp: bool, random: Generator) -> Pixels:
    """A theatre's lamp burns out the centre and leaves the surround dark."""
    height, width, _ = picture.shape
    gain = np.full((height, width), random.uniform(0.7, 1.25), np.float32)
    if lamp:
        y, x = np.ogrid[:height, :width]
        centre_x, centre_y = random.random(2) * (width, height)
        reach = random.uniform(0.15, 0.5) * width
        spot = np.exp(-((x - centre_x) ** 2 + (y - centre_y) ** 2) / reach**2)
        gain = (log_uniform(random, 0.15, 0.9) + random.uniform(0.3, 2) * spot).astype(np.float32)
    gains = cv2.merge([gain * np.float32(balance) for balance in random.uniform(0.88, 1.12, 3)])
    return np.asarray(cv2.multiply(picture, gains, dtype=cv2.CV_8U), np.uint8)


def through_camera(picture: Pixels, random: Generator) -> Pixels:
    """Blur and compression, which also hide the seams of what was pasted."""
    seen: Array = picture
    if random.random() < 0.2:
        seen = cv2.blur(seen, (int(random.integers(2, 4)),) * 2)
    if random.random() < 0.5:
        quality = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))
        seen = np.asarray(cv2.imdecode(cv2.imencode(".jpg", seen, quality)[1], cv2.IMREAD_COLOR))
    return seen
