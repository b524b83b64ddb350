"""A 1080p30 file: decoding alone, `analyze` with and without its video, and clean footage.

With `--earlier CHECKOUT` of commit 4475a34, that version's `analyze` is timed too.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import av

from benchmarks import REAL_VIDEO
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import write_footage

FPS = 30
ANALYZE = """
import sys, tempfile, time, toolsight
detector = toolsight.HandDetector(**{options})
for video in {videos}:
    with tempfile.TemporaryDirectory() as out:
        began, cpu = time.perf_counter(), time.process_time()
        toolsight.analyze(sys.argv[1], out, toolsight.Analysis(video=video), detector)
        print(time.perf_counter() - began, time.process_time() - cpu)
"""

Cost = tuple[float, float]
"""Seconds on the clock, and of CPU time."""


def enlarge(path: Path, seconds: int) -> Path:
    with av.open(REAL_VIDEO) as source, av.open(path, "w") as out:
        options = {"preset": "veryfast", "crf": "18", "g": "60"}
        stream = out.add_stream("libx264", FPS, options, width=1920, height=1080)
        for number, frame in enumerate(islice(source.decode(video=0), seconds * FPS)):
            large = frame.reformat(1920, 1080)
            large.pts, large.time_base, large.pict_type = number, 1 / stream.average_rate, 0
            out.mux(stream.encode(large))
        out.mux(stream.encode(None))
    return path


def timed(work: Callable[[], object]) -> Cost:
    began, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - cpu


def analyzed(video: Path, checkout: Path, options: dict[str, str], *videos: bool) -> list[Cost]:
    """In a process of its own, with the model loaded beforehand."""
    script = ANALYZE.format(options=options, videos=videos)
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENCV_FOR_THREADS_NUM": "1"}
    command = [sys.executable, "-c", script, str(video)]
    lines = subprocess.check_output(command, cwd=checkout, env=environment, text=True).splitlines()
    return [(float(line.split()[0]), float(line.split()[1])) for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=15)
    parser.add_argument("--earlier", type=Path)
    call = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video, out = enlarge(Path(folder, "a.mp4"), call.seconds), Path(folder, "out.mp4")
        costs = {"decoding": timed(lambda: sum(1 for _ in VideoFile(video).frames()))}
        here = Path(__file__).resolve().parents[1]
        # The first run compiles the report's templates.
        _, costs["--no-video"], costs["annotated"] = analyzed(
            video, here, {"network": "fast"}, False, False, True
        )
        if call.earlier:
            (costs["annotated, earlier"],) = analyzed(video, call.earlier, {}, True)
        costs["footage, copied"] = timed(lambda: write_footage(VideoFile(video), out))
        masked = VideoFile(video, View(masks=((0, 0, 0.2, 0.2),)), Span(0, 5))
        costs["footage, 5 s masked"] = timed(lambda: write_footage(masked, out))
        costs["one frame"] = timed(lambda: masked.frame_at(call.seconds / 2).to_rgb())
    for name, (wall_s, cpu_s) in costs.items():
        print(f"{name:22} {wall_s:6.2f} s, {cpu_s:6.2f} s of CPU")
    print(
        f"--no-video / decoding: {costs['--no-video'][0] / costs['decoding'][0]:.2f} (target 1.4)"
    )
    if call.earlier:
        ratio = costs["annotated"][0] / costs["annotated, earlier"][0]
        print(f"annotated / earlier: {ratio:.2f} (target 0.5)")


if __name__ == "__main__":
    main()
