"""A surgeon's cut-out hands, with sleeves and tools, pasted as a body would hold them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.hands.states import SIDES
from toolsight.training.scenes import painting
from toolsight.training.scenes.instruments import draw_instrument
from toolsight.training.scenes.sources import Cutout, Outline

LEFT_HANDED_SHARE: Final = 0.3
DRAWN_TOOL_SHARE: Final = 0.7
REACHES: Final = {"needle_driver": (1.2, 2.4), "forceps": (0.9, 1.8), "scissors": (1.1, 2.0)}
"""From the middle of a hand to its tool's tip, in hand sizes."""


class Dress(NamedTuple):
    glove: Array
    gown: Array
    size: float
    """Of a hand, as the root of its area in pixels."""

    @classmethod
    def any(cls, size: float, random: Generator) -> "Dress":
        glove, gown = (painting.pick_colour(p, random) for p in (painting.GLOVES, painting.CLOTH))
        return cls(glove, gown, size)


class HandPaster:
    """The cutouts come from a camera that faces the surgeon. Turned, they give other views."""

    def __init__(self, cutouts: Sequence[Cutout]) -> None:
        self._cutouts = cutouts
        kinds = [cutout.hand[:2] for cutout in cutouts]
        counts = Counter(kinds)
        self._weights = np.array([counts[kind] ** -0.5 for kind in kinds])
        self._is_right = np.array([side == "right" for side, _ in kinds])

    def surgeon(self, picture: Pixels, dress: Dress, random: Generator) -> list[Outline]:
        """Two hands around one place of work, from the front, from behind or from anywhere."""
        front, own_eyes = random.normal(0, 0.3), random.normal(math.pi, 0.25)
        angle = random.choice([front, own_eyes, random.uniform(0, 2 * math.pi)])
        ahead = np.array([-math.sin(angle), math.cos(angle)])
        rightwards = np.array([-ahead[1], ahead[0]])
        size_wh = np.array(picture.shape[1::-1])
        work = random.uniform(0.3, 0.7, 2) * size_wh + 0.4 * dress.size * ahead
        left_handed, hands = random.random() < LEFT_HANDED_SHARE, []
        for side in random.permutation(2)[: 1 if random.random() < 0.15 else 2]:
            # Now and then a hand does the other's job, so that the tool does not tell the side.
            flipped = left_handed != (random.random() < 0.12)
            weights = self._weights * (self._is_right == ((SIDES[side] == "right") != flipped))
            if weights.any():
                aside = (2 * side - 1) * random.uniform(0.6, 1.6) * rightwards
                place = work + dress.size * (aside - random.uniform(-0.2, 1.2) * ahead)
                place = place.clip(0.04 * size_wh, 0.96 * size_wh)
                cutout = self._cutouts[random.choice(len(weights), p=weights / weights.sum())]
                turn = angle + random.normal(0, 0.35)
                hands.append(_paste(picture, cutout, place, turn, flipped, dress, random))
        return hands

    def assistant(
        self, picture: Pixels, dress: Dress, others: Sequence[Outline], random: Generator
    ) -> list[Outline]:
        """A hand that reaches towards the others, if the place that is drawn for it is free."""
        place = random.uniform(0.08, 0.92, 2) * picture.shape[1::-1]
        taken = np.vstack([hand.points for hand in others])
        if np.linalg.norm(taken - place, axis=1).min() < dress.size:
            return []
        shares = self._weights / self._weights.sum()
        cutout = self._cutouts[random.choice(len(shares), p=shares)]
        x, y = taken.mean(0) - place
        angle = math.atan2(-x, y) + random.normal(0, 0.4)
        return [_paste(picture, cutout, place, angle, random.random() < 0.5, dress, random)]


def _paste(
    picture: Pixels,
    cutout: Cutout,
    place: Array,
    angle: float,
    flipped: bool,
    dress: Dress,
    random: Generator,
) -> Outline:
    size_wh, size = (picture.shape[1], len(picture)), dress.size * random.uniform(0.85, 1.2)
    matrix = painting.placement(cutout.middle, place, angle, size / cutout.size, flipped, random)
    hand, shown = cutout.hand.mirrored() if flipped else cutout.hand, cutout.with_tool
    points = painting.moved(hand.points, matrix)
    cuff = _draw_arm(picture, place, painting.moved(cutout.wrist, matrix), size, dress, random)
    tip = None
    if cutout.tip is not None and hand.tool in REACHES and random.random() < DRAWN_TOOL_SHARE:
        way = painting.moved(cutout.tip, matrix) - place
        tip = place + way / np.linalg.norm(way) * size * random.uniform(*REACHES[hand.tool])
        points[-1], shown = tip, cutout.glove
    in_front = hand.tool == "forceps" and random.random() < 0.4
    if tip is not None and not in_front:
        draw_instrument(picture, str(hand.tool), place, tip, size, random)
    skin = cutout.picture
    if random.random() < 0.85:
        skin = painting.reglove(skin, cutout.glove, dress.glove, random)
    warped = cv2.warpAffine(skin, matrix, size_wh, borderMode=cv2.BORDER_REPLICATE)
    opacity = cv2.warpAffine(cv2.blur(shown, (2, 2)), matrix, size_wh)
    if (enlarged := size / cutout.size) > 1.2 and random.random() < 0.75:
        warped = painting.sharpened(warped, enlarged, random)
        opacity = cv2.addWeighted(opacity, enlarged, opacity, 0, 128 * (1 - enlarged))
    picture[:] = painting.blend(picture, warped, opacity)
    if tip is not None and in_front:
        draw_instrument(picture, "forceps", place, tip, size, random)
    return hand._replace(points=np.vstack([points, *cuff]))


def _draw_arm(
    picture: Pixels, middle: Array, wrist: Array, size: float, dress: Dress, random: Generator
) -> list[Array]:
    """Returns the corners of the part of the glove's cuff that belongs in the hand's box."""
    size_wh = picture.shape[1], len(picture)
    up = (wrist - middle) / (np.linalg.norm(wrist - middle) + 1e-6) * size
    across, wrist = np.array([-up[1], up[0]]) * 0.36, wrist - 0.15 * up

    def section(length: float, widening: float) -> list[Array]:
        end = wrist + length * up
        return [wrist + across, wrist - across, end - widening * across, end + widening * across]

    sleeve = painting.polygon(size_wh, section(random.uniform(1.5, 5), 1.8))
    roundness = cv2.blur(sleeve, (int(size * 0.5) | 1,) * 2) * 0.45 + 45
    shade = (roundness + painting.clouds(size_wh, 18, random) * 10).clip(0, 255).astype(np.uint8)
    parts, length = [(sleeve, dress.gown)], random.uniform(0.3, 0.9)
    if has_cuff := random.random() < 0.6:
        parts.append((painting.polygon(size_wh, section(length, 1.15)), dress.glove))
    for mask, colour in parts:
        cloth = painting.tint(shade, colour, 140)
        picture[:] = painting.blend(picture, cloth, cv2.blur(mask, (3, 3)))
    return section(length * 0.6, 1.0) if has_cuff else []
