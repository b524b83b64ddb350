"""Trains the published network, in the published way."""

import math
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor, nn

from toolsight.stream.circles.detector import unit_grey
from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.writing import replacing
from toolsight.stream.video.pictures import read_samples
from toolsight.training import loop
from toolsight.training.circles.config import PUBLISHED, BaselineConfig
from toolsight.training.circles.dataset import read_labels
from toolsight.training.circles.evaluation import score_circles
from toolsight.training.circles.networks import baseline_loss, baseline_network
from toolsight.training.circles.settings import DEFAULT_SEED, MIN_SIZE, SPLITS
from toolsight.training.run_record import write_run_record

RATE_DROP_EPOCH: Final = 40
MAX_BASELINE_SIZE: Final = 400
"""The first fully connected layer grows with the area: at this size it holds 328 M weights."""

Split = tuple[Tensor, Tensor]
"""[n, 1, size, size] in 0..1, and [n, (row, column, radius)]."""


def train_baseline(
    data: Path,
    out: Path,
    config: BaselineConfig = PUBLISHED,
    *,
    seed: int = DEFAULT_SEED,
    device: Device = DEFAULT_DEVICE,
    resume: bool = False,
    on_check: Callable[[loop.Figures], object] | None = None,
    progress: Progress = no_progress,
) -> tuple[nn.Module, Tensor]:
    """The last epoch's network, and some training pictures for checking its export.

    The validation and test splits are plotted; nothing is chosen by them.
    """
    target = loop.training_device(device)
    labels = {s: read_labels(data / s) for s in SPLITS if s == "train" or (data / s).is_dir()}
    size = read_samples(next(iter(labels["train"]))).shape[0]
    held_out = {split: load_split(circles, size, target) for split, circles in labels.items()}
    pictures, truth = held_out.pop("train")
    loop.require_run_folder(out, resume)
    settings = {"network": "baseline", "img_size": size, **config.model_dump()}
    write_run_record(out, seed, settings, labels["train"], resume=resume)
    torch.manual_seed(seed)
    network = baseline_network(size, config.kernel_size).to(target)
    steps_per_epoch = math.ceil(len(truth) / config.batch_size)

    def epoch(step: int) -> Iterator[Split]:
        order = torch.from_numpy(np.random.default_rng([seed, step]).permutation(len(truth)))
        for batch in torch.split(order.to(target), config.batch_size):
            yield pictures[batch], truth[batch]

    def validate(trained: nn.Module) -> loop.Figures:
        figures = {}
        for split, (inputs, circles) in held_out.items():
            found = predict(trained, inputs)
            pairs = zip(as_circles(found), as_circles(circles), strict=True)
            figures[f"{split}_loss"] = baseline_loss(found, circles).item()
            figures[f"{split}_mean_iou"] = score_circles(pairs).mean_iou
        return figures

    def keep_checkpoint(figures: loop.Figures) -> None:
        if (epochs := int(figures["step"]) // steps_per_epoch) % config.save_every == 0:
            with replacing(out / f"checkpoint-{epochs}.pt") as scratch:
                shutil.copyfile(out / loop.CHECKPOINT_NAME, scratch)
        if on_check:
            on_check(figures)

    schedule = loop.Schedule(
        steps_per_epoch * config.num_epochs,
        checks=config.num_epochs,
        save_every=config.save_every,
        rate=lambda done: 1.0 if done < RATE_DROP_EPOCH / config.num_epochs else 0.1,
    )
    loop.train(
        network,
        torch.optim.Adam(network.parameters(), config.lr, fused=True),
        epoch,
        lambda trained, batch: baseline_loss(trained(batch[0]), batch[1]),
        schedule,
        out,
        validate=validate,
        resume=resume,
        mixed_precision=False,
        on_check=keep_checkpoint,
        progress=progress,
    )
    return network, pictures[:16]


def load_split(labels: dict[Path, Circle], size: int, device: torch.device) -> Split:
    if not MIN_SIZE <= size <= MAX_BASELINE_SIZE:
        raise InputError(
            f"the baseline takes sizes from {MIN_SIZE} to {MAX_BASELINE_SIZE}, not {size}"
        )
    pictures = np.empty((len(labels), 1, size, size), np.float32)
    for slot, file in zip(pictures, labels, strict=True):
        grey = unit_grey(read_samples(file), file)
        if grey.shape != (size, size):
            raise InputError(f"{file} is not {size}x{size}: the baseline takes squares of one size")
        slot[0] = grey
    truth = [(circle.row, circle.col, circle.radius) for circle in labels.values()]
    return torch.from_numpy(pictures).to(device), torch.tensor(truth, device=device).float()


@torch.no_grad()
def predict(network: nn.Module, pictures: Tensor) -> Tensor:
    return torch.cat([network(batch) for batch in torch.split(pictures, PUBLISHED.batch_size)])


def as_circles(rows: Tensor) -> list[Circle]:
    return [Circle(*row) for row in rows.tolist()]
