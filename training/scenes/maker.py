"""One scene from a seed: a labelled picture seen anew, or hands pasted into a made-up room."""

import math
from collections.abc import Sequence
from typing import Final

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.geometry import Size
from toolsight.training.hands.augmentation import PAD
from toolsight.training.scenes import painting
from toolsight.training.scenes.instruments import DRAWN_TOOLS, draw_instrument
from toolsight.training.scenes.pasting import Dress, HandPaster
from toolsight.training.scenes.sources import Cutout, Outline, Photo

SHARES: Final = {"plain": 0.1, "turned": 0.08, "other hands": 0.2, "pasted": 0.54, "empty": 0.08}
HAND_SIZES: Final = (0.14, 0.62)
"""The root of a glove's area, as a share of the scene's height."""
MIN_VISIBLE_SHARE: Final = 0.18


class SceneMaker:
    def __init__(
        self,
        data_sets: Sequence[Sequence[Photo]],
        cutouts: Sequence[Cutout],
        other_hands: Sequence[Sequence[Photo]],
        backgrounds: Sequence[Sequence[Pixels]],
        size_wh: Size,
    ) -> None:
        """A group of photos is drawn by the root of its size; groups of backgrounds evenly."""
        self._data_sets, self._other_hands = data_sets, other_hands
        self._backgrounds, self._size_wh = backgrounds, size_wh
        self._paster = HandPaster(cutouts)
        possible = {"other hands": other_hands, "pasted": cutouts}
        self._kinds = [kind for kind in SHARES if possible.get(kind, True)]

    def make(self, random: Generator) -> tuple[Pixels, list[Outline]]:
        """Each hand's points are the two corners of its box."""
        shares = np.array([SHARES[kind] for kind in self._kinds])
        kind = random.choice(self._kinds, p=shares / shares.sum())
        if kind in ("pasted", "empty"):
            picture, hands = self._room(kind == "pasted", random)
        else:
            groups = self._other_hands if kind == "other hands" else self._data_sets
            picture, hands = self._view(_pick(groups, random), kind == "plain", random)
        picture = painting.relight(picture, kind != "plain" and random.random() < 0.4, random)
        if kind != "plain" and random.random() < 0.08:
            picture = np.ascontiguousarray(picture[..., random.permutation(3)])
        boxed = (_boxed(hand, self._size_wh) for hand in hands)
        return painting.through_camera(picture, random), [hand for hand in boxed if hand]

    def _view(self, photo: Photo, plain: bool, random: Generator) -> tuple[Pixels, list[Outline]]:
        size_wh, flipped = self._size_wh, random.random() < 0.5
        focus, scale = np.array(photo.picture.shape[1::-1]) / 2, 1.0
        if photo.hands:
            points = photo.hands[random.integers(len(photo.hands))].points
            share = painting.log_uniform(random, *((0.22, 0.6) if plain else (0.3, 1.2)))
            focus, scale = points.mean(0), min(share * size_wh[1] / np.ptp(points, 0).max(), 2.2)
        angle = random.uniform(-1, 1) * (0.2 if plain or random.random() < 0.3 else math.pi)
        target = random.uniform(0.2, 0.8, 2) * size_wh
        matrix = painting.placement(focus, target, angle, scale, flipped, random)
        picture = np.full((*size_wh[::-1], 3), PAD, np.uint8) if plain else self._backdrop(random)
        cv2.warpAffine(photo.picture, matrix, size_wh, picture, borderMode=cv2.BORDER_TRANSPARENT)
        if not plain and photo.gloves is not None and random.random() < 0.75:
            gloves = cv2.warpAffine(photo.gloves, matrix, size_wh)
            colour = painting.pick_colour(painting.GLOVES, random)
            picture = painting.reglove(picture, gloves, colour, random)
        hands = [hand._replace(points=painting.moved(hand.points, matrix)) for hand in photo.hands]
        return picture, [hand.mirrored() if flipped else hand for hand in hands]

    def _room(self, occupied: bool, random: Generator) -> tuple[Pixels, list[Outline]]:
        size_wh, picture = self._size_wh, self._backdrop(random)
        for _ in range(random.integers(3)):
            patches = painting.clouds(size_wh, int(random.integers(3, 6)), random) - random.random()
            picture = painting.blend(picture, self._backdrop(random), (patches * 3e3).clip(0, 255))
        dress = Dress.any(painting.log_uniform(random, *HAND_SIZES) * size_wh[1], random)
        if random.random() < 0.6:
            picture = self._with_swab(picture, dress, random)
        if random.random() < 0.35:  # A tool that lies about is in nobody's hand.
            grip, way = random.random(2) * size_wh, random.normal(size=2)
            tip = grip + way / np.linalg.norm(way) * dress.size * random.uniform(1.2, 2.2)
            draw_instrument(picture, random.choice(DRAWN_TOOLS), grip, tip, dress.size, random)
        hands = self._paster.surgeon(picture, dress, random) if occupied else []
        if hands and random.random() < 0.4:
            hands += self._paster.assistant(picture, Dress.any(dress.size, random), hands, random)
        return picture, hands

    def _with_swab(self, picture: Pixels, dress: Dress, random: Generator) -> Pixels:
        """Something pasted that is no hand, so that a pasted edge tells nothing."""
        mask = np.zeros(picture.shape[:2], np.uint8)
        centre = random.random(2) * self._size_wh
        axes = dress.size * random.uniform((0.6, 0.4), (2, 1.4))
        cv2.ellipse(mask, (centre.tolist(), axes.tolist(), random.uniform(0, 180)), (255,), -1)
        grey = cv2.cvtColor(self._backdrop(random), cv2.COLOR_RGB2GRAY)
        swab = painting.tint(grey, dress.glove, float(grey.mean()) + 1, 0.5)
        return painting.blend(picture, swab, cv2.blur(mask, (3, 3)))

    def _backdrop(self, random: Generator) -> Pixels:
        group = self._backgrounds[random.choice(len(self._backgrounds))]
        photo = group[random.choice(len(group))]
        centre = random.uniform(0.3, 0.7, 2) * photo.shape[1::-1]
        scale = painting.log_uniform(random, 1, 3) * self._size_wh[1] / len(photo)
        angle, middle = random.uniform(0, 2 * math.pi), np.array(self._size_wh) / 2
        matrix = painting.placement(centre, middle, angle, scale, random.random() < 0.5, random)
        picture = cv2.warpAffine(photo, matrix, self._size_wh, borderMode=cv2.BORDER_REFLECT)
        if random.random() < 0.4:  # A drape.
            grey = cv2.cvtColor(cv2.blur(picture, (5, 5)), cv2.COLOR_RGB2GRAY)
            colour = painting.pick_colour(painting.CLOTH, random)
            return painting.tint(grey, colour, float(grey.mean()) + 1, random.uniform(0.1, 0.8))
        return np.asarray(picture, np.uint8)


def _pick(groups: Sequence[Sequence[Photo]], random: Generator) -> Photo:
    weights = np.sqrt([len(group) for group in groups])
    group = groups[random.choice(len(groups), p=weights / weights.sum())]
    return group[random.choice(len(group))]


def _boxed(hand: Outline, size_wh: Size) -> Outline | None:
    """None for a hand of which too little is in the picture."""
    hull = cv2.convexHull(hand.points.astype(np.float32))
    frame = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.array(size_wh, np.float32)
    area, shown = cv2.intersectConvexConvex(hull, frame)
    if area <= MIN_VISIBLE_SHARE * cv2.contourArea(hull):
        return None
    return hand._replace(points=np.array([shown.min(0)[0], shown.max(0)[0]]))
