"""Trains the general network's head on features that are computed once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.hands.general import PATCH
from toolsight.stream.text.writing import replacing
from toolsight.training.general.features import Examples, backbone_function
from toolsight.training.general.head import GeneralHead, as_outputs
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.fitting import CLIP_NORM
from toolsight.training.hands.losses import detection_loss
from toolsight.training.hands.optimizers import build_optimizers
from toolsight.training.hands.recipe import OptimizerName
from toolsight.training.loop import Figures, Schedule, train
from toolsight.training.scenes.reading import Scenes

SCENE_WH: Final = (21 * PATCH, 16 * PATCH)
SCENES_PER_FILE: Final = 100


def cached_examples(
    scenes: Scenes, total: int, classes: ClassList, folder: Path, threads: int, progress: Progress
) -> list[Examples]:
    """The files in `folder` outlast a stop. A scene takes 0.3 MB."""
    folder.mkdir(exist_ok=True)
    backbone = backbone_function()
    examples: list[Examples] = []
    with ThreadPoolExecutor(threads) as pool:
        for part, first in enumerate(range(0, total, SCENES_PER_FILE)):
            if not (file := folder / f"{part:05}.pt").exists():
                drawn = [scenes[n] for n in range(first, min(first + SCENES_PER_FILE, total))]
                seen = pool.map(
                    lambda scene: Examples.of(scene[0], scene[1], classes, backbone), drawn
                )
                with replacing(file) as scratch:
                    torch.save(tuple(Examples.joined(list(seen))), scratch)
            examples += Examples.load(file)
            progress(len(examples), total)
    return examples


def fit_head(
    head: GeneralHead,
    examples: Sequence[Examples],
    schedule: Schedule,
    batch: int,
    optimizer: OptimizerName,
    rate: float,
    *,
    seed: int = 0,
    keep_statistics: bool = False,
    out: Path | None = None,
    resume: bool = False,
    on_check: Callable[[Figures], object] | None = None,
    progress: Progress = no_progress,
) -> list[Figures]:
    """Each member draws batches of its own, which keeps the members apart.

    `keep_statistics` is for pictures of one room, which must not become the norm for all.
    """

    def batches(first: int) -> Iterator[list[Examples]]:
        for step in count(first):
            random = np.random.default_rng([seed, step])
            drawn = random.integers(len(examples), size=(len(head.members), batch))
            yield [Examples.joined([examples[number] for number in row]) for row in drawn]

    def loss(_: GeneralHead, drawn: list[Examples]) -> Tensor:
        head.train(not keep_statistics)
        losses = []
        for member, own in zip(head.members, drawn, strict=True):
            outputs = as_outputs(member(own.cells.float()))
            losses.append(detection_loss(outputs, own.truth, own.boxes.new_ones(batch)))
        return torch.stack(losses).mean()

    torch.manual_seed(seed)
    return train(
        head,
        build_optimizers(head, optimizer, rate),
        batches,
        loss,
        schedule,
        out,
        resume=resume,
        mixed_precision=False,
        clip_norm=CLIP_NORM,
        on_check=on_check,
        progress=progress,
    )
