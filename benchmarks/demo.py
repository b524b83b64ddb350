"""The hand model on drawn clips that it never saw. No claim about real video rests on this.

python -m benchmarks.demo [--model M] [--clips N]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.common.boxes import iou
from toolsight.stream.demo.clips import write_clip
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.settings.analysis import Analysis

TARGET = 0.97
FIRST_SEED = 100
SECONDS = 20


def measure(seed: int, detector: HandDetector) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder:
        clip = write_clip(Path(folder, "clip.mp4"), seed, SECONDS)
        results = analyze(clip.video, folder, Analysis(video=False), detector)
        states = list(results.states())
        raw = list(rebuild(results.folder, "none").results.states())
    overlap = fmean(
        iou(true.box, hand.box) if hand.box else 0
        for truth, state in zip(clip.truth, states, strict=True)
        for true, hand in zip(truth, state.hands, strict=True)
    )
    scores = clip.score(states)
    return clip.score(raw).accuracy, scores.accuracy, overlap, scores.segments, scores.true_segments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--clips", type=int, default=10)
    arguments = parser.parse_args()
    detector = HandDetector(arguments.model)
    print("seed  unsmoothed  smoothed  mean IoU  segments  true")
    line = "{:>4}  {:10.3f}  {:8.3f}  {:8.3f}  {:8.1f}  {:4.1f}".format
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + arguments.clips):
        rows.append(measure(seed, detector))
        print(line(seed, *rows[-1]), flush=True)
    means = [fmean(column) for column in zip(*rows, strict=True)]
    print(line("mean", *means))
    if means[1] < TARGET:
        sys.exit(f"smoothed tool accuracy is under the target of {TARGET}")


if __name__ == "__main__":
    main()
