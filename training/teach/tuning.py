"""Short runs of both networks on the pictures of one camera."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from random import Random
from typing import Any, Final

import numpy as np
import torch

from toolsight.stream.common.progress import Progress
from toolsight.stream.hands.general import PATCH
from toolsight.stream.video.geometry import Size
from toolsight.training.general.features import Examples, backbone_function
from toolsight.training.general.fitting import SCENE_WH, fit_head
from toolsight.training.general.head import GeneralHead
from toolsight.training.hands.augmentation import Augmenter, Sample
from toolsight.training.hands.batches import BatchMaker
from toolsight.training.hands.checkpoints import build_network
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.fitting import fit_student
from toolsight.training.hands.objective import Objective
from toolsight.training.hands.recipe import STRIDE
from toolsight.training.hands.sample_sources import SampleSource
from toolsight.training.hands.stages import tight_window
from toolsight.training.hands.weight_transfer import inherit
from toolsight.training.loop import Schedule, training_device
from toolsight.training.scenes.sources import Outline
from toolsight.training.stages_of_work import part_of

VIEWS: Final = 72
HEAD_STEPS, HEAD_BATCH, HEAD_RATE = 60, 8, 1e-3
HAND_PATCHES: Final = 7
PICTURE_PATCHES: Final = (150, 450)
"""The general network sees a hand this wide, within these bounds for the whole picture."""
FAST_STEPS, FAST_BATCH, FAST_RATE = 150, 8, 1.5e-3
LARGEST_WINDOW_WH: Final = (288, 224)
WHOLE_FROM: Final = 0.75


def gentle(classes: ClassList, input_wh: Size, window_wh: Size | None) -> Augmenter:
    """The camera stays where it is, so its pictures vary far less than those of all rooms."""
    return Augmenter(
        "none",
        classes.mirrored,
        input_wh,
        window_wh,
        strength=0.5,
        splice_share=0,
        close_up_share=0,
        zooms=(0.78, 1.28),
        any_hue_share=0.05,
    )


def tune_general(
    start: GeneralHead,
    sources: Sequence[SampleSource],
    samples: Sequence[Sample],
    classes: ClassList,
    effort: float,
    pool: Executor,
    progress: Progress,
) -> GeneralHead:
    augmenter, backbone = gentle(classes, _general_size(samples), SCENE_WH), backbone_function()

    def view(number: int) -> Examples:
        random, canvas = Random(number), np.empty((*SCENE_WH[::-1], 3), np.uint8)
        (source,) = random.choices(sources, [source.share for source in sources])
        labels = augmenter.render(lambda: source.draw(random), canvas, random)
        hands = [
            Outline(*classes.pairs[n], np.reshape(box, (2, 2)) * SCENE_WH) for n, box in labels
        ]
        return Examples.of(canvas, hands, classes, backbone)

    examples, count = [], math.ceil(VIEWS * effort)
    for example in pool.map(view, range(count)):
        examples.append(example)
        progress(len(examples) / 2, count)
    head = start.with_classes(classes).to(training_device())
    schedule = Schedule(math.ceil(HEAD_STEPS * effort), checks=1)
    fitting = part_of(progress, 0.5, 1)
    fit_head(
        head,
        examples,
        schedule,
        HEAD_BATCH,
        "muon",
        HEAD_RATE,
        keep_statistics=True,
        progress=fitting,
    )
    return head


def tune_fast(
    start: Any,
    sources: Sequence[SampleSource],
    samples: Sequence[Sample],
    classes: ClassList,
    effort: float,
    pool: Executor,
    progress: Progress,
) -> Any:
    torch.manual_seed(0)
    input_wh = _fast_size(start.input_wh, samples)
    student = build_network(start.yaml, classes.names, input_wh)
    inherit(student, start, classes)
    student.to(training_device(), memory_format=torch.channels_last)
    width, height = np.minimum(tight_window(samples, input_wh), LARGEST_WINDOW_WH).tolist()
    windows = gentle(classes, input_wh, (width, height))
    stages = {0.0: windows, WHOLE_FROM: replace(windows, window_wh=None)}
    maker = BatchMaker(sources, FAST_BATCH, 0, pool)
    schedule = Schedule(math.ceil(FAST_STEPS * effort), checks=1)
    fit_student(
        Objective(student, None), maker, stages, schedule, "muon", FAST_RATE, progress=progress
    )
    return student


def _fast_size(start_wh: Size, samples: Sequence[Sample]) -> Size:
    """As many pixels as before, in the camera's shape."""
    aspect = np.clip(np.median([p.shape[1] / p.shape[0] for p, _ in samples]), 1 / 3, 3)
    sides = np.sqrt(math.prod(start_wh) * np.array([aspect, 1 / aspect]))
    width, height = (max(2, round(side / STRIDE)) * STRIDE for side in sides)
    return width, height


def _general_size(samples: Sequence[Sample]) -> Size:
    aspect = np.median([picture.shape[1] / picture.shape[0] for picture, _ in samples])
    shares = [np.ptp(np.reshape(box, (2, 2)), 0).prod() for _, own in samples for _, box in own]
    patches = np.clip(HAND_PATCHES**2 / np.median(shares), *PICTURE_PATCHES)
    return round(PATCH * (patches * aspect) ** 0.5), round(PATCH * (patches / aspect) ** 0.5)
