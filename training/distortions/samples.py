"""Numbered samples, made on demand, and the arrays that a network takes them in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.distortions.detector import network_input
from toolsight.stream.distortions.kinds import KINDS
from toolsight.training.distortions.generator import Sample, distort
from toolsight.training.distortions.scenes import random_scene, transmitted
from toolsight.training.distortions.settings import MAX_REGIONS, SPLITS, Recipe, Split
from toolsight.training.distortions.sources import Sources


class Samples(Protocol):
    @property
    def files(self) -> Sequence[Path]:
        """The pictures that they are made of."""

    def sample(self, index: int) -> Sample:
        """Any index is valid, and always gives the same sample."""


@dataclass(frozen=True)
class Generated:
    sources: Sources
    recipe: Recipe
    split: Split
    seed: int = 0
    augmented: bool = False

    @property
    def files(self) -> Sequence[Path]:
        return self.sources.files

    def sample(self, index: int) -> Sample:
        random = np.random.default_rng([self.seed, SPLITS.index(self.split), index])
        if not self.augmented:
            return distort(self.sources.pick(index)[1], self.recipe, random)
        made = distort(random_scene(self.sources, random), self.recipe, random)
        return Sample(transmitted(made.pixels, random), made.regions)


@dataclass(frozen=True)
class Mislabelled:
    """Gives a share of the samples one of the other three labels, the same each time."""

    samples: Samples
    share: float
    seed: int
    count: int | None = None
    """After how many the samples repeat."""

    @property
    def files(self) -> Sequence[Path]:
        return self.samples.files

    def sample(self, index: int) -> Sample:
        made, place = self.samples.sample(index), index % self.count if self.count else index
        # Evenly spread, so that even a small set gets its share to within one picture.
        if math.floor((place + 1) * self.share + 1e-9) == math.floor(place * self.share + 1e-9):
            return made
        shift = int(np.random.default_rng([self.seed, len(SPLITS), place]).integers(1, len(KINDS)))
        regions = (
            replace(region, kind=KINDS[(KINDS.index(region.kind) + shift) % len(KINDS)])
            for region in made.regions
        )
        return Sample(made.pixels, tuple(regions))


class Packed(NamedTuple):
    pictures: Pixels
    """[n, 300, 300, 3]"""
    labels: Array
    """[n, MAX_REGIONS]: 1 + the kind's index, or 0 where a picture has no more regions"""
    corners: Array
    """[n, MAX_REGIONS, 4, x y] in 0..1"""


def pack(samples: Iterable[Sample]) -> Packed:
    pictures, labels, corners = [], [], []
    for sample in samples:
        pictures.append(network_input(sample.pixels))
        labels.append(np.zeros(MAX_REGIONS, np.int64))
        corners.append(np.zeros((MAX_REGIONS, 4, 2), np.float32))
        for slot, region in enumerate(sample.regions):
            labels[-1][slot] = 1 + KINDS.index(region.kind)
            corners[-1][slot] = (np.array(region.corners) + 0.5) / sample.pixels.shape[1::-1]
    return Packed(np.stack(pictures), np.stack(labels), np.stack(corners))
