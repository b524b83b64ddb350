"""A recipe's data, read and checked before any network is built. Nothing here needs torch."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset import DataSet, Label, Still, read_dataset
from toolsight.training.hands.layouts import Split
from toolsight.training.hands.recipe import GENERAL, Recipe
from toolsight.training.hands.sample_sources import (
    PictureStore,
    SampleSource,
    footage,
    media_files,
    rarity,
)

UNLABELLED_SHARE: Final = 11 / 48
NEGATIVE_SHARE: Final = 5 / 48
"""Both relative to the labelled stills."""

log = logging.getLogger("toolsight.train")


class TrainingData:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.data_sets = [read_dataset(path) for path in recipe.data]
        self.classes = ClassList.covering(self.data_sets)
        self.unlabelled = media_files(recipe.unlabelled)
        self.negatives = media_files(recipe.negatives)
        self.backgrounds = [media_files([source]) for source in recipe.backgrounds]
        self.hand_folders = recipe.hands
        splits: tuple[Split, ...] = ("train", "valid") if recipe.include_valid else ("train",)
        self.training = [self._stills(data_set, splits) for data_set in self.data_sets]
        """One list for each data set, with the model's class numbers."""
        for path, stills in zip(recipe.data, self.training, strict=True):
            if not any(still.labels for still in stills):
                raise InputError(f"{path}: its train split holds no box to learn from")

    def warn(self) -> None:
        for path, data_set in zip(self._recipe.data, self.data_sets, strict=True):
            for warning in data_set.warnings:
                log.warning("%s: %s", path, warning)
        if self._recipe.include_valid and self.stills("valid"):
            log.warning("valid is trained on, so its figures show progress and nothing more")

    def stills(self, split: Split) -> list[Still]:
        return [still for each in self.data_sets for still in self._stills(each, [split])]

    def pictures(self) -> list[Path]:
        return [still.picture for stills in self.training for still in stills]

    def files(self) -> list[Path]:
        """All that the network learns from."""
        label_files = [s.label_file for stills in self.training for s in stills if s.label_file]
        scenery = chain(*self.backgrounds, media_files(self.hand_folders))
        return [*self.pictures(), *label_files, *self.unlabelled, *self.negatives, *scenery]

    def sample_sources(self, store: PictureStore) -> list[SampleSource]:
        mix = self._recipe.mix or [len(stills) for stills in self.training]
        sample_sources = []
        for stills, share in zip(self.training, mix, strict=True):
            entries = [(still.picture, still.labels) for still in stills]
            sample_sources.append(
                SampleSource(entries, store, share / sum(mix), True, rarity(entries))
            )
        for files, share, labelled in (
            ([] if self._recipe.teacher == GENERAL else self.unlabelled, UNLABELLED_SHARE, False),
            (self.negatives, NEGATIVE_SHARE, True),
        ):
            if files:
                sample_sources.append(
                    SampleSource(list(footage(files, store)), store, share, labelled)
                )
        return sample_sources

    def _stills(self, data_set: DataSet, splits: Sequence[Split]) -> list[Still]:
        numbers = self.classes.numbers_of(data_set.names)
        return [
            still._replace(labels=tuple(Label(numbers[n], box) for n, box in still.labels))
            for split in splits
            for still in data_set.splits.get(split, ())
        ]
