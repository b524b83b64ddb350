"""What the general network teaches a fast one: labels for footage, and for made-up scenes."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.smoothing.raw import unsmoothed
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.recipe import GENERAL, Recipe
from toolsight.training.hands.sample_sources import Entry, PictureStore, SampleSource, footage
from toolsight.training.hands.training_data import UNLABELLED_SHARE, TrainingData
from toolsight.training.scenes.reading import Scenes
from toolsight.training.scenes.sources import Outline

SCENE_SHARE: Final = 1 / 3
"""Relative to the labelled stills."""
SURE: Final = 0.35


def seen_labels(
    picture: Pixels, detector: HandDetector, classes: ClassList
) -> tuple[Label, ...] | None:
    """None where the detector is unsure: a wrong label costs more than a missing picture."""
    observation = detector.observe_picture(picture)
    hands = [hand for hand in unsmoothed(observation, detector.tools).hands if hand.box]
    if any(hand.confidence < SURE for hand in hands) or (any(observation.candidates) and not hands):
        return None
    size = np.tile(picture.shape[1::-1], 2)
    return tuple(
        Label(classes.pairs.index((hand.side, str(hand.tool))), tuple(np.array(hand.box) / size))
        for hand in hands
    )


def general_sources(
    recipe: Recipe, data: TrainingData, store: PictureStore, pool: Executor
) -> list[SampleSource]:
    """A look of the general network takes as long as training on several pictures, so it labels
    each picture once, before the run."""
    classes, detector, sources = data.classes, None, []
    if recipe.teacher == GENERAL:
        detector = HandDetector(network="general")
        if set(detector.tools) != {tool for _, tool in classes.pairs}:
            raise ModelError(f"the general network teaches just {', '.join(detector.tools)}")

    def label(picture: Pixels, hands: Sequence[Outline] | None) -> Entry | None:
        if hands is not None and all(hand.side and hand.tool for hand in hands):
            return picture, _settled(picture, hands, (), classes) or ()
        if not detector or (seen := seen_labels(picture, detector, classes)) is None:
            return None
        labels = seen if hands is None else _settled(picture, hands, seen, classes)
        return None if labels is None else (picture, labels)

    if detector:
        pictures = (store.get(picture) for picture, _ in footage(data.unlabelled, store))
        sources.append((pool.map(lambda picture: label(picture, None), pictures), UNLABELLED_SHARE))
    if data.backgrounds:
        scenes = Scenes(data, store.input_wh, recipe.seed)
        drawn = (scenes[number] for number in range(recipe.scenes or len(data.pictures())))
        sources.append((pool.map(lambda scene: label(*scene), drawn), SCENE_SHARE))
    kept = (([entry for entry in entries if entry], share) for entries, share in sources)
    return [SampleSource(entries, store, share) for entries, share in kept if entries]


def _settled(
    picture: Pixels, hands: Sequence[Outline], seen: Sequence[Label], classes: ClassList
) -> tuple[Label, ...] | None:
    """A side or tool that nobody labelled is the one that was seen in the same place."""
    labels, pairs = [], classes.pairs
    for hand in hands:
        (x1, y1), (x2, y2) = (hand.points / picture.shape[1::-1]).tolist()
        box = x1, y1, x2, y2
        there = next((pairs[class_id] for class_id, other in seen if iou(box, other) > 0.5), None)
        if hand.side and hand.tool:
            there = hand.side, hand.tool
        if there is None:
            return None
        labels.append(Label(pairs.index((hand.side or there[0], there[1])), box))
    return tuple(labels)
