"""Each command, start-up included, on a small input and on ten times as much."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks import DATA, REAL_VIDEO
from benchmarks.footprint import cost_of, looped

# {n} is the size. Later commands read what earlier ones wrote.
COMMANDS = [
    ("analyze clip.mp4 --out results", 5, "s of video"),
    ("analyze clip.mp4 --out tables --no-video", 5, "s of video"),
    ("analyze clips --out archive --no-video", 3, "one-second clips"),
    ("report results/clip --delay 0", 5, "s of video"),
    ("evaluate results/clip --truth tables/clip/segments.csv", 5, "s of video"),
    ("compare archive --out comparison", 3, "results"),
    ("label clip.mp4 --out set --frames {n}", 5, "s of video, and frames"),
    ("demo --out demo --seconds {n}", 2, "s of video"),
    ("detect stills --json", 50, "pictures"),
    ("evaluate set --split train", 5, "pictures"),
    ("circles generate --out circles --train 1 --validation 1 --test {n}", 200, "pictures"),
    ("circles detect circles --json", 200, "pictures"),
    ("circles evaluate circles", 200, "pictures"),
    ("distortions generate stills --out faults --count {n}", 50, "pictures"),
    ("distortions detect stills --json", 50, "pictures"),
    ("distortions evaluate stills --split all --count {n}", 50, "pictures"),
]


def prepare(folder: Path, scale: int) -> None:
    looped(REAL_VIDEO, 5 * scale, folder / "clip.mp4")
    for name in "clips", "stills":
        (folder / name).mkdir()
    for number in range(3 * scale):
        looped(REAL_VIDEO, 1, folder / "clips" / f"{number}.mp4")
    for still in sorted((DATA / "vts/images").iterdir())[: 50 * scale]:
        shutil.copy(still, folder / "stills")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = {1: Path(small), 10: Path(large)}
        for scale, folder in folders.items():
            prepare(folder, scale)
        print("| command | input | seconds | cores busy, large | peak MB |\n|---|---|---|---|---|")
        for call, size, unit in COMMANDS:
            costs = []
            for scale, folder in folders.items():
                os.chdir(folder)
                costs.append(cost_of(*call.format(n=size * scale).split()))
            words = call.split()
            name = " ".join(words[: 1 + (words[0] in ("circles", "distortions"))])
            name += " --no-video" * ("--no-video" in words)
            few, many = costs
            print(
                f"| `{name}` | {size} and {10 * size} {unit} | {few.wall_s:.1f} and "
                f"{many.wall_s:.1f} | {many.cpu_s / many.wall_s:.1f} "
                f"| {few.peak_mb:.0f} and {many.peak_mb:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
