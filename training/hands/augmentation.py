"""One training picture from one or two stills: a single warp each, then colour in 8 bits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.video.geometry import Size
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.recipe import Flip

PAD: Final = (114, 114, 114)
MIN_VISIBLE_SHARE: Final = 0.25
"""A hand of which less remains in the picture loses its label."""
BACKGROUND_SHARE: Final = 0.1
"""Of windows, those that lie anywhere in their still, so that the whole room is seen."""

Sample = tuple[Pixels, Sequence[Label]]
_LUMA: Final = np.array([[0.299, 0.587, 0.114]] * 3)


@dataclass(frozen=True)
class Augmenter:
    flip: Flip
    mirrored: Sequence[int]
    """For each class, the same tool in the other hand."""
    input_wh: Size
    """At a zoom of 1, a still just fits this."""
    window_wh: Size | None = None
    """If set, only this much is painted, around the hands. They keep their size and detail."""
    strength: float = 1.0
    """Scales the share of pictures that are rotated, spliced, blended or shown close up."""
    splice_share: float = 0.5
    close_up_share: float = 0.12
    blend_share: float = 0.0
    zooms: tuple[float, float] = (0.65, 1.6)
    any_hue_share: float = 0.3

    @property
    def canvas_wh(self) -> Size:
        return self.window_wh or self.input_wh

    def render(self, draw: Callable[[], Sample], canvas: Pixels, random: Random) -> list[Label]:
        """Paints the canvas from the samples that `draw` gives, and returns its labels."""
        width = canvas.shape[1]
        chance = random.random() / self.strength
        if chance < self.splice_share:
            play = 0.08 if self.window_wh else 0.15  # Each part of a window must hold a hand.
            seam = round(width * (0.5 + random.uniform(-play, play)))
            labels = self._place(draw(), canvas, (0, seam), random)
            labels += self._place(draw(), canvas, (seam, width), random)
        else:
            labels = self._place(draw(), canvas, (0, width), random)
            if chance < self.splice_share + self.blend_share:
                other, share = np.empty_like(canvas), random.uniform(0.4, 0.6)
                labels += self._place(draw(), other, (0, width), random)
                cv2.addWeighted(canvas, share, other, 1 - share, 0, dst=canvas)
        _recolour(canvas, self.any_hue_share, random)
        _degrade(canvas, random)
        return labels

    def _place(
        self, sample: Sample, canvas: Pixels, columns: tuple[int, int], random: Random
    ) -> list[Label]:
        (picture, labels), (left, right) = sample, columns
        still_wh, room = np.array(picture.shape[1::-1]), np.array([right - left, len(canvas)])
        close_up = not self.window_wh and random.random() < self.close_up_share * self.strength
        least, most = self.zooms
        zoom = random.uniform(1.6, 3.2) if close_up else least * (most / least) ** random.random()
        flipped = random.random() < 0.5 and self.flip != "none"
        turn = self._turn(zoom * min(self.input_wh / still_wh), flipped, random)
        from_fractions = (turn * still_wh).T

        corners = np.reshape([label.box for label in labels], (-1, 2, 2))
        centres = corners.mean(1) @ from_fractions
        # A hand does not fill its corners: the inscribed ellipse is turned, not the box.
        reach = np.sqrt(np.square(corners[:, 1] - corners[:, 0]) @ np.square(from_fractions)) / 2
        boxes = np.stack([centres - reach, centres + reach], 1)
        if not self.window_wh:
            target = _point(0.35, 0.65, random) * self.input_wh - np.array([left, 0])
            shift = target - _focus(corners, zoom, close_up, random) @ from_fractions
        elif labels and random.random() >= BACKGROUND_SHARE:
            shift = _framing(boxes, room, random)
        else:
            shift = room / 2 - _point(0.15, 0.85, random) @ from_fractions

        # OpenCV counts from pixel centres; boxes count from pixel edges.
        matrix = np.column_stack([turn, shift + (turn.sum(1) - 1) / 2])
        canvas[:, left:right] = cv2.warpAffine(picture, matrix, room.tolist(), borderValue=PAD)

        shown = (boxes + shift).clip(0, room)
        visible = (shown[:, 1] - shown[:, 0]).prod(1) > MIN_VISIBLE_SHARE * 4 * reach.prod(1)
        fractions = ((shown + np.array([left, 0])) / self.canvas_wh).reshape(-1, 4).tolist()
        swapped = flipped and self.flip == "swap"
        return [
            Label(self.mirrored[class_id] if swapped else class_id, tuple(box))
            for (class_id, _), box, kept in zip(labels, fractions, visible, strict=True)
            if kept
        ]

    def _turn(self, scale: float, flipped: bool, random: Random) -> Array:
        """The 2x2 matrix from a still's pixels to the canvas."""
        chance = random.random() / self.strength
        angle = math.radians(random.uniform(-1, 1) * (50 if chance < 0.12 else 13 * (chance < 0.8)))
        cos, sin, stretch = math.cos(angle), math.sin(angle), random.uniform(0.92, 1.08)
        x, y = scale * stretch * (-1 if flipped else 1), scale / stretch
        return np.array([[x * cos, -y * sin], [x * sin, y * cos]])


def _point(low: float, high: float, random: Random) -> Array:
    return np.array([random.uniform(low, high), random.uniform(low, high)])


def _focus(corners: Array, zoom: float, close_up: bool, random: Random) -> Array:
    """The place in a still, in fractions, that comes to lie near the middle of a whole picture."""
    if close_up:
        low, high = corners[random.randrange(len(corners))] if len(corners) else (0.2, 0.8)
        return np.asarray(low + (high - low) * _point(0, 1, random))
    # Zooming in on the middle would often lose hands that work near an edge.
    hands = corners.mean((0, 1)) if len(corners) else np.full(2, 0.5)
    return np.asarray(0.5 + min(1.0, max(0.0, 2 - 2 / zoom)) * (hands - 0.5))


def _framing(boxes: Array, room: Array, random: Random) -> Array:
    """The shift that brings all boxes into the room, or one of them if they do not fit."""
    low, high = boxes[:, 0].min(0), boxes[:, 1].max(0)
    if (high - low > 1.05 * room).any():
        low, high = boxes[random.randrange(len(boxes))]
    play = np.maximum(room - (high - low), 0) + 0.1 * room
    return np.asarray((room - low - high) / 2 + play * _point(-0.5, 0.5, random))


def _recolour(canvas: Pixels, any_hue_share: float, random: Random) -> None:
    """Gloves come in any colour, so hue must not be what the network learns."""
    hue = random.uniform(-1, 1) * (math.pi if random.random() < any_hue_share else 0.15)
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
