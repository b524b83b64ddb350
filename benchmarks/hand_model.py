"""The figures of the hand detector's model card, on real data that it never learned from.

python -m benchmarks.hand_model [--model M] [--data ../shared/data]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.rooms import MAX_FALSE_SHARE, false_share, handless_pictures
from toolsight.stream.analysis.recording import track
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.metrics import score_timelines
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.dataset import read_dataset
from toolsight.training.hands.dataset_writer import DataSetWriter
from toolsight.training.hands.evaluation import evaluate_model

# The weights before the fine-tune, in FP32, less the margin that the fine-tune may cost.
FLOORS = {
    "accuracy": 0.910 - 0.01,
    "mean IoU": 0.878 - 0.01,
    "mAP50": 0.727 - 0.01,
    "mAP50-95": 0.586 - 0.01,
    "side view, unsmoothed": 0.652 - 0.02,
}
MAX_MIRROR_GAP = 0.02
UNSMOOTHED = Analysis(Smoothing("none"))


def still_figures(data, model):
    plain, mirrored = (
        evaluate_model(data / "vts", model, mirrored=m).scores for m in (False, True)
    )
    return {
        "accuracy": plain.accuracy,
        "mean IoU": plain.mean_iou,
        "mAP50": plain.precision.map50,
        "mAP50-95": plain.precision.map50_95,
        "accuracy, mirrored": mirrored.accuracy,
    }


def recoloured_accuracy(data, model):
    """With red and blue swapped, skin turns blue: the nearest thing here to a coloured glove."""
    source = read_dataset(data / "vts")
    with tempfile.TemporaryDirectory() as folder:
        writer = DataSetWriter(Path(folder), source.names)
        for still in source.splits["test"]:
            picture = read_picture(still.picture)[..., ::-1]
            writer.add("test", still.picture.stem, picture, still.labels)
        writer.finish("Red and blue swapped.")
        return evaluate_model(folder, model).scores.accuracy


def video_accuracy(video, detector):
    states = list(track(video, UNSMOOTHED, detector))
    return score_timelines(
        (read_frame_ranges(video.with_suffix(f".{side}.txt")), [s.hands[i].tool for s in states])
        for i, side in enumerate(SIDES)
    ).accuracy


def false_shares(data, detector, most=250):
    """Of pictures without hands, the share in which one is reported."""
    stills = handless_pictures(data, most).items()
    shares = {f"a hand in {kind}": false_share(files, detector) for kind, files in stills}
    states = track(data / "videos/laparoscopy.mp4", UNSMOOTHED, detector)
    shares["a hand in laparoscopy frames"] = fmean(any(h.box for h in s.hands) for s in states)
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    data, detector = options.data, HandDetector(options.model)
    print(detector.runtime.description)
    figures = still_figures(data, options.model) | {
        "accuracy, red and blue swapped": recoloured_accuracy(data, options.model),
        "side view, unsmoothed": video_accuracy(data / "videos/side_view.mp4", detector),
    }
    false = false_shares(data, detector)
    for name, value in (figures | false).items():
        print(f"{name:42}{value:.3f}")
    missed = [name for name, floor in FLOORS.items() if figures[name] < floor]
    missed += [name for name, share in false.items() if share >= MAX_FALSE_SHARE]
    if abs(figures["accuracy"] - figures["accuracy, mirrored"]) > MAX_MIRROR_GAP:
        missed.append("accuracy, mirrored")
    if missed:
        sys.exit(f"targets missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
