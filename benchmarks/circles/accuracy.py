"""Accuracy against the targets, and the plot of IoU against noise.

    python -m benchmarks.circles.accuracy

Exits with 1 if a target is missed. No seed here was used in training or tuning.
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.circles.baseline import FIGURES
from benchmarks.circles.rivals import MatchedFilter, tuned_hough
from toolsight.stream.circles.detector import CircleDetector
from toolsight.stream.common.plots import draw_lines, new_figure, save_figure
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe

SEED = 2024
COUNT = 2000
PLOT_COUNT = 300
NOISE_LEVELS = (0.1, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5)
PLOT = Path("docs/images/circles-noise.png")
LARGE = CircleRecipe(200, 2.0, "uniform", min_radius=10, max_radius=50)


def score(detector, recipe, count=COUNT):
    return evaluate_circles(detector.detect, generate_circles(recipe, count, SEED))


def false_share(detector, size, count):
    random = np.random.default_rng(SEED)
    draws = (random.normal, random.uniform)
    pictures = (draws[index % 2](size=(size, size)) for index in range(count))
    return sum(detector.detect(picture) is not None for picture in pictures) / count


def plot_against_noise(default, alone):
    runs = json.loads(FIGURES.read_text())
    ceiling = MatchedFilter(CircleRecipe())
    curves = {}
    for level in NOISE_LEVELS:
        recipe = CircleRecipe(noise_level=level)
        methods = {"default": default, "network alone": alone, "ceiling": ceiling}
        methods["Hough, tuned per level"] = tuned_hough(recipe)
        row = {name: score(method, recipe, PLOT_COUNT).mean_iou for name, method in methods.items()}
        trained = [
            run["exact"][0] for run in runs if (run["noise_level"], run["loss"]) == (level, "sum")
        ]
        if trained:
            row["baseline, trained per level"] = np.mean(trained)
        print(level, {name: round(float(iou), 3) for name, iou in row.items()}, flush=True)
        for name, iou in row.items():
            curves.setdefault(name, []).append(iou)
    figure, (panel,) = new_figure(panel_inches=(8, 3.8))
    lines = {name: (NOISE_LEVELS[: len(ious)], ious) for name, ious in curves.items()}
    draw_lines(panel, lines, "noise level", "mean IoU")
    panel.set_ylim(0, 1.02)
    panel.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    save_figure(figure, PLOT)


def main():
    default, alone = CircleDetector(device="cpu"), CircleDetector(device="cpu", fitted=False)
    usual, large = score(default, CircleRecipe()), score(default, LARGE)
    print("default:", usual, "\n  size 200:", large)
    print("network alone:", score(alone, CircleRecipe()), "\n  size 200:", score(alone, LARGE))
    print("default at noise 0.3:", score(default, CircleRecipe(noise_level=0.3)))
    print("ceiling:", score(MatchedFilter(CircleRecipe()), CircleRecipe()))
    print("Hough:", score(tuned_hough(CircleRecipe()), CircleRecipe()))
    false = false_share(default, 100, COUNT)
    print(f"circles in pure noise: {false:.2%}; size 1000: {false_share(default, 1000, 100):.2%}")
    plot_against_noise(default, alone)
    return usual.mean_iou >= 0.99 and large.accuracy[0.7] >= 0.995 and false < 0.01


if __name__ == "__main__":
    sys.exit(not main())
