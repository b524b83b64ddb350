"""The picture watcher's share of a feed's CPU time.

    python -m benchmarks.picture_faults.cost

The feed is decoding and ten looks a second of the fast network, and nothing else: a real one also
smooths and writes. All run in turn on one thread, so the watcher meets cold caches.
"""

import time

from benchmarks import DATA
from toolsight.stream.distortions.watcher import PictureWatcher
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.view import View
from toolsight.stream.video.file import VideoFile

RUNS = [
    ("videos/side_view.mp4", View()),
    ("videos/laparoscopy.mp4", View()),
    ("videos/side_view.mp4", View(masks=((0, 0, 120, 80),))),
]


def main() -> None:
    detector = HandDetector(device="cpu", goal="background", network="fast")
    for name, view in RUNS:
        watcher, feed = PictureWatcher(), detector.feed(Detection("fast", 10))
        watching_s, started_s = 0.0, time.process_time()
        for frame in VideoFile(DATA / name, view).frames():
            feed.observe(frame)
            before_s = time.thread_time()
            watcher.push(frame)
            watching_s += time.thread_time() - before_s
        share = watching_s / (time.process_time() - started_s)
        target = "with masks, every frame is glanced at" if view.masks else "target 3%"
        print(f"{name}: {1000 * watching_s / frame.time_s:.2f} ms a second, {share:.1%} ({target})")


if __name__ == "__main__":
    main()
