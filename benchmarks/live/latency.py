"""One 640x480 RTSP feed at 30 frames a second: how late is each result, beside Ultralytics?"""

import argparse
import statistics
import time
import timeit

import numpy as np

from benchmarks.live.rig import Cameras, Result, cameras, causal_results, number_in, verdict
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.factory import live_session
from toolsight.stream.live.settings import Outputs
from toolsight.stream.settings.detection import Detection
from toolsight.ui.cli.live import favour_latency

TARGET_MS = (4, 8)
WARM_UP_S = 4


def spread(values: list[float]) -> tuple[float, float]:
    median, p99 = np.percentile(values, [50, 99])
    return round(float(median), 1), round(float(p99), 1)


def network_ms() -> float:
    """The floor: the model alone, called in a loop."""
    detector = HandDetector(goal="latency")
    blank = np.zeros((1, *detector.input_wh[::-1], 3), np.uint8)
    return 1000 * statistics.median(
        timeit.repeat(lambda: detector.runtime.run(blank), number=1, repeat=100)
    )


def run_ours(rig: Cameras, seconds: float, health: bool, files: bool) -> tuple[list[Result], float]:
    outputs = Outputs(jsonl=rig.folder / "states.jsonl", out=rig.folder if files else None)
    # The peers look at every frame, so that is the equal work.
    detection = Detection("fast", "all")
    session = live_session(rig.urls, outputs=outputs, health=health, detection=detection)
    favour_latency()
    return causal_results(session, seconds)


def run_peer(rig: Cameras, seconds: float, stock: bool) -> list[Result]:
    from benchmarks import peers

    model, size = peers.openvino_int8(stock)
    options = {"imgsz": size, "device": "cpu", "verbose": False}
    model.predict(np.zeros((480, 640, 3), np.uint8), **options)
    results: list[Result] = []
    for found in model.predict(rig.urls[0], stream=True, **options):
        results.append(Result(0, number_in(found.orig_img[..., 1]), time.monotonic()))
        if results[-1].at - results[0].at > WARM_UP_S + seconds:
            break
    model.predictor.dataset.close()
    return [result for result in results if result.at - results[0].at > WARM_UP_S]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=12)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print(f"the network alone: {network_ms():.1f} ms; below, ms as (median, p99)")
    with cameras() as rig:
        lags = {}
        for name in "--jsonl", "--jsonl --health", "--jsonl --out":
            results, load = run_ours(rig, arguments.seconds, "health" in name, "out" in name)
            own, lags[name] = spread([r.latency_ms for r in results]), spread(rig.lags_ms(results))
            met = verdict(own[0] <= TARGET_MS[0] and own[1] <= TARGET_MS[1])
            print(f"toolsight {name}: from the decoded frame {own}, target {TARGET_MS} {met};")
            print(f"  from the publisher {lags[name]}; {load:.1%} of a core; {len(results)} frames")
        for name in [] if arguments.no_peers else ["stock YOLOv5nu", "our network"]:
            results = run_peer(rig, arguments.seconds, "stock" in name)
            lag = spread(rig.lags_ms(results))
            ratio = lag[0] / lags["--jsonl"][0]
            print(f"Ultralytics, {name}: from the publisher {lag}; {len(results)} frames;")
            print(f"  {ratio:.1f} times ours, target 2 {verdict(ratio >= 2)}")


if __name__ == "__main__":
    main()
