import numpy as np
import pytest
from PIL import Image

from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import DataSetWriter, class_names

GREEN = 0, 200, 0


@pytest.fixture
def scenery(tmp_path):
    """A data set with masks: green gloves under dark cuffs, the right hand with a tool."""
    tools = "scissors", "needle_driver", "forceps", "empty"
    writer = DataSetWriter(tmp_path / "stills", class_names(tools))
    picture, mask = np.full((180, 320, 3), 150, np.uint8), np.zeros((180, 320), np.uint8)
    for number, x in enumerate((40, 200)):
        picture[40:50, x : x + 50] = 5
        picture[50:100, x : x + 50], mask[50:100, x : x + 50] = GREEN, 2 * number + 2
    mask[100:140, 63:66] = 1
    boxes = np.array([[40, 45, 90, 140], [200, 45, 250, 100]]) / [320, 180, 320, 180]
    writer.add("train", "bench", picture, [Label(2, tuple(boxes[0])), Label(7, tuple(boxes[1]))])
    writer.finish("Squares.")
    for folder in "stills/masks", "rooms", "hands":
        (tmp_path / folder).mkdir()
    Image.fromarray(mask).save(tmp_path / "stills/masks/bench.png")
    Image.new("RGB", (120, 90), (160, 60, 60)).save(tmp_path / "rooms/wall.png")
    Image.fromarray(picture[:, :160]).save(tmp_path / "hands/one.png")
    (tmp_path / "hands/labels.csv").write_text("file,hand,x1,y1,x2,y2\none.png,,40,50,90,100\n")
    return {
        "data": (tmp_path / "stills",),
        "backgrounds": (tmp_path / "rooms",),
        "hands": (tmp_path / "hands",),
    }
