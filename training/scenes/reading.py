"""From a run's data to its scenes."""

from functools import cached_property

import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.geometry import Size
from toolsight.training.hands.sample_sources import PictureStore, footage
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.scenes.maker import SceneMaker
from toolsight.training.scenes.sources import Outline, read_hand_photos, read_still


class Scenes:
    """Each scene depends on the seed and its number alone. Threads may share this."""

    def __init__(self, data: TrainingData, size_wh: Size, seed: int) -> None:
        self._data, self._size_wh, self._seed = data, size_wh, seed

    def __getitem__(self, number: int) -> tuple[Pixels, list[Outline]]:
        return self.maker.make(np.random.default_rng([self._seed, number]))

    @cached_property
    def maker(self) -> SceneMaker:
        data, store = self._data, PictureStore(self._size_wh)
        read = [[read_still(still, data.classes.pairs) for still in each] for each in data.training]
        return SceneMaker(
            [[photo for photo, _ in each] for each in read],
            [cutout for each in read for _, cutouts in each for cutout in cutouts],
            [read_hand_photos(folder) for folder in data.hand_folders],
            [
                [store.get(found) for found, _ in footage(group, store)]
                for group in data.backgrounds
            ],
            self._size_wh,
        )
