"""Pictures a second in training: toolsight beside stock Ultralytics, on the same network and data.

python -m benchmarks.training_speed [DATA] [--steps N] [--device cpu|cuda]

Each contender runs in a process of its own, since both change process-wide settings. The first
steps are left out, and so are start-up and validation.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import yaml

from toolsight.stream.runtimes.machine import usable_cores
from toolsight.training.hands.dataset import read_dataset
from toolsight.training.hands.dataset_writer import DataSetWriter
from toolsight.training.hands.recipe import DEFAULT_SIZE_WH, NOTHING, Recipe

WARM_UP_STEPS = 2
BATCH = Recipe.batch


class Stopwatch:
    def __init__(self, steps):
        self.steps, self.times = steps, []

    def tick(self, *_):
        self.times.append(time.perf_counter())
        if len(self.times) >= WARM_UP_STEPS + self.steps:
            raise TimeoutError

    def rate(self, run):
        try:
            run()
        except TimeoutError:
            spans = [b - a for a, b in pairwise(self.times[WARM_UP_STEPS - 1 :])]
            return BATCH / statistics.fmean(spans)
        raise RuntimeError("the run ended before it was measured")


def ours(data, device, steps, full_size):
    from toolsight.training.hands.run import train_hands

    recipe, watch = (
        Recipe((data,), start=NOTHING, full_size=full_size, epochs=1e4),
        Stopwatch(steps),
    )
    with tempfile.TemporaryDirectory() as out:
        return watch.rate(lambda: train_hands(recipe, out, device=device, progress=watch.tick))


def stock(data, device, steps, threads):
    import torch
    from ultralytics.models.yolo.detect import DetectionTrainer

    from toolsight.training.hands.checkpoints import build_network

    watch = Stopwatch(steps)
    with tempfile.TemporaryDirectory() as out:
        settings = {"data": str(data / "data.yaml"), "imgsz": DEFAULT_SIZE_WH[0], "batch": BATCH}
        # Plots and the AMP check would download a font and a model.
        quiet = {"plots": False, "amp": False, "val": False, "verbose": False, "project": out}
        trainer = DetectionTrainer(
            overrides=settings | quiet | {"model": "yolov5n.yaml", "device": device}
        )
        trainer.model = build_network("slim", read_dataset(data).names)
        if threads:
            trainer.add_callback("on_train_start", lambda _: torch.set_num_threads(threads))
        trainer.add_callback("on_train_batch_end", watch.tick)
        return watch.rate(trainer.train)


def copy_of(data, folder, count):
    """Ultralytics needs its own layout, and writes a cache into it."""
    from toolsight.stream.video.pictures import read_picture

    source = read_dataset(data)
    writer = DataSetWriter(folder, source.names)
    for number, still in enumerate(source.splits["train"][: count + 2]):
        split = "valid" if number < 2 else "train"
        writer.add(split, str(number), read_picture(still.picture), still.labels)
    writer.finish("A copy for timing.")
    config = folder / "data.yaml"
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"path": str(folder)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data/vts"))
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    contenders = {
        "toolsight, full size": (ours, True),
        "toolsight, windows": (ours, False),
        "Ultralytics, stock": (stock, None),
        "Ultralytics, forced onto every core": (stock, usable_cores()),
    }
    rates = {}
    with tempfile.TemporaryDirectory() as scratch:
        copy_of(options.data, Path(scratch), (WARM_UP_STEPS + options.steps) * BATCH)
        for name, (run, setting) in contenders.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                call = run, Path(scratch), options.device, options.steps, setting
                rates[name] = process.submit(*call).result()
            print(f"{name:38}{rates[name]:8.1f} pictures/s", flush=True)
    ratio = rates["toolsight, full size"] / rates["Ultralytics, stock"]
    print(f"at full size, toolsight is {ratio:.1f}x stock Ultralytics (target: 2x)")


if __name__ == "__main__":
    main()
