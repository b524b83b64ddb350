"""Real footage with its frame numbers drawn in, served by MediaMTX on loopback."""

import bisect
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.media import numbered, write_video
from tests.needs import ROOT, SHARED
from tests.stream.live.servers import MediaMtx, publisher
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.hands.states import Observation
from toolsight.stream.live.messages import Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.video.file import VideoFile

FRAMES, BAR_ROWS = 240, 16
KEYFRAME_INTERVAL_S = 1


class Result(NamedTuple):
    feed: int
    number: int
    at: float
    """On the monotonic clock, which all processes share."""
    index: int = 0
    latency_ms: float = 0.0
    looked: bool = True


def numbered_clip(fps: int = 30) -> Path:
    """640x480 H.264 at 2 Mbit/s without B-frames, as cameras send it."""
    path = ROOT / "runs" / "live" / f"numbered-{fps}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        frames = VideoFile(SHARED / "data/videos/side_view.mp4").frames()
        pictures = [frame.to_rgb() for frame in islice(frames, 0, FRAMES * 30 // fps, 30 // fps)]
        for picture, bars in zip(pictures, numbered(len(pictures), 640, BAR_ROWS), strict=True):
            picture[:BAR_ROWS] = bars
        options = {"tune": "zerolatency", "x264-params": "sliced-threads=0:threads=1"}
        options |= {"g": str(fps * KEYFRAME_INTERVAL_S), "b": str(2_000_000 * fps // 30)}
        write_video(path, pictures, rate=fps, options=options)
    return path


def number_in(picture: Pixels) -> int:
    """Of a luma plane or of one colour channel."""
    return int(np.packbits(picture[BAR_ROWS // 2, 40:640:80] > 128)[0])


class Cameras(NamedTuple):
    server: MediaMtx
    urls: list[str]
    folder: Path

    def lags_ms(self, results: list[Result]) -> list[float]:
        """From the publisher's sending each frame to its result."""
        sent = defaultdict(list)
        for line in (self.folder / "sent").read_text().splitlines():
            number, at, *place = line.split()
            sent[int(place[0]) if place else 0, int(number)].append(float(at))
        pairs = ((sent[result.feed, result.number], result.at) for result in results)
        return [1000 * (at - times[bisect.bisect(times, at) - 1]) for times, at in pairs]


@contextmanager
def cameras(count: int = 1, fps: int = 30) -> Iterator[Cameras]:
    clip = numbered_clip(fps)
    with tempfile.TemporaryDirectory() as name, MediaMtx(folder := Path(name)) as server:
        urls = [server.url(f"cam{number}") for number in range(count)]
        with publisher(clip, *urls, sent_log=folder / "sent"):
            yield Cameras(server, urls, folder)


def causal_results(session: LiveSession, seconds: float) -> tuple[list[Result], float]:
    """Runs the session. Also gives the share of one core that it took, once all feeds were up."""
    places = {feed.name: place for place, feed in enumerate(session.status())}

    def result(update: Update) -> Result:
        assert update.frame
        plane, latency_ms = update.frame.image.planes[0], update.latency_ms
        number = number_in(np.frombuffer(plane, np.uint8).reshape(plane.height, -1))
        at = update.frame.decoded_at + latency_ms / 1000
        looked = isinstance(update.observation, Observation)
        return Result(places[update.feed], number, at, update.state.frame, latency_ms, looked)

    results = []
    with session:
        while not all(feed.frames for feed in session.status()):
            time.sleep(0.1)
        time.sleep(2)
        reader = session.subscribe(Subscription(pixels=True))
        began, cpu_s = time.monotonic(), time.process_time()
        while time.monotonic() - began < seconds:
            time.sleep(0.1)
            results += map(result, reader.take(0)[0])
        return results, (time.process_time() - cpu_s) / (time.monotonic() - began)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
