"""The general network: a shared backbone and a model's own head, at any size."""

import math
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.common.boxes import Box, distinct, iou, overlaps
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.classes import HandClasses
from toolsight.stream.hands.states import EMPTY
from toolsight.stream.hands.windows import size_of
from toolsight.stream.models.folder import backbone_file
from toolsight.stream.runtimes.choice import load_backbone, load_head, model_info
from toolsight.stream.runtimes.contract import Goal, Runtime
from toolsight.stream.settings.detection import Device
from toolsight.stream.video.frame import Frame

PATCH: Final = 14
FEWEST_ROWS: Final = 4
FAINTEST_HAND: Final = 0.1
LIKELY_STRENGTH: Final = 0.4
MOST_HANDS: Final = 6
SAME_HAND_IOU: Final = 0.45
EMPTY_ODDS: Final = 0.5
"""A hand whose tool is hidden or unfamiliar looks empty, so that answer needs more evidence."""

_backbones: weakref.WeakValueDictionary[tuple[Device, Goal], Runtime]
_backbones = weakref.WeakValueDictionary()
"""Every model has the same one, and a server may hold many models."""


class Sighting(NamedTuple):
    """Somebody's hand."""

    box: Box
    score: float
    """The chance that it is a hand at all."""
    chances: Floats
    """[side, tool], summing to 1."""


class GeneralNetwork:
    def __init__(self, head: Path, tools: Sequence[str] | None, device: Device, goal: Goal) -> None:
        """`tools` are those of the model's fast network, in whose order scores are given."""
        self.head = load_head(head)
        names = model_info(self.head).classes
        classes = HandClasses.from_names(names)
        self.tools = tools = tuple(tools or classes.tools)
        if set(classes.tools) != set(tools):
            raise ModelError(f"{head} knows other tools than the fast network beside it")
        self._by_pair = np.zeros((len(names), 2, len(tools)), np.float32)
        for side, class_ids in enumerate(classes.class_ids):
            for tool, class_id in zip(classes.tools, class_ids, strict=True):
                if class_id is not None:
                    self._by_pair[class_id, side, tools.index(tool)] = 1
        self._odds = np.array([EMPTY_ODDS if tool == EMPTY else 1 for tool in tools], np.float32)
        backbone = _backbones.get((device, goal)) or load_backbone(backbone_file(), device, goal)
        self.backbone = _backbones[device, goal] = backbone

    def look(self, frame: Frame, patches: int, flipped: bool = False) -> list[Sighting]:
        """Likeliest first. `flipped` looks in a mirror, for a second opinion."""
        picture = general_input(frame, patches)
        backwards = flipped != frame.geometry.view.mirror
        (features,) = self.backbone.run((picture[:, ::-1] if backwards else picture)[None])
        (boxes,), (scores,) = self.head.run(features)
        boxes, scores = boxes.clip(0, 1), np.tensordot(scores, self._by_pair, 1)
        if backwards:
            boxes[:, ::2] = 1 - boxes[:, 2::-2]
        region = frame.geometry.region
        boxes = boxes * np.tile(size_of(region), 2) + np.tile(region[:2], 2)
        return _sightings(boxes, scores[:, ::-1] if flipped else scores, self._odds)


def general_input(frame: Frame, patches: int) -> Pixels:
    """The frame's region in its own shape, as about this many patches."""
    width, height = size_of(frame.geometry.region)
    aspect = min(max(width / height, FEWEST_ROWS**2 / patches), patches / FEWEST_ROWS**2)
    columns, rows = round(math.sqrt(patches * aspect)), round(math.sqrt(patches / aspect))
    size_wh = columns * PATCH, rows * PATCH
    if width <= size_wh[0]:
        return frame.render(size_wh).to_rgb()
    # At twice the size first: thin tools do not survive the aliasing of a single step.
    large = frame.render((2 * size_wh[0], 2 * size_wh[1])).to_rgb()
    return np.asarray(cv2.resize(large, size_wh, interpolation=cv2.INTER_AREA), np.uint8)


def _sightings(boxes: Floats, scores: Floats, tool_odds: Floats) -> list[Sighting]:
    """From every anchor's box and its [side, tool] scores."""
    # A hand of unsure side or tool is still a hand.
    strengths = scores.sum((1, 2)) * (boxes[:, 2:] > boxes[:, :2]).all(1)
    found, weighted = [], scores * tool_odds
    for best in distinct(boxes, strengths, FAINTEST_HAND, SAME_HAND_IOU)[:MOST_HANDS]:
        votes = strengths**2 * (overlaps(boxes, boxes[best]) - 0.5).clip(0)
        found.append(_mean(boxes, weighted, votes, _chance(float(strengths[best]))))
    return found


def _chance(strength: float) -> float:
    """A head learns to score a box by how well it fits, so a clear hand gets only about 0.5."""
    return 1 - math.exp(-((strength / LIKELY_STRENGTH) ** 2))


def merged(looks: Sequence[Sequence[Sighting]]) -> list[Sighting]:
    """The mean of several looks at one picture. A look that missed a hand scores it 0."""
    rest = [list(look) for look in looks]
    found = []
    while any(rest):
        best = max((hand for look in rest for hand in look), key=lambda hand: hand.score)
        same = []
        for look in rest:
            closest = max(look, key=lambda hand: iou(hand.box, best.box), default=None)
            if closest and iou(closest.box, best.box) >= SAME_HAND_IOU:
                same.append(closest)
                look[:] = [hand for hand in look if hand is not closest]
        boxes, scores, chances = map(np.array, zip(*same, strict=True))
        found.append(_mean(boxes, chances, scores, float(scores.sum()) / len(looks)))
    return sorted(found, key=lambda hand: -hand.score)


def _mean(boxes: Floats, chances: Floats, weights: Floats, score: float) -> Sighting:
    x1, y1, x2, y2 = (weights @ boxes / weights.sum()).tolist()
    total = np.tensordot(weights, chances, 1)
    return Sighting((x1, y1, x2, y2), score, total / total.sum())
