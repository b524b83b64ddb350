"""What `analyze --no-video` costs beside decoding alone, and what `--network auto` adds."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import av

import toolsight
from benchmarks import REAL_VIDEO
from benchmarks.footprint import looped
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.settings.detection import Detection

CACHE = Path(__file__).resolve().parents[1] / "runs" / "clips"
FORMS = {
    "1080p30": ("libx264", 1920, 1080, 30, 8_000_000),
    "1080p60": ("libx264", 1920, 1080, 60, 12_000_000),
    "4K30-HEVC": ("libx265", 3840, 2160, 30, 25_000_000),
}
MAX_OVER_DECODING, MAX_COST_OF_AUTO = 1.4, 0.05


def clip(name: str) -> Path:
    """Thirty frames of the real video, enlarged and encoded at a recorder's bit rate."""
    codec, width, height, fps, bit_rate = FORMS[name]
    path = CACHE / f"{name}.mp4"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with av.open(REAL_VIDEO) as source, av.open(path, "w") as out:
            options = {"preset": "superfast", "x265-params": "log-level=none"}
            stream = out.add_stream(codec, fps, options, width=width, height=height)
            stream.codec_context.bit_rate = bit_rate
            for index, frame in enumerate(islice(source.decode(video=0), 100, 130)):
                large = frame.reformat(width, height, "yuv420p")
                large.pts, large.time_base, large.pict_type = index, 1 / stream.average_rate, 0
                out.mux(stream.encode(large))
            out.mux(stream.encode(None))
    return path


def best_times(works: list[Callable[[], object]], repeats: int) -> list[tuple[float, float]]:
    """The least wall and CPU seconds of each, run in turns."""
    times: list[list[tuple[float, float]]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, times, strict=True):
            wall, cpu = time.perf_counter(), time.process_time()
            work()
            own.append((time.perf_counter() - wall, time.process_time() - cpu))
    return [(min(wall for wall, _ in own), min(cpu for _, cpu in own)) for own in times]


def decode_alone(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--form", choices=FORMS, default="1080p30")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--repeats", type=int, default=2)
    call = parser.parse_args()
    detector = toolsight.HandDetector(device="cpu")
    with tempfile.TemporaryDirectory() as out:

        def analyze(video: Path, network: str, end_s: float) -> None:
            settings = Analysis(span=Span(0, end_s), video=False, detection=Detection(network))
            toolsight.analyze(video, tempfile.mkdtemp(dir=out), settings, detector)

        analyze(REAL_VIDEO, "fast", 1)  # Imports what a first run needs.
        large = looped(clip(call.form), call.seconds, Path(out) / "clip.mp4")
        works = [partial(decode_alone, large), partial(analyze, large, "fast", call.seconds)]
        decoding, ours = best_times(works, call.repeats)
        print(
            f"{call.seconds:g} s of {call.form}: {ours[0]:.2f} s, and {decoding[0]:.2f} s to decode"
            f" alone: {ours[0] / decoding[0]:.2f}x (target {MAX_OVER_DECODING}),"
            f" {ours[1] / decoding[1]:.2f}x in CPU time"
        )
        works = [partial(analyze, REAL_VIDEO, network, 60) for network in ("fast", "auto")]
        fast, auto = best_times(works, call.repeats)
        print(
            f"auto on a minute that the fast network fits: {auto[0] / fast[0] - 1:+.1%} (target "
            f"under {MAX_COST_OF_AUTO:.0%}), {auto[1] / fast[1] - 1:+.1%} in CPU time"
        )


if __name__ == "__main__":
    main()
