"""`detect` in rooms that no network learned from, on padded stills, and where there is no hand.

python -m benchmarks.rooms [--model M] [--network N] [--only rigs|padded|empty]

The rules that pick and pair hands were tuned on these rigs, so their figures flatter.
"""

import argparse
import csv
import math
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks import DATA
from toolsight.stream.analysis.recording import detect
from toolsight.stream.common.boxes import iou
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.video.pictures import picture_files, read_picture

RIG_TARGETS = {"found": 0.95, "side": 0.90, "tool": 0.75}
MAX_FALSE_A_PICTURE = 0.1
PADDINGS = {"as they are": (None, 0.915), "9:16": (16 / 9, 0.89), "a phone": (19.5 / 9, 0.89)}
MAX_FALSE_SHARE = 0.03
# Model-labelled, from thumbnails: places in the sorted folder of the photos that show a person.
VOC_WITH_PEOPLE = {0, 1, 10, 11, 18, 19, 22, 24, 25, 26, 29, 45, 50, 52, 54, 55, 56, 58, 61, 63}
VOC_WITH_PEOPLE |= {66, 68, 73, 74, 77, 81, 83, 86, 88, 89, 90, 95, 96, 98, 99, 107, 109}
USUAL_TOOLS = {"left": "forceps", "right": "needle_driver"}


class Truth(NamedTuple):
    side: str
    tool: str
    box: tuple
    main: bool = True


def each(work, items):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(work, items))


def tally(truths, hands):
    """Each true hand of the main person takes the best box left. `tool` ignores the side."""
    hands, counts = [hand for hand in hands if hand.box], Counter(pictures=1)
    for truth in sorted(truths, key=lambda truth: not truth.main):
        best = max(hands, key=lambda hand: iou(hand.box, truth.box), default=None)
        found = best is not None and iou(best.box, truth.box) >= 0.5
        if found:
            hands.remove(best)
        if not truth.main:
            counts["others"] += found
            continue
        counts.update(hands=1, found=found, constant=truth.tool == USUAL_TOOLS[truth.side])
        if found:
            side, tool = best.side == truth.side, best.tool == truth.tool
            counts.update(side=side, tool=tool, both=side and tool)
    counts["false"] += len(hands)
    return counts


def rig_stills(data):
    for labels in sorted(data.glob("rigs/*/labels.csv")):
        truths = defaultdict(list)
        with labels.open(newline="") as file:
            for row in csv.DictReader(file):
                box = tuple(float(row[edge]) for edge in ("x1", "y1", "x2", "y2"))
                truth = Truth(row["hand"], row["tool"], box, row["person"] == "main")
                truths[row["file"]].append(truth)
        yield from ((file, truths[file.name]) for file in picture_files(labels.parent))


def rig_counts(data, detector, every=1):
    stills, rigs = list(rig_stills(data))[::every], defaultdict(Counter)
    states = each(lambda still: detect(still[0], None, detector), stills)
    for (file, truths), state in zip(stills, states, strict=True):
        rigs[file.parent.name].update(tally(truths, state.hands))
    return {**rigs, "all": sum(rigs.values(), Counter())}


def padded_counts(data, detector, height_per_width, split="test"):
    """Of the VTS stills, between black bars that make them this shape."""
    names = [split_class_name(name) for name in (data / "vts/classes.names").read_text().split()]

    def score(name):
        picture = read_picture(file := data / "vts/images" / name)
        height, width, _ = picture.shape
        bar = round((width * height_per_width - height) / 2) if height_per_width else 0
        truths = []
        for line in (data / "vts/labels" / f"{file.stem}.txt").read_text().splitlines():
            class_id, x, y, w, h = np.array(line.split(), float) * (1, width, height, width, height)
            box = x - w / 2, y - h / 2 + bar, x + w / 2, y + h / 2 + bar
            truths.append(Truth(*names[int(class_id)], box))
        picture = np.pad(picture, ((bar, bar), (0, 0), (0, 0)))
        return tally(truths, detect(picture, None, detector).hands)

    return sum(each(score, (data / f"vts/{split}.txt").read_text().split()), Counter())


def handless_pictures(data, most):
    """Up to `most` of each kind. No network learned from these."""
    photos = enumerate(picture_files(data / "photos/voc"))
    kinds = {
        "X-rays": picture_files(data / "xrays"),
        "photos without people": [file for n, file in photos if n not in VOC_WITH_PEOPLE],
    }
    return {kind: files[:: math.ceil(len(files) / most)] for kind, files in kinds.items()}


def false_share(files, detector):
    states = each(lambda file: detect(file, None, detector), files)
    return fmean(any(hand.box for hand in state.hands) for state in states)


def print_rigs(rigs):
    print("| rig | hands | found | side | tool | constant tool | false a picture | assistants' |")
    for rig, n in rigs.items():
        shares = (f"{n[key] / n['hands']:.2f}" for key in (*RIG_TARGETS, "constant"))
        false = f"{n['false'] / n['pictures']:.2f}"
        print("|", " | ".join(map(str, [rig, n["hands"], *shares, false, n["others"]])), "|")
    targets = " | ".join(map(str, RIG_TARGETS.values()))
    print(f"| target | | {targets} | | {MAX_FALSE_A_PICTURE} | |")
    print("The constant tool is a needle driver in each true right hand, and forceps in each left.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--network", choices=["auto", "fast", "general"], default="auto")
    parser.add_argument("--only", choices=["rigs", "padded", "empty"])
    parser.add_argument("--most", type=int, default=75, help="pictures of each kind without hands")
    call = parser.parse_args()
    detector = HandDetector(call.model, network=call.network)
    if call.only in (None, "rigs"):
        print_rigs(rig_counts(DATA, detector))
    if call.only in (None, "padded"):
        for shape, (height_per_width, target) in PADDINGS.items():
            n = padded_counts(DATA, detector, height_per_width)
            print(
                f"VTS test stills, {shape}: {n['both'] / n['hands']:.3f} with box, side and tool "
                f"right (target {target}; the constant tool gets {n['constant'] / n['hands']:.3f})"
            )
    if call.only in (None, "empty"):
        for kind, files in handless_pictures(DATA, call.most).items():
            share = false_share(files, detector)
            print(f"a hand in {share:.3f} of {len(files)} {kind} (target under {MAX_FALSE_SHARE})")


if __name__ == "__main__":
    main()
