"""One training picture from one or two stills: a single warp each, then colour in 8 bits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Final

import cv2
import numpy as np

from stream.arrays import Array, Pixels
from stream.boxes import area
from training.hands.dataset import Label
from training.hands.recipe import Flip

PAD: Final = (114, 114, 114)
MIN_VISIBLE_SHARE: Final = 0.25
"""A hand of which less remains in the picture loses its label."""
EASED: Final = 0.25
"""The strength late in a run. Rotated boxes are loose, so ending gently tightens them again."""

Sample = tuple[Pixels, Sequence[Label]]
_LUMA: Final = np.array([[0.299, 0.587, 0.114]] * 3)


@dataclass(frozen=True)
class Augmenter:
    flip: Flip
    mirrored: Sequence[int]
    """For each class, the same tool in the other hand."""
    size_wh: tuple[int, int]
    zoom: float = 1.0
    """The middle of the range of zooms. At 1, a still just fits the canvas."""
    strength: float = 1.0
    """Scales the share of pictures that are rotated, spliced, blended or shown close up."""
    close_up_share: float = 0.12
    blend_share: float = 0.0

    def render(self, draw: Callable[[], Sample], canvas: Pixels, random: Random) -> list[Label]:
        """Paints the canvas from the samples that `draw` gives, and returns its labels."""
        width = canvas.shape[1]
        chance = random.random() / self.strength
        if chance < 0.5:
            seam = round(width * random.uniform(0.35, 0.65))
            labels = self._place(draw(), canvas, (0, seam), random)
            labels += self._place(draw(), canvas, (seam, width), random)
        else:
            labels = self._place(draw(), canvas, (0, width), random)
            if chance < 0.5 + self.blend_share:
                other, share = np.empty_like(canvas), random.uniform(0.4, 0.6)
                labels += self._place(draw(), other, (0, width), random)
                cv2.addWeighted(canvas, share, other, 1 - share, 0, dst=canvas)
        _recolour(canvas, random)
        _degrade(canvas, random)
        return labels

    def _place(
        self, sample: Sample, canvas: Pixels, columns: tuple[int, int], random: Random
    ) -> list[Label]:
        picture, labels = sample
        (height, width), (rows, cols) = canvas.shape[:2], picture.shape[:2]
        zoom = self.zoom * math.exp(random.uniform(math.log(0.65), math.log(1.6)))
        focus = 0.5, 0.5
        if random.random() < self.close_up_share * self.strength:
            zoom = self.zoom * random.uniform(1.6, 3.2)
            x1, y1, x2, y2 = random.choice(labels).box if labels else (0.2, 0.2, 0.8, 0.8)
            focus = random.uniform(x1, x2), random.uniform(y1, y2)
        elif labels:  # Zooming in on the middle would often lose hands that work near an edge.
            pull = min(0.5, max(0.0, 1 - 1 / zoom)) / len(labels)
            focus = (
                0.5 + pull * sum(label.box[0] + label.box[2] - 1 for label in labels),
                0.5 + pull * sum(label.box[1] + label.box[3] - 1 for label in labels),
            )
        chance = random.random() / self.strength
        angle = math.radians(random.uniform(-1, 1) * (50 if chance < 0.12 else 13 * (chance < 0.8)))
        flipped = random.random() < 0.5 and self.flip != "none"
        scale, stretch = zoom * min(width / cols, height / rows), random.uniform(0.92, 1.08)
        scale_x, scale_y = scale * stretch * (-1 if flipped else 1), scale / stretch
        a, b = scale_x * math.cos(angle), -scale_y * math.sin(angle)
        c, d = scale_x * math.sin(angle), scale_y * math.cos(angle)
        shift_x = width * random.uniform(0.35, 0.65) - a * focus[0] * cols - b * focus[1] * rows
        shift_y = height * random.uniform(0.35, 0.65) - c * focus[0] * cols - d * focus[1] * rows

        left, right = columns
        # OpenCV counts from pixel centres; boxes count from pixel edges.
        matrix = [[a, b, shift_x - left + (a + b - 1) / 2], [c, d, shift_y + (c + d - 1) / 2]]
        canvas[:, left:right] = cv2.warpAffine(
            picture, np.array(matrix), (right - left, height), borderValue=PAD
        )

        placed = []
        for class_id, (x1, y1, x2, y2) in labels:
            x, y = (x1 + x2) / 2 * cols, (y1 + y2) / 2 * rows
            x, y = a * x + b * y + shift_x, c * x + d * y + shift_y
            # A hand does not fill its corners: the inscribed ellipse is turned, not the box.
            half_w, half_h = (x2 - x1) / 2 * cols, (y2 - y1) / 2 * rows
            reach_x, reach_y = (
                math.hypot(a * half_w, b * half_h),
                math.hypot(c * half_w, d * half_h),
            )
            x1, x2 = max(x - reach_x, left), min(x + reach_x, right)
            y1, y2 = max(y - reach_y, 0), min(y + reach_y, height)
            if x2 > x1 and area((x1, y1, x2, y2)) > MIN_VISIBLE_SHARE * 4 * reach_x * reach_y:
                if flipped and self.flip == "swap":
                    class_id = self.mirrored[class_id]
                placed.append(Label(class_id, (x1 / width, y1 / height, x2 / width, y2 / height)))
        return placed


def _recolour(canvas: Pixels, random: Random) -> None:
    """Gloves come in any colour, so hue must not be what the network learns."""
    hue = random.uniform(-1, 1) * (math.pi if random.random() < 0.3 else 0.15)
    saturation = 0.0 if random.random() < 0.04 else random.uniform(0.5, 1.5)
    turned, _ = cv2.Rodrigues(np.full(3, hue / math.sqrt(3)))
    gain = random.uniform(0.65, 1.35)
    balance = np.array([[gain * random.uniform(0.92, 1.08)] for _ in range(3)])
    colours = balance * ((_LUMA + saturation * (np.eye(3) - _LUMA)) @ turned)
    cv2.transform(canvas, np.hstack([colours, np.full((3, 1), random.uniform(-20, 20))]), canvas)
    if random.random() < 0.5:
        cv2.LUT(canvas, _gamma_table(round(random.uniform(-0.45, 0.45), 2)), canvas)


def _degrade(canvas: Pixels, random: Random) -> None:
    chance = random.random()
    if chance < 0.12:
        cv2.GaussianBlur(canvas, (5, 5), random.uniform(0.5, 1.5), canvas)
    elif chance < 0.2:
        length = random.choice((3, 5, 7))
        cv2.blur(canvas, random.choice(((length, 1), (1, length))), canvas)
    if random.random() < 0.2:
        start, amount = random.randrange(canvas.size), random.uniform(0.05, 0.3)
        noise = _noise(canvas.size)[start : start + canvas.size].reshape(canvas.shape)
        cv2.addWeighted(canvas, 1, noise, amount, -128 * amount, dst=canvas)


@cache
def _gamma_table(log_gamma: float) -> Array:
    return np.asarray(255 * np.linspace(0, 1, 256) ** math.exp(log_gamma) + 0.5, np.uint8)


@cache
def _noise(size: int) -> Array:
    """Drawing fresh noise for each picture would cost more than all the rest."""
    return np.random.default_rng(0).normal(128, 32, 2 * size).clip(0, 255).astype(np.uint8)
