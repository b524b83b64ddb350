"""The bundled distortion model on pictures and videos that it never trained on.

python -m benchmarks.distortion_accuracy
"""

import io
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.detector import DistortionDetector
from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.distortions.health import FeedHealth
from toolsight.stream.distortions.kinds import KINDS, Kind
from toolsight.training.distortions.evaluation import evaluate_distortions
from toolsight.training.distortions.generator import distort
from toolsight.training.distortions.settings import SPLITS, Recipe

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TEST_VIDEOS = ("side_view.mp4", "laparoscopy.mp4")
DAMAGED_CLIPS_PER_KIND = 5


def pictures(detector: DistortionDetector) -> bool:
    met = True
    for name, folders, splits, count, recipe in (
        ("VOC photos", ["photos/voc"], SPLITS, 2000, Recipe()),
        ("BSDS and COCO test photos", ["photos/bsds", "photos/coco"], ["test"], 1000, Recipe()),
        ("X-rays of test and validation patients", ["xrays"], ["test", "valid"], 1000, Recipe()),
        ("VOC photos, unfiltered", ["photos/voc"], SPLITS, 1000, Recipe(visible_only=False)),
    ):
        scores = evaluate_distortions(detector, [DATA / f for f in folders], splits, count, recipe)
        print(f"{name}: mAP50 {scores.precision.map50:.4f}\n{scores}\n")
        if recipe.visible_only:
            met &= scores.precision.map50 >= 0.975
            met &= scores.false_alarms < 0.02 * scores.clean_pictures
    return met


def frames(video: Path | io.BytesIO) -> Iterator[av.VideoFrame]:
    with av.open(video, "r") as container:
        yield from container.decode(video=0)


def events(video: Iterable[av.VideoFrame]) -> list[HealthEvent]:
    health, changes = FeedHealth(), []
    for frame in video:
        changes += health.offer(frame.time, lambda f=frame: f.to_ndarray(format="rgb24"))
    return [event for event in changes + health.close() if event.end is not None]


def damaged(seconds: list[Pixels], kind: Kind, seed: int) -> io.BytesIO:
    """A frame a second, at its own size, with one fault in one place, then through H.264."""
    while not distort(seconds[0], Recipe((kind,)), np.random.default_rng(seed)).regions:
        seed += DAMAGED_CLIPS_PER_KIND
    clip = io.BytesIO()
    with av.open(clip, "w", "mp4") as container:
        track = container.add_stream("libx264", 1, {"preset": "veryfast", "qp": "23"})
        track.codec_context.height, track.codec_context.width = seconds[0].shape[:2]
        for pixels in seconds:
            sample = distort(
                pixels, Recipe((kind,), visible_only=False), np.random.default_rng(seed)
            )
            container.mux(track.encode(av.VideoFrame.from_ndarray(sample.pixels, "rgb24")))
        container.mux(track.encode())
    return io.BytesIO(clip.getvalue())


def videos() -> bool:
    false_events = 0
    for video in sorted((DATA / "videos").rglob("*.mp4")):
        false_events += (count := len(events(frames(video))))
        print(f"{video.name}, clean: {count} events")
    for name in TEST_VIDEOS:
        every_second = islice(frames(DATA / "videos" / name), 0, 240, 30)
        seconds = [frame.to_ndarray(format="rgb24") for frame in every_second]
        for kind in KINDS:
            clips = (damaged(seconds, kind, seed) for seed in range(DAMAGED_CLIPS_PER_KIND))
            seen = [{event.kind for event in events(frames(clip))} for clip in clips]
            print(
                f"{name}, {kind}: an event in {sum(map(bool, seen))} of {len(seen)} clips,"
                f" of that kind in {sum(kind in kinds for kinds in seen)}"
            )
    return not false_events


if __name__ == "__main__":
    met = [pictures(DistortionDetector()), videos()]
    sys.exit(0 if all(met) else "a target was missed")
