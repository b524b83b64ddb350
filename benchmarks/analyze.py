"""`analyze` beside Ultralytics on one video, decoding included and model loading left out.

Every rate counts the video's frames, whether they were looked at or not. Ultralytics gets a few
seconds for each row. Its first run here also makes its exports, which takes minutes.
"""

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
from toolsight.stream.hands.states import SIDES
from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Detection, Device
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.metrics import matched_segments, runs, score_timelines

OURS, OURS_ALL = "toolsight, --no-video", "toolsight, --no-video --looks all"
OURS_VIDEO = "toolsight, annotated video"
STOCK, STOCK_VIDEO = "Ultralytics, stock YOLOv5nu", "Ultralytics, stock YOLOv5nu, save=True"
SAME, SAME_STRIDED = "Ultralytics, our network", "Ultralytics, our network, vid_stride=3"
CPU_TARGETS = {
    (OURS, STOCK): 15,
    (OURS, SAME): 3,
    (OURS_ALL, SAME): 2,
    (OURS, SAME_STRIDED): 2,
    (OURS_VIDEO, STOCK_VIDEO): 3,
}
SETTINGS = {
    OURS: Analysis(video=False),
    OURS_ALL: Analysis(video=False, detection=Detection(looks="all")),
    OURS_VIDEO: Analysis(),
}
MAX_ACCURACY_LOSS = 0.005
GPU_TARGET_FPS = 4400
PEER_S = 4.0


def our_rate(
    video: Path, settings: Analysis, detector: HandDetector, out: Path
) -> tuple[float, Results]:
    began = time.perf_counter()
    results = analyze(video, tempfile.mkdtemp(dir=out), settings, detector)
    return results.summary["frames"] / (time.perf_counter() - began), results


def peer_rate(model: Any, options: dict[str, Any], video: Path, out: Path) -> float:
    began, looks = time.perf_counter(), 0
    for _ in model.predict(video, stream=True, verbose=False, project=out, **options):
        looks += 1
        if time.perf_counter() - began > PEER_S and looks % options.get("batch", 1) == 0:
            break
    return looks * options.get("vid_stride", 1) / (time.perf_counter() - began)


def peer(stock: bool, device: Device, **more: object) -> Callable[[Path, Path], float]:
    if device == "cuda":
        path, size = peers.checkpoint(stock)
        model, options = YOLO(path), {"device": 0, "quantize": 16, "batch": 32}
    else:
        (model, size), options = peers.openvino_int8(stock), {"device": "cpu"}
    options |= {"imgsz": size}
    blank = [np.zeros((480, 640, 3), np.uint8)] * options.get("batch", 1)
    model.predict(blank, verbose=False, **options)
    return partial(peer_rate, model, options | more)


def print_accuracy(name: str, video: Path, results: Results) -> None:
    states = list(results.states())
    pairs = [
        (read_frame_ranges(video.with_suffix(f".{side}.txt")), [s.hands[i].tool for s in states])
        for i, side in enumerate(SIDES)
    ]
    scores = score_timelines(pairs)
    found = sum(matched_segments(runs(truth), runs(tools), 0.25) for truth, tools in pairs)
    print(
        f"{name}: accuracy {scores.accuracy:.3f} (constant answer {scores.constant_accuracy:.3f}), "
        f"{found} of {scores.true_segments} true segments found at IoU 0.25"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, default=REAL_VIDEO)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="of toolsight's default run")
    call = parser.parse_args()
    detector = HandDetector(device=call.device)
    others = {
        SAME: peer(False, call.device),
        SAME_STRIDED: peer(False, call.device, vid_stride=3),
        STOCK: peer(True, call.device),
        STOCK_VIDEO: peer(True, call.device, save=True),
    }
    print(detector.runtime.description)
    rates, results = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        for name, settings in SETTINGS.items():
            repeats = call.repeats if name == OURS else 1
            measured = [our_rate(call.video, settings, detector, out) for _ in range(repeats)]
            rates[name] = statistics.median(rate for rate, _ in measured)
            results[name] = measured[0][1]
        rates |= {name: run(call.video, out) for name, run in others.items()}
        for name, rate in rates.items():
            print(f"{name:42} {rate:7.0f} frames/s")
        for (ours, theirs), target in CPU_TARGETS.items():
            aim = f" (target {target}x)" if call.device == "cpu" else ""
            print(f"{ours} / {theirs}: {rates[ours] / rates[theirs]:.2f}x{aim}")
        if call.video.with_suffix(".left.txt").exists():
            for name in OURS, OURS_ALL:
                print_accuracy(name, call.video, results[name])
            print(f"target: within {MAX_ACCURACY_LOSS}, and the same true segments")
    if call.device == "cuda":
        print(f"target on an H100: {GPU_TARGET_FPS} frames/s")


if __name__ == "__main__":
    main()
