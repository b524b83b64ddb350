"""Labelled stills of drawn scenes, from which the bundled model learns the demo."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.demo.room import HEIGHT, WIDTH
from toolsight.stream.demo.scene import Scene
from toolsight.stream.demo.shapes import FORCEPS, NEEDLE_DRIVER, SCISSORS
from toolsight.stream.hands.states import EMPTY
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import DataSetWriter, class_ids, class_names

TOOLS: Final = (SCISSORS, NEEDLE_DRIVER, FORCEPS, EMPTY)
CLASS_NAMES: Final = class_names(TOOLS)
CLASS_IDS: Final = class_ids(TOOLS)
STILLS_PER_SCENE: Final = 6
SCENE_S: Final = 30.0
NEAR_CHANGE_S: Final = 0.25
MAX_HIDDEN: Final = 0.7
"""A hand that is hidden more than this gets no label."""
VALID_EVERY: Final = 20


def labelled_stills(seed: int) -> Iterator[tuple[Pixels, list[Label]]]:
    """Moments of one training scene. A third lie around a change of tool, which is hardest."""
    scene, random = Scene(seed, SCENE_S, for_training=True), np.random.default_rng(seed)
    times_s = random.uniform(0, SCENE_S, STILLS_PER_SCENE)
    hard = times_s[::3]
    hard[:] = (
        random.choice(scene.changes_s, len(hard)) + random.uniform(-1, 1, len(hard)) * NEAR_CHANGE_S
    )
    for time_s in times_s.tolist():
        labels = [
            Label(CLASS_IDS[side, tool], (x1 / WIDTH, y1 / HEIGHT, x2 / WIDTH, y2 / HEIGHT))
            for side, tool, (x1, y1, x2, y2), hidden in scene.truth(time_s)
            if hidden <= MAX_HIDDEN
        ]
        yield scene.picture(time_s), labels


def write_stills(folder: Path, seeds: Iterable[int]) -> None:
    """A YOLO data set of six stills a seed. Every twentieth scene goes to `valid`."""
    writer = DataSetWriter(folder, CLASS_NAMES)
    for count, seed in enumerate(seeds):
        for index, (picture, labels) in enumerate(labelled_stills(seed)):
            name = f"drawn{seed}_{index}"
            writer.add("valid" if count % VALID_EVERY == 1 else "train", name, picture, labels)
    writer.finish("Drawn scenes with exact labels. Nothing here is real footage.")
