"""How the training pictures change in the course of a run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from toolsight.stream.video.geometry import Size
from toolsight.training.hands.augmentation import Augmenter, Sample
from toolsight.training.hands.recipe import GENERAL, STRIDE, Recipe

WIDEN_FROM, EASE_FROM = 0.4, 0.8
MIN_WINDOW_SIDE: Final = 4 * STRIDE
WIDENING: Final = 1.5
EASED: Final = 0.25
"""The strength late in a run. Rotated boxes are loose, so ending gently tightens them again."""


def plan_stages(
    recipe: Recipe, mirrored: Sequence[int], input_wh: Size, samples: Iterable[Sample]
) -> dict[float, Augmenter]:
    """Each augmenter, by the share of the run from which it is used.

    Windows around the hands teach hands and tools several times as fast as whole pictures. A run
    must not end on them, or the model sees hands in whatever the windows seldom showed.
    """
    whole = Augmenter(recipe.flip, mirrored, input_wh)
    if recipe.teacher not in (
        None,
        GENERAL,
    ):  # A teacher's soft answers make harder pictures useful.
        whole = replace(whole, close_up_share=0.25, blend_share=0.15)
    stages = {0.0: whole, EASE_FROM: replace(whole, strength=EASED)}
    if recipe.windowed:
        tight = tight_window(samples, input_wh)
        wide = in_strides(np.multiply(tight, WIDENING), input_wh)
        # Half of a tight window would cut off the tool that the label names.
        stages[0.0] = replace(whole, window_wh=tight, splice_share=0)
        stages[WIDEN_FROM] = replace(whole, window_wh=wide)
    return dict(sorted(stages.items()))


def tight_window(samples: Iterable[Sample], input_wh: Size) -> Size:
    """Holds all hands of a usual still, and a little around them."""
    spans = []
    for picture, labels in samples:
        still_wh = np.array(picture.shape[1::-1])
        corners = np.reshape([label.box for label in labels], (-1, 2))
        spans.append(np.ptp(corners, 0) * still_wh * min(input_wh / still_wh))
    return in_strides(np.maximum(np.median(spans, 0) + STRIDE, MIN_WINDOW_SIDE), input_wh)


def in_strides(sides: Iterable[float], most_wh: Size) -> Size:
    width, height = (round(side / STRIDE) * STRIDE for side in sides)
    return min(width, most_wh[0]), min(height, most_wh[1])
