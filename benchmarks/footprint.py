"""Start-up times, and peak memory from one minute of video to an hour."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import av

from benchmarks import REAL_VIDEO


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def cost_of(*arguments: object) -> Cost:
    """Of one toolsight command, in a process of its own."""
    call = [sys.executable, "-m", "toolsight", *map(str, arguments)]
    began = time.perf_counter()
    with subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(call)}")
    wall_s = time.perf_counter() - began
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def looped(source: Path, seconds: float, path: Path) -> Path:
    """The source's packets, over and over."""
    with av.open(path, "w") as out:
        stream, offset, left = None, 0, None
        while left != 0:
            with av.open(source) as container:
                video = container.streams.video[0]
                if stream is None:
                    stream = out.add_stream_from_template(video)
                    left = round(seconds * video.average_rate)
                for packet in container.demux(video):
                    if packet.size and left:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream, left = stream, left - 1
                        out.mux(packet)
                offset += video.duration
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs="*", default=[1, 60])
    parser.add_argument("--memory-only", action="store_true")
    call = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clip, flags = Path(scratch) / "clip.mp4", ("--out", scratch, "--overwrite")
        starts = {
            "--help (target 0.3 s)": ("--help",),
            "a one-second clip (target 1.5 s)": ("analyze", looped(REAL_VIDEO, 1, clip), *flags),
        }
        for name, arguments in () if call.memory_only else starts.items():
            print(
                f"{name}: {statistics.median(cost_of(*arguments).wall_s for _ in range(7)):.2f} s"
            )
        for minutes in call.minutes:
            cost = cost_of("analyze", looped(REAL_VIDEO, 60 * minutes, clip), *flags)
            print(f"{minutes:g} min: {cost.peak_mb:.0f} MB (target 600), {cost.cpu_s:.0f} s of CPU")


if __name__ == "__main__":
    main()
