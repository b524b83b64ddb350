"""`toolsight train --network general`, once its data are checked."""

import logging
import shutil
from pathlib import Path
from typing import Final

import numpy as np
import torch

from toolsight.export.general import export_general
from toolsight.stream.common.progress import Progress
from toolsight.stream.models.folder import GENERAL_NAME
from toolsight.training.general.fitting import SCENE_WH, cached_examples, fit_head
from toolsight.training.general.head import BUNDLED_HEAD, FEATURES, HEAD_NAME, GeneralHead
from toolsight.training.hands.fitting import describe_check, plan_schedule, use_threads
from toolsight.training.hands.losses import BINS
from toolsight.training.hands.recipe import BUNDLED, GENERAL_SCENES, NOTHING, Recipe
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.loop import Figures
from toolsight.training.scenes.reading import Scenes
from toolsight.training.stages_of_work import part_of

FEATURES_FOLDER: Final = "features"
FEATURE_DEVIATION: Final = 3.5

log = logging.getLogger("toolsight.train")


def train_head(
    recipe: Recipe,
    data: TrainingData,
    out: Path,
    device: torch.device,
    resume: bool,
    threads: int | None,
    progress: Progress,
) -> tuple[GeneralHead, list[Figures]]:
    threads, total = use_threads(threads), recipe.scenes or GENERAL_SCENES
    torch.manual_seed(recipe.seed)
    head = GeneralHead(data.classes.names)
    if recipe.origin != NOTHING:
        start = BUNDLED_HEAD if recipe.origin == BUNDLED else Path(recipe.origin)
        head = GeneralHead.load(start).with_classes(data.classes)
    log.info("drawing %d scenes", total)
    scenes, cache = Scenes(data, SCENE_WH, recipe.seed), out / FEATURES_FOLDER
    drawing = part_of(progress, 0, 0.6)
    history = fit_head(
        head.to(device),
        cached_examples(scenes, total, data.classes, cache, threads, drawing),
        plan_schedule(recipe, total),
        recipe.batch,
        recipe.optimizer,
        recipe.full_rate,
        seed=recipe.seed,
        out=out,
        resume=resume,
        on_check=lambda figures: log.info(describe_check(figures, recipe.batch)),
        progress=part_of(progress, 0.6, 1),
    )
    head.save(out / HEAD_NAME)
    shutil.rmtree(cache, ignore_errors=True)
    return head, history


def export_head(folder: Path) -> float:
    """From the folder's saved head. Returns the export's agreement with it."""
    head = GeneralHead.load(folder)
    features = np.random.default_rng(0).standard_normal((2, FEATURES, 16, 21), np.float32)
    return export_general(
        head, BINS, head.names, features * FEATURE_DEVIATION, folder / GENERAL_NAME
    )
