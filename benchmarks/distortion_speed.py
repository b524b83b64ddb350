"""The distortion detector against torchvision's SSD300-VGG16, and what feed health costs a feed.

python -m benchmarks.distortion_speed [pictures|feed]
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.factory import live_session
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.training.distortions.settings import SPLITS, Recipe
from toolsight.training.distortions.stored import open_samples

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FEED_SECONDS = 8
FEED_ROUNDS = 3


def milliseconds(detect: Callable[[Pixels], object], pictures: Sequence[Pixels]) -> float:
    times = []
    for picture in pictures:
        started = time.perf_counter()
        detect(picture)
        times.append(1000 * (time.perf_counter() - started))
    return median(times[1:])


def pictures() -> bool:
    """From an RGB array to boxes."""
    samples = open_samples([DATA / "photos/voc"], SPLITS, Recipe())
    photos = [samples.sample(index).pixels for index in range(200)]
    detector = DistortionDetector(device="cpu")
    ours = milliseconds(detector.detect, photos)
    print(f"toolsight, {detector.runtime.description}: {ours:.1f} ms")
    check = milliseconds(DistortionDetector(device="cpu", goal="background").detect, photos)
    print(f"  on one core, as feed health runs it: {check:.1f} ms")
    large = [np.ascontiguousarray(photo.repeat(8, 0).repeat(8, 1)) for photo in photos[:10]]
    print(f"  on pictures 8 times as wide and high: {milliseconds(detector.detect, large):.1f} ms")

    import torch
    from torchvision.models.detection import ssd300_vgg16

    torch.set_num_threads(usable_cores())
    # Untrained, so a threshold that nothing passes spares it NMS on thousands of boxes.
    peer = ssd300_vgg16(weights_backbone=None, num_classes=5, score_thresh=1).eval()
    peer = peer.to(memory_format=torch.channels_last)
    with torch.inference_mode():
        theirs = milliseconds(lambda p: peer([torch.tensor(p).permute(2, 0, 1) / 255]), photos[:10])
    print(f"torchvision ssd300_vgg16: {theirs:.0f} ms, {theirs / ours:.0f} times as long")
    return ours < 10 and theirs >= 10 * ours


def feed() -> bool:
    """side_view.mp4, replayed at its own pace, with and without the checks in turn."""
    detector = HandDetector(None, "cpu", "latency")
    cpu_ms: dict[bool, list[float]] = {False: [], True: []}
    latency_ms: dict[bool, list[float]] = {False: [], True: []}
    for health in [False, True] * FEED_ROUNDS:
        session = live_session([DATA / "videos/side_view.mp4"], health=health, detector=detector)
        updates = session.subscribe(Subscription([0], events=False))
        started, latencies = time.process_time(), []
        with session:
            for update in updates:
                latencies.append(update.latency_ms)
                if update.state.time_s >= FEED_SECONDS:
                    break
            cpu_ms[health].append(1000 * (time.process_time() - started) / len(latencies))
        latency_ms[health] += latencies
    costs = []
    for name, figure, values in (
        ("processor time a frame", median, cpu_ms),
        ("mean latency", mean, latency_ms),
        ("median latency", median, latency_ms),
    ):
        without, checked = figure(values[False]), figure(values[True])
        costs.append(checked / without - 1)
        print(f"{name}: {without:.2f} ms, with feed health {checked:.2f} ms ({costs[-1]:+.1%})")
    return max(costs) < 0.1


if __name__ == "__main__":
    parts = {"pictures": pictures, "feed": feed}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else "a target was missed")
