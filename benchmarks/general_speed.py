"""The general network on 1080p30 from another room: a file, a live feed, and peak memory."""

import argparse
import tempfile
import time
from pathlib import Path

import toolsight
from benchmarks import DATA
from benchmarks.footprint import cost_of, looped
from toolsight.stream.hands.states import Observation

LEAST_LOOKS_PER_S, MAX_PEAK_MB = 5, 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, default=DATA / "videos/other_rigs/operation_FIS.mp4")
    parser.add_argument("--seconds", type=float, default=10)
    call = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # First, since a child's peak starts at its parent's size.
        short = looped(call.video, 4, Path(scratch) / "short.mp4")
        peak_mb = cost_of("analyze", short, "--out", scratch).peak_mb
        print(f"peak memory, with the annotated video: {peak_mb:.0f} MB (target {MAX_PEAK_MB})")
        video = looped(call.video, call.seconds, Path(scratch) / "clip.mp4")
        detector = toolsight.HandDetector(device="cpu")
        detector.load()
        wall, cpu = time.perf_counter(), time.process_time()
        toolsight.analyze(video, scratch, toolsight.Analysis(video=False), detector)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(
            f"a file, --no-video: {call.seconds / wall:.2f}x real time (target 1), "
            f"{cpu / call.seconds:.2f} s of CPU a second"
        )
        del detector
        updates = list(toolsight.watch(video))
        looks = [u.observation for u in updates if isinstance(u.observation, Observation)]
        times = [look.time_s for look in looks if look.network == "general" and look.time_s >= 2]
        rate = (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0
        print(f"live, after its first 2 s: {rate:.1f} looks a second (target {LEAST_LOOKS_PER_S})")


if __name__ == "__main__":
    main()
