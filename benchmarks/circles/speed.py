"""Time per picture on one core, beside the other methods: python -m benchmarks.circles.speed

Exits with 1 if the default takes 2 ms or more at size 100.
"""

import sys
import time
import tracemalloc

import cv2

from benchmarks.circles.rivals import MatchedFilter, tuned_hough
from toolsight.stream.circles.detector import CircleDetector
from toolsight.training.circles.evaluation import score_circles
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe

TARGET_MS = 2.0


def measure(name, detector, recipe, count):
    samples = list(generate_circles(recipe, count))
    tracemalloc.start()
    detector.detect(samples[0][0])
    arrays_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    started = time.perf_counter()
    pairs = [(detector.detect(picture), truth) for picture, truth in samples]
    ms = (time.perf_counter() - started) * 1000 / count
    iou = score_circles(pairs).mean_iou
    print(
        f"{name}, size {recipe.img_size}: {ms:.2f} ms, {arrays_mb:.1f} MB of arrays, IoU {iou:.3f}"
    )
    return ms


def main():
    cv2.setNumThreads(1)
    recipe, default = CircleRecipe(), CircleDetector(device="cpu")
    ms = measure("default", default, recipe, 1000)
    measure("network alone", CircleDetector(device="cpu", fitted=False), recipe, 1000)
    measure("tuned Hough", tuned_hough(recipe), recipe, 1000)
    measure("matched filter", MatchedFilter(recipe), recipe, 200)
    for size, count in ((316, 100), (1000, 20), (3162, 3)):
        measure("default", default, CircleRecipe(size), count)
    return ms < TARGET_MS


if __name__ == "__main__":
    sys.exit(not main())
