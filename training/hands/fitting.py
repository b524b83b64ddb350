"""Trains a hand detector: Ultralytics' networks and loss, in the shared loop."""

import ctypes
import logging
import math
import platform
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any, Final

import torch
from torch import Tensor

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.training.hands.augmentation import Augmenter
from toolsight.training.hands.batches import Batch, BatchMaker
from toolsight.training.hands.dataset import Still
from toolsight.training.hands.general_labels import general_sources
from toolsight.training.hands.networks import build_student, load_teacher
from toolsight.training.hands.objective import Objective, Stepper
from toolsight.training.hands.optimizers import build_optimizers
from toolsight.training.hands.recipe import GENERAL, OptimizerName, Recipe
from toolsight.training.hands.sample_sources import PictureStore
from toolsight.training.hands.stages import plan_stages
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.hands.validation import Validation
from toolsight.training.loop import Figures, Schedule, train

CLIP_NORM: Final = 10.0
MAX_SAMPLED_STILLS: Final = 500
MAX_PAINTING_THREADS: Final = 8
MIN_CHECKS, MAX_CHECKS = 10, 100
MIN_STEPS_PER_CHECK: Final = 25
PICTURES_PER_CHECK, MINUTES_PER_CHECK = 50_000, 10

log = logging.getLogger("toolsight.train")


def fit(
    recipe: Recipe,
    training_data: TrainingData,
    out: Path,
    device: torch.device,
    resume: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> tuple[Any, list[Figures]]:
    """Returns the trained network, still on its device, and the figures of each check."""
    threads = use_threads(threads)
    torch.manual_seed(recipe.seed)
    classes = training_data.classes
    student = build_student(recipe, classes).to(device, memory_format=torch.channels_last)
    teacher = None
    if recipe.teacher and recipe.teacher != GENERAL:
        teacher = load_teacher(recipe.teacher, classes, device)
    schedule = plan_schedule(recipe, len(training_data.pictures()))
    valid = _thinned(training_data.stills("valid"))
    validation = None
    if any(still.labels for still in valid):
        validation = Validation(valid, classes, student.input_wh)

    with ThreadPoolExecutor(min(threads, MAX_PAINTING_THREADS)) as pool:
        store = PictureStore(student.input_wh)
        sample_sources = training_data.sample_sources(store)
        sample_sources += general_sources(recipe, training_data, store, pool)
        # A damaged picture should stop the run now, not an hour into it.
        files = [file for sample_source in sample_sources for file, _ in sample_source.entries]
        for _ in pool.map(store.read, [file for file in files if isinstance(file, Path)]):
            pass
        with_hands = [
            still for stills in training_data.training for still in stills if still.labels
        ]
        samples = ((store.read(still.picture), still.labels) for still in _thinned(with_hands))
        stages = plan_stages(recipe, classes.mirrored, student.input_wh, samples)
        maker = BatchMaker(sample_sources, recipe.batch, recipe.seed, pool, device.type == "cuda")

        history = fit_student(
            Objective(student, teacher),
            maker,
            stages,
            schedule,
            recipe.optimizer,
            recipe.full_rate,
            out=out,
            validate=(lambda _: validation.figures(student)) if validation else None,
            resume=resume,
            on_check=lambda figures: log.info(describe_check(figures, recipe.batch)),
            progress=progress,
        )
    return student, history


def fit_student(
    objective: Objective,
    maker: BatchMaker,
    stages: Mapping[float, Augmenter],
    schedule: Schedule,
    optimizer: OptimizerName,
    rate: float,
    *,
    out: Path | None = None,
    validate: Callable[[Objective], Mapping[str, float]] | None = None,
    resume: bool = False,
    on_check: Callable[[Figures], object] | None = None,
    progress: Progress = no_progress,
) -> list[Figures]:
    """`stages` gives each augmenter by the share of the run from which it is used."""
    done, stepper = 0.0, Stepper(objective)

    def advance(share: float, total: float | None) -> None:
        nonlocal done
        done = share
        progress(share, total)

    def batches(first: int) -> Iterator[Batch]:
        for step in count(first):
            reached = max(done, schedule.reached(step, 0))
            yield maker.make(step, stages[max(start for start in stages if start <= reached)])

    def loss(_: Objective, batch: Batch) -> Tensor:
        value = stepper.loss(batch)
        # YOLOv5's rates and clipping are meant for a sum over the batch, not a mean.
        value.register_hook(lambda gradient: gradient * maker.size)  # type: ignore[no-untyped-call]
        return value

    return train(
        objective,
        build_optimizers(objective, optimizer, rate),
        batches,
        loss,
        schedule,
        out,
        validate=validate,
        resume=resume,
        mixed_precision=False,  # The objective does this itself, on a CPU too.
        clip_norm=CLIP_NORM,
        on_check=on_check,
        progress=advance,
    )


def use_threads(threads: int | None) -> int:
    """Readies torch for training on this many CPU threads, or on all."""
    threads = threads or usable_cores()
    torch.set_num_threads(threads)  # Ultralytics asks for a single one when it is imported.
    _keep_freed_memory()
    return threads


def _thinned(stills: list[Still]) -> list[Still]:
    return stills[:: len(stills) // MAX_SAMPLED_STILLS + 1]


def _keep_freed_memory() -> None:
    """glibc hands large tensors back to the kernel; faulting them in costs a fifth of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)


def plan_schedule(recipe: Recipe, still_count: int) -> Schedule:
    steps = recipe.steps(still_count)
    wanted = (steps or 0) * recipe.batch / PICTURES_PER_CHECK
    wanted = max(MIN_CHECKS, wanted, (recipe.minutes or 0) / MINUTES_PER_CHECK)
    most = math.ceil(steps / MIN_STEPS_PER_CHECK) if steps else MAX_CHECKS
    checks = int(min(wanted, most, MAX_CHECKS))
    return Schedule(steps, recipe.minutes and recipe.minutes * 60, checks)


def describe_check(figures: Figures, batch: int) -> str:
    pictures, seconds = figures["step"] * batch, figures["seconds"]
    text = f"{pictures:,.0f} pictures in {seconds:.0f} s: loss {figures['train_loss']:.3f}"
    if "accuracy" in figures:
        text += f"; valid accuracy {figures['accuracy']:.3f}, mAP50-95 {figures['map50_95']:.3f}"
    return text
