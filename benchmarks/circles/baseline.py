"""Trains the published network as published, once per noise level. It wants a GPU.

    python -m benchmarks.circles.baseline [FILE]

The figures go to FILE, by default the baseline.json that the accuracy plot reads. Runs that the
file already holds are skipped.
"""

import json
import math
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.text.writing import write_json
from toolsight.training.circles.dataset import read_labels, write_circle_dataset
from toolsight.training.circles.evaluation import score_circles
from toolsight.training.circles.settings import CircleRecipe

FIGURES = Path(__file__).with_name("baseline.json")
NOISE_LEVELS = (0.1, 0.3, 0.5, 0.75)
PUBLISHED_LEVEL = 0.3
RUNS = [
    *[{"noise_level": PUBLISHED_LEVEL, "seed": seed, "loss": "sum"} for seed in (0, 1)],
    {"noise_level": PUBLISHED_LEVEL, "seed": 0, "loss": "mean"},
    *[
        {"noise_level": level, "seed": 0, "loss": "sum"}
        for level in NOISE_LEVELS
        if level != PUBLISHED_LEVEL
    ],
]


def summed_loss(found, truth):
    """The other reading of the published loss: the two squared errors summed, not averaged."""
    error = found - truth
    return (error[:, :2].square().sum(1) + error[:, 2].abs()).mean()


def with_nested_as_perfect(found: Circle, truth: Circle) -> tuple[Circle, Circle]:
    """Imitates code that gives an IoU of 1 to a disc inside another."""
    apart = math.hypot(found.row - truth.row, found.col - truth.col)
    return (truth if apart <= abs(found.radius - truth.radius) else found), truth


def train_and_score(folder: Path, noise_level: float, seed: int, loss: str) -> dict:
    from toolsight.training.circles import baseline

    recipe = CircleRecipe(noise_level=noise_level)
    write_circle_dataset(folder / "data", recipe, seed=seed)
    history = []
    with patch.object(baseline, "baseline_loss", summed_loss) if loss == "sum" else nullcontext():
        network, _ = baseline.train_baseline(
            folder / "data", folder / "run", seed=seed, on_check=history.append
        )
    labels = read_labels(folder / "data" / "test")
    pictures, _ = baseline.load_split(labels, recipe.img_size, next(network.parameters()).device)
    pairs = list(
        zip(baseline.as_circles(baseline.predict(network, pictures)), labels.values(), strict=True)
    )
    figures = {}
    for name, scores in (
        ("exact", score_circles(pairs)),
        ("nested_as_1", score_circles(with_nested_as_perfect(*pair) for pair in pairs)),
    ):
        figures[name] = [round(v, 4) for v in (scores.mean_iou, *scores.accuracy.values())]
    return figures | {name: round(history[-1][name], 1) for name in ("train_loss", "test_loss")}


def main(file: Path) -> None:
    runs = json.loads(file.read_text()) if file.exists() else []
    for wanted in RUNS:
        if not any(wanted.items() <= run.items() for run in runs):
            with tempfile.TemporaryDirectory() as scratch:
                runs.append(wanted | train_and_score(Path(scratch), **wanted))
            write_json(file, runs)
    print("mean IoU, then accuracy at each threshold", *runs, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FIGURES)
