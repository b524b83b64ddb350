"""The old and the new model on the frames that were kept back."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from toolsight.stream.common.boxes import iou
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES
from toolsight.stream.smoothing.raw import unsmoothed
from toolsight.training.hands.scoring import MIN_IOU
from toolsight.training.teach.shots import Shot


class Tally(NamedTuple):
    hands: int
    found: int
    """On the right side and, where a box was given, in its place."""
    named: int
    """Found, and with the right tool."""


def tally(detector: HandDetector, shots: Sequence[Shot], pool: Executor) -> Tally:
    hands = found = named = 0
    observations = pool.map(detector.observe_picture, (shot.picture for shot in shots))
    for shot, observation in zip(shots, observations, strict=True):
        state, size = unsmoothed(observation, detector.tools), np.tile(shot.picture.shape[1::-1], 2)
        for mark in (mark for mark in shot.marks if mark.checked):
            hand = state.hands[SIDES.index(mark.side)]
            # A timeline's boxes are the old model's own, so they cannot judge a place.
            place = None if shot.origin == "timeline" else mark.box
            there = hand.box and (not place or iou(hand.box / size, place) >= MIN_IOU)
            hands, found = hands + 1, found + bool(there)
            named += bool(there) and hand.tool == mark.tool
    return Tally(hands, found, named)


def constant_answer(shots: Sequence[Shot]) -> int:
    """How many hands are named rightly by each side's most frequent tool."""
    counts = Counter(mark[:2] for shot in shots for mark in shot.marks if mark.checked)
    by_side = ([count for (own, _), count in counts.items() if own == side] for side in SIDES)
    return sum(max(own, default=0) for own in by_side)
