import numpy as np
import pytest

from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import DataSetWriter, class_names


@pytest.fixture
def make_data_set(tmp_path):
    """Tiny stills in which a bright square is the right hand and a dark one the left."""

    def make(name="data", tools=("clamp", "empty"), stills=8):
        writer, random = (
            DataSetWriter(tmp_path / name, class_names(tools)),
            np.random.default_rng(0),
        )
        for split, count in (("train", stills), ("valid", 2)):
            for number in range(count):
                picture, labels = np.full((72, 96, 3), 128, np.uint8), []
                for hand, shade in enumerate((250, 5)):
                    x, y = 48 * hand + random.integers(16), random.integers(40)
                    picture[y : y + 30, x : x + 30] = shade
                    box = (x / 96, y / 72, (x + 30) / 96, (y + 30) / 72)
                    labels.append(Label(2 * (number % len(tools)) + hand, box))
                writer.add(split, f"{split}video_{number}", picture, labels)
        writer.finish("Squares.")
        return tmp_path / name

    return make
