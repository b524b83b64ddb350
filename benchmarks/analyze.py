"""`analyze` beside Ultralytics on one video, decoding included and model loading left out."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ultralytics import YOLO

from benchmarks import REAL_VIDEO, peers
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Device

OURS, OURS_VIDEO = "toolsight, --no-video", "toolsight, annotated video"
STOCK, STOCK_VIDEO = "Ultralytics, stock YOLOv5nu", "Ultralytics, stock YOLOv5nu, save=True"
SAME_NETWORK = "Ultralytics, our network"
CPU_TARGETS = {(OURS, STOCK): 7, (OURS, SAME_NETWORK): 2, (OURS_VIDEO, STOCK_VIDEO): 3}
GPU_TARGET_FPS, GPU_TARGET_MS = 3000, 0.7


def run_ours(detector: HandDetector, draw: bool, video: Path, out: str) -> int:
    return analyze(video, out, Analysis(video=draw), detector).summary["frames"]


def run_peer(model: Any, options: dict[str, Any], video: Path, out: str) -> int:
    return sum(1 for _ in model.predict(video, stream=True, verbose=False, project=out, **options))


def peer(stock: bool, device: Device, save: bool = False) -> Callable[[Path, str], int]:
    if device == "cuda":
        path, size = peers.checkpoint(stock)
        model, options = YOLO(path), {"device": 0, "quantize": 16, "batch": 32}
    else:
        (model, size), options = peers.openvino_int8(stock), {"device": "cpu"}
    options |= {"imgsz": size}
    blank = [np.zeros((480, 640, 3), np.uint8)] * options.get("batch", 1)
    model.predict(blank, verbose=False, **options)
    return partial(run_peer, model, options | {"save": save})


def single_frame_ms(device: Device) -> float:
    detector = HandDetector(device=device, goal="latency")
    shape = (1, *detector.input_wh[::-1], 3)
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    times = []
    for _ in range(300):
        began = time.perf_counter()
        detector.runtime.run(picture)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, default=REAL_VIDEO)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="of toolsight's short runs")
    call = parser.parse_args()
    detector = HandDetector(device=call.device)
    runs = {
        OURS: partial(run_ours, detector, False),
        OURS_VIDEO: partial(run_ours, detector, True),
        SAME_NETWORK: peer(False, call.device),
        STOCK: peer(True, call.device),
        STOCK_VIDEO: peer(True, call.device, save=True),
    }
    print(detector.runtime.description)
    rates = {}
    for name, run in runs.items():
        measured = []
        for _ in range(call.repeats if name.startswith("toolsight") else 1):
            with tempfile.TemporaryDirectory() as out:
                began = time.perf_counter()
                measured.append(run(call.video, out) / (time.perf_counter() - began))
        rates[name] = statistics.median(measured)
        print(f"{name:42} {rates[name]:7.0f} frames/s", flush=True)
    for (ours, theirs), target in CPU_TARGETS.items():
        aim = f" (target {target}x)" if call.device == "cpu" else ""
        print(f"{ours} / {theirs}: {rates[ours] / rates[theirs]:.2f}x{aim}")
    print(f"one frame through the model: {single_frame_ms(call.device):.2f} ms")
    if call.device == "cuda":
        print(f"targets on an H100: {GPU_TARGET_FPS} frames/s and {GPU_TARGET_MS} ms")


if __name__ == "__main__":
    main()
