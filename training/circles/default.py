"""Trains the default network on pictures that are each seen once."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Final

import torch
from torch import Tensor, nn

from toolsight.stream.circles.detector import unit_grey
from toolsight.stream.circles.search import search
from toolsight.stream.common.arrays import Array
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.training import loop
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.networks import OutlineNetwork, outline_loss
from toolsight.training.circles.scenes import SIZES, draw_scenes
from toolsight.training.circles.settings import DEFAULT_MINUTES, DEFAULT_SEED, CircleRecipe
from toolsight.training.ranges import require_between
from toolsight.training.run_record import write_run_record

BATCH_SIZE: Final = {"cuda": 512, "cpu": 32}
LEARNING_RATE: Final = {"cuda": 1e-2, "cpu": 4e-3}
WEIGHT_DECAY: Final = 0.02
VALIDATION_STREAM: Final = 2000
VALIDATION_COUNT: Final = 200
CALIBRATION_COUNT: Final = 128
MAX_MINUTES: Final = 100_000


def train_default(
    out: Path,
    minutes: float = DEFAULT_MINUTES,
    *,
    seed: int = DEFAULT_SEED,
    device: Device = DEFAULT_DEVICE,
    resume: bool = False,
    on_check: Callable[[loop.Figures], object] | None = None,
    progress: Progress = no_progress,
) -> tuple[nn.Module, Tensor]:
    """The network, and pictures for calibrating and checking its export."""
    require_between("the minutes", minutes, 0.0001, MAX_MINUTES)
    recipe = CircleRecipe()
    validation = list(generate_circles(recipe, VALIDATION_COUNT, seed, VALIDATION_STREAM))
    target = loop.training_device(device)
    batch_size, rate = BATCH_SIZE[target.type], LEARNING_RATE[target.type]
    loop.require_run_folder(out, resume)
    settings = {"network": "default", "minutes": minutes, "validation": asdict(recipe)}
    if not resume:  # These follow from the device, and a run may go on on another.
        settings |= {"batch_size": batch_size, "lr": rate}
    write_run_record(out, seed, settings, resume=resume)
    torch.manual_seed(seed)
    network = OutlineNetwork().to(device=target, memory_format=torch.channels_last)  # type: ignore[call-overload]
    test_scenes = draw_scenes(batch_size, SIZES[0], torch.Generator(target).manual_seed(seed))

    def scenes(first_step: int) -> Iterator[tuple[Tensor, Tensor]]:
        random = torch.Generator(target).manual_seed(seed + 1 + first_step)
        return (draw_scenes(batch_size, SIZES[i % len(SIZES)], random) for i in count(first_step))

    def loss(trained: nn.Module, batch: tuple[Tensor, Tensor]) -> Tensor:
        return outline_loss(trained(batch[0]), batch[1])

    def validate(trained: nn.Module) -> loop.Figures:
        def run(batch: Array) -> Array:
            cells = trained(torch.from_numpy(batch).to(target).permute(0, 3, 1, 2))
            return cells.cpu().numpy()  # type: ignore[no-any-return]

        scores = evaluate_circles(lambda p: search(unit_grey(p, "a sample"), run), validation)
        return {"test_loss": loss(trained, test_scenes).item(), "mean_iou": scores.mean_iou}

    loop.train(
        network,
        torch.optim.AdamW(
            network.parameters(), rate, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
        ),
        scenes,
        loss,
        loop.Schedule(seconds=60 * minutes, checks=8),
        out,
        validate=validate,
        resume=resume,
        clip_norm=10.0,
        on_check=on_check,
        progress=progress,
    )
    return network, calibration_scenes()


def calibration_scenes() -> Tensor:
    return draw_scenes(CALIBRATION_COUNT, SIZES[0], torch.Generator().manual_seed(0))[0]
