"""The study of model size, optimizer and flip: its runs, table and plot."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.plots import new_figure, save_figure
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.writing import write_table
from toolsight.training.hands.layouts import Split
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.run import train_network
from toolsight.training.hands.study_plan import StudyPlan
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.run_record import RECORD_NAME, hash_files
from toolsight.training.studies import Result, run_study

FIGURES: Final = {
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "accuracy": "accuracy",
    "mirrored_accuracy": "mirrored",
}

log = logging.getLogger("toolsight.train")


@dataclass(frozen=True)
class StudyTable:
    split: Split
    results: Mapping[str, Result]
    """By the run's name: `size-optimizer-flip`."""

    def to_text(self) -> str:
        lines = [f"{'on ' + self.split:18}" + "".join(f"{name:>10}" for name in FIGURES.values())]
        for run, result in self.results.items():
            lines.append(f"{run:18}" + "".join(f"{result[key]:10.3f}" for key in FIGURES))
        return "\n".join(lines)

    def save(self, out: Path) -> None:
        rows = (
            [*run.split("-"), *(round(result[key], 4) for key in FIGURES)]
            for run, result in self.results.items()
        )
        write_table(out / "study.csv", ["size", "optimizer", "flip", *FIGURES], rows)
        runs = np.arange(len(self.results))
        figure, panels = new_figure(2, panel_inches=(4.6, 1.1 + 0.36 * len(runs)))
        for panel, keys in zip(panels, (list(FIGURES)[:2], list(FIGURES)[2:]), strict=True):
            for offset, key in zip((-0.19, 0.19), keys, strict=True):
                values = [result[key] for result in self.results.values()]
                panel.barh(runs + offset, values, 0.38, label=FIGURES[key])
            panel.set(xlim=(0, 1), ylim=(len(runs) - 0.4, -0.6), xlabel=f"on {self.split}")
            panel.set_yticks(runs, list(self.results))
            panel.grid(visible=False, axis="y")
            panel.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
        save_figure(figure, out / "study.png")


def study_hands(
    data: Path,
    out: Path,
    plan: StudyPlan,
    *,
    device: Device = DEFAULT_DEVICE,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> StudyTable:
    """Trains and scores a model for each run of a plan. Goes on where it stopped, within a run too.

    Args:
        data: A YOLO data set. Runs are scored on its test split, or else on its valid one.
        out: The study's folder.
        plan: The sizes, optimizers and flips to compare.
        device: "auto", "cuda" or "cpu".
        threads: For training on a CPU. Default: all cores.
        progress: Called with the runs done and the total. An exception from it cancels.
    """
    recipes = plan.recipes(data)
    training_data = TrainingData(next(iter(recipes.values())))
    training_data.warn()
    split: Split = "test" if training_data.stills("test") else "valid"
    if not any(still.labels for still in training_data.stills(split)):
        raise InputError(f"{data} has no test or valid split with boxes to score the runs on")

    def run(job: tuple[str, Recipe]) -> Result:
        from toolsight.training.hands.validation import Validation
        from toolsight.training.loop import CHECKPOINT_NAME

        name, recipe = job
        log.info("run %s", name)
        folder = out / "runs" / name
        started = (folder / RECORD_NAME).exists()
        network, history = train_network(recipe, training_data, folder, device, started, threads)
        plain, mirrored = (
            Validation(
                training_data.stills(split), training_data.classes, plan.size_wh, flip
            ).figures(network)
            for flip in (False, True)
        )
        (folder / CHECKPOINT_NAME).unlink()  # Up to 1 GB a run, of no use once it has ended.
        return plain | {
            "mirrored_accuracy": mirrored["accuracy"],
            "seconds": history[-1]["seconds"],
        }

    shared = {
        name: getattr(plan, name) for name in ("epochs", "size_wh", "full_size", "batch", "seed")
    }
    shared |= {"pretrained": bool(plan.pretrained), "data": hash_files(training_data.files())}
    jobs = {name: (name, recipe) for name, recipe in recipes.items()}
    table = StudyTable(split, run_study(run, jobs, shared, out, progress=progress))
    table.save(out)
    return table
