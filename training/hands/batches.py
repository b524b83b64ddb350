"""Batches of augmented pictures. A batch depends on the seed and its step alone."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from toolsight.training.hands.augmentation import Augmenter
from toolsight.training.hands.sample_sources import SampleSource


class Batch(NamedTuple):
    pictures: Tensor
    """[picture, height, width, 3], 8-bit"""
    labels: Tensor
    """[picture, slot, class x1 y1 x2 y2], in pixels; the class is -1 in an empty slot"""
    labelled: Tensor
    """[picture]: 1 where the labels are known, 0 where only a teacher can tell"""


@dataclass(frozen=True)
class BatchMaker:
    sample_sources: Sequence[SampleSource]
    size: int
    seed: int
    threads: Executor
    """OpenCV releases the GIL, so threads do, and need no shared memory."""
    pinned: bool = False

    def make(self, step: int, augmenter: Augmenter) -> Batch:
        width, height = augmenter.canvas_wh
        # Two stills may share a picture, and the shapes must not change from step to step.
        slots = 2 * max(1, *(sample_source.most_labels for sample_source in self.sample_sources))
        batch = Batch(
            torch.empty((self.size, height, width, 3), dtype=torch.uint8, pin_memory=self.pinned),
            torch.zeros((self.size, slots, 5), pin_memory=self.pinned),
            torch.empty(self.size, pin_memory=self.pinned),
        )
        pictures, labels, labelled = (part.numpy() for part in batch)
        labels[..., 0] = -1
        shares = [sample_source.share for sample_source in self.sample_sources]

        def paint(index: int) -> None:
            random = Random(f"{self.seed} {step} {index}")
            (sample_source,) = random.choices(self.sample_sources, shares)
            # Late in a run, rare classes near their true share again, lest they be overcalled.
            draw = partial(sample_source.draw, random, augmenter.strength)
            placed = augmenter.render(draw, pictures[index], random)
            for slot, label in enumerate(placed):
                labels[index, slot] = label.class_id, *label.box
            labelled[index] = sample_source.labelled

        list(self.threads.map(paint, range(self.size)))
        labels[..., 1:] *= np.array([width, height] * 2, np.float32)
        return batch
