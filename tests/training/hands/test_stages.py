from pathlib import Path

import numpy as np
import pytest

from toolsight.training.hands.dataset import Label
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.stages import plan_stages

WHOLE = (384, 288)


def canvases(boxes, **settings):
    samples = [(np.zeros((480, 640, 3), np.uint8), [Label(0, box) for box in boxes])]
    stages = plan_stages(Recipe((Path(),), **settings), [1, 0], WHOLE, samples)
    return [augmenter.canvas_wh for augmenter in stages.values()]


@pytest.mark.parametrize(
    ("boxes", "windows"),
    [
        ([(0.3, 0.4, 0.5, 0.6), (0.6, 0.5, 0.75, 0.7)], [(192, 128), (288, 192)]),
        ([(0.5, 0.5, 0.51, 0.51)], [(128, 128), (192, 192)]),
        ([(0, 0, 1, 1)], [WHOLE, WHOLE]),
    ],
    ids=["two hands", "far away", "close up"],
)
def test_windows_fit_the_hands_and_grow_to_the_whole_picture(boxes, windows):
    assert canvases(boxes, start="nothing") == [*windows, WHOLE]


@pytest.mark.parametrize(
    "settings",
    [{}, {"start": "nothing", "full_size": True}, {"start": "nothing", "teacher": "bundled"}],
    ids=str,
)
def test_other_runs_see_whole_pictures_throughout(settings):
    assert set(canvases([(0.4, 0.4, 0.6, 0.6)], **settings)) == {WHOLE}
