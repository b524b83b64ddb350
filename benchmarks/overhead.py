"""What `analyze` costs on top of decoding alone and the model alone, at each picture size."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np

import toolsight
from benchmarks import REAL_VIDEO
from benchmarks.footprint import looped

CACHE = Path(__file__).resolve().parents[1] / "runs" / "clips"
FORMS = {
    "480p30 H.264": ("libx264", 640, 480, 30, "yuv420p", 1_200_000),
    "1080p60 H.264": ("libx264", 1920, 1080, 60, "yuv420p", 12_000_000),
    "4K30 HEVC": ("libx265", 3840, 2160, 30, "yuv420p", 25_000_000),
}


def clip(name: str) -> Path:
    """Thirty frames of the real video, enlarged and encoded at a recorder's bit rate."""
    codec, width, height, fps, pixel_format, bit_rate = FORMS[name]
    path = CACHE / f"{name}.mp4"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with av.open(REAL_VIDEO) as source, av.open(path, "w") as out:
            options = {"preset": "superfast", "x265-params": "log-level=none"}
            stream = out.add_stream(codec, fps, options, width=width, height=height)
            stream.codec_context.bit_rate = bit_rate
            for index, frame in enumerate(islice(source.decode(video=0), 400, 430)):
                large = frame.reformat(width, height, pixel_format)
                large.pts, large.time_base, large.pict_type = index, 1 / stream.average_rate, 0
                out.mux(stream.encode(large))
            out.mux(stream.encode(None))
    return path


def per_frame_ms(work: Callable[[], object], frames: int) -> tuple[float, float]:
    """CPU and wall time."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return 1000 * (time.process_time() - cpu) / frames, 1000 * (time.perf_counter() - wall) / frames


def decode_alone(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[30, 300])
    call = parser.parse_args()
    detector = toolsight.HandDetector(device="cpu")
    picture = np.random.default_rng(0).integers(0, 256, (1, *detector.input_wh[::-1], 3), np.uint8)
    model_ms, _ = per_frame_ms(lambda: [detector.runtime.run(picture) for _ in range(200)], 200)
    print(f"the model alone: {model_ms:.2f} ms of CPU a frame")
    print("| video | frames | decoding, ms | --no-video, ms of CPU | ratio (target 1.2) |", end="")
    print(" cores busy | frames/s | track(), frames/s | with video, frames/s |")
    for name, (_, _, _, fps, _, _) in FORMS.items():
        for frames in call.frames:
            with tempfile.TemporaryDirectory() as out:
                path = looped(clip(name), frames / fps, Path(out) / "clip.mp4")
                analyze = partial(toolsight.analyze, path, out, detector=detector, overwrite=True)
                decode_ms, _ = per_frame_ms(partial(decode_alone, path), frames)
                cpu, wall = per_frame_ms(partial(analyze, toolsight.Analysis(video=False)), frames)
                _, tracked = per_frame_ms(
                    partial(list, toolsight.track(path, None, detector)), frames
                )
                _, drawn = per_frame_ms(analyze, frames)
            print(
                f"| {name} | {frames} | {decode_ms:.1f} | {cpu:.1f} "
                f"| {cpu / (decode_ms + model_ms):.2f} | {cpu / wall:.2f} | {1000 / wall:.0f} "
                f"| {1000 / tracked:.0f} | {1000 / drawn:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
