"""What teaching buys, and how long it takes. Every figure is on frames that it did not learn from.

python -m benchmarks.teaching [rigs] [tools] [new-tool] [labels]
"""

import csv
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import toolsight
from benchmarks import DATA
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import write_footage
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.dataset import Label, read_dataset, video_of
from toolsight.training.hands.dataset_writer import DataSetWriter, class_ids, class_names
from toolsight.training.teach.shots import spread

STILLS = 5


def rig_stills(rig):
    stills = defaultdict(list)
    with (rig / "labels.csv").open() as table:
        for row in csv.DictReader(table):
            size = np.tile(read_picture(rig / row["file"]).shape[1::-1], 2)
            box = np.array([float(row[edge]) for edge in ("x1", "y1", "x2", "y2")]) / size
            if row["person"] == "main":
                stills[rig / row["file"]].append((row["hand"], row["tool"], tuple(box.clip(0, 1))))
    return dict(sorted(stills.items()))


def vts_videos():
    data_set, videos = read_dataset(DATA / "vts"), defaultdict(dict)
    for still in sorted(data_set.splits["test"]):
        hands = [(*split_class_name(data_set.names[n]), box) for n, box in still.labels]
        videos[video_of(still.picture)][still.picture] = hands
    return videos


def varied(stills):
    """Five stills, which go round the pairs of tools as a person would."""
    groups = defaultdict(list)
    for file, hands in stills.items():
        groups[tuple(sorted(hand[:2] for hand in hands))].append(file)
    largest = sorted(groups.values(), key=len, reverse=True)[:STILLS]
    counts = [len(range(place, STILLS, len(largest))) for place in range(len(largest))]
    return [file for group, n in zip(largest, counts, strict=True) for file in spread(group, n)]


def taught(title, stills, learned, scratch):
    tools = sorted({tool for hands in stills.values() for _, tool, _ in hands})
    writer, ids = DataSetWriter(scratch / title, class_names(tools)), class_ids(tools)
    for number, (file, hands) in enumerate(stills.items()):
        labels = [Label(ids[side, tool], box) for side, tool, box in hands]
        split = "train" if file in learned else "valid"
        writer.add(split, f"{split}{number}x", read_picture(file), labels)
    writer.finish("For one run of the benchmark.")
    lesson = toolsight.teach(scratch / title, scratch / f"{title} model")
    print(f"{title}: {lesson.seconds:.0f} s (target 90)")
    for row in lesson.rows:
        print(
            f"  {row.title}: {row.before} -> {row.after}",
            row.constant and f"constant {row.constant}",
        )
    return lesson


def rigs(scratch):
    found = hands = 0
    for name in "theatre_a", "theatre_b", "pig_leg":
        stills = rig_stills(DATA / "rigs" / name)
        alone = taught(name, stills, spread(list(stills), STILLS), scratch).scores[-1]
        found, hands = found + alone.after, hands + alone.hands
    print(f"the fast network finds {found / hands:.3f} of {hands} on the right side (target 0.93)")


def tools(scratch):
    for name, stills in vts_videos().items():
        taught(name, stills, varied(stills), scratch)


def new_tool(scratch):
    """The electric pencil of the open operations: one still of each, scored on the other."""
    stills = rig_stills(DATA / "rigs/operations")
    taught("operations", stills, list(stills)[::2], scratch)


def labels(scratch):
    """Taught on the first half of the side camera's video, and scored on the second."""
    video = DATA / "videos/side_view.mp4"
    truth = [read_frame_ranges(video.with_suffix(f".{side}.txt")) for side in ("left", "right")]
    half = len(truth[0]) // 2
    source = VideoFile(video, span=toolsight.Span(end_s=half / 30))
    write_footage(source, plain := scratch / "plain.mp4")
    shutil.copy(plain, timed := scratch / "timed.mp4")
    for side in "left", "right":
        shutil.copy(video.with_suffix(f".{side}.txt"), timed.with_suffix(f".{side}.txt"))
    models = {"untaught": None}
    for name, source in ("plain video", plain), ("timeline", timed):
        if toolsight.teach(source, scratch / name).better:
            models[name] = scratch / name
        else:
            print(f"{name}: the old model was kept")
    later = toolsight.Analysis(span=toolsight.Span(start_s=half / 30))
    constant = np.mean([max(map(own[half:].count, set(own))) / len(own[half:]) for own in truth])
    for name, model in models.items():
        states = toolsight.track(video, later, toolsight.HandDetector(model))
        right = [
            h.tool == own[s.frame] for s in states for h, own in zip(s.hands, truth, strict=True)
        ]
        print(
            f"{name}: tool accuracy {np.mean(right):.3f}; the constant answer gets {constant:.3f}"
        )


if __name__ == "__main__":
    parts = {"rigs": rigs, "tools": tools, "new-tool": new_tool, "labels": labels}
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or parts:
            parts[part](Path(folder))
