import itertools
import random
import threading
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from tests.detectors import FakeDetector
from tests.media import numbered, write_video
from toolsight.stream.hands.states import Candidate, NotLooked, Observation
from toolsight.stream.pipeline.frame_queue import LIVE_CAPACITY, FrameQueue
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame

PICTURE = np.full((24, 32, 3), 128, np.uint8)


def frame_at(index):
    return Frame.from_rgb(PICTURE, None, index, index / 30)


class Counting:
    def __init__(self, count=None, error=None, pause_s=0):
        self.count, self.error, self.pause_s = count, error, pause_s
        self.made, self.closed = 0, False

    def frames(self, stop):
        try:
            for self.made in itertools.islice(itertools.count(), self.count):  # noqa: B020
                yield frame_at(self.made)
                time.sleep(self.pause_s)
            if self.error:
                raise self.error
        finally:
            self.closed = True


class Stalled:
    def frames(self, stop):
        stop.wait()
        yield from ()


class Jittery(FakeDetector):
    """Takes an uneven time. Its hands drift, and jump in frames 30 to 44."""

    tools = ("forceps",)

    def __init__(self, batch_size=1, lanes=3, fails_at=None, least_s=0):
        self.runtime = SimpleNamespace(batch_size=batch_size, lanes=lanes, description="cpu")
        self._fails_at, self._least_s, self._delays = fails_at, least_s, random.Random(0)

    def observe(self, frames):
        if self._fails_at in [frame.index for frame in frames]:
            raise RuntimeError("the device failed")
        time.sleep(self._least_s + self._delays.random() / 1000)
        return [Observation(f.index, f.time_s, self.hands_in(f.index)) for f in frames]

    @staticmethod
    def hands_in(index):
        x = index / 100 + 20 * min(max(index - 30, 0), 15)
        return tuple((Candidate((x, y, x + 10, y + 10), (0.9,)),) for y in (0, 12))


def looked_at(results):
    return [found.frame.index for found in results if isinstance(found.observation, Observation)]


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert not [t for t in set(threading.enumerate()) - before if t.name.startswith("toolsight")]


@pytest.mark.parametrize("batch_size", [1, 8])
@pytest.mark.parametrize("count", [0, 1, 203])
def test_each_frame_comes_once_in_order(batch_size, count):
    with Pipeline([Counting(count)], Jittery(batch_size), live=False) as pipeline:
        found = [(frame.index, observation) for _, frame, observation in pipeline]
    assert found == [(n, Observation(n, n / 30, Jittery.hands_in(n))) for n in range(count)]


@pytest.mark.parametrize(("batch_size", "lanes"), [(1, 1), (1, 5), (8, 3)])
def test_looks_made_ahead_give_the_result_of_one_at_a_time(batch_size, lanes):
    feed = Jittery().feed()
    expected = [feed.observe(frame_at(index)) for index in range(90)]
    detector = Jittery(batch_size, lanes)
    with Pipeline([Counting(90)], detector, live=False, detection=Detection()) as pipeline:
        results = list(pipeline)
    assert [found.observation for found in results] == expected
    assert looked_at(results) == [*range(0, 33, 3), *range(33, 48), *range(48, 90, 3)]


def test_a_rate_that_was_asked_for_is_kept_to():
    with Pipeline([Counting(90)], Jittery(), live=False, detection=Detection(looks=2)) as pipeline:
        results = list(pipeline)
    assert looked_at(results) == list(range(0, 90, 15))
    assert results[1].observation == NotLooked(1, 1 / 30)


@pytest.mark.parametrize(
    "form",
    [
        {"options": {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}},
        {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    ],
)
@pytest.mark.parametrize("times", [None, [n / 24 + 0.013 * (n % 3) for n in range(90)]])
def test_frames_that_nobody_needs_stay_undecoded_and_change_nothing(tmp_path, form, times):
    video = write_video(tmp_path / "clip.mkv", numbered(90), times=times, **form)

    def run(all_pixels):
        options = {"live": False, "detection": Detection(), "all_pixels": all_pixels}
        with Pipeline([VideoFile(video, span=Span(0.55))], Jittery(), **options) as pipeline:
            return list(pipeline)

    thinned, whole = run(False), run(True)
    assert [found.observation for found in thinned] == [found.observation for found in whole]
    assert all(found.frame.decoded for found in whole)
    assert sum(not found.frame.decoded for found in thinned) > 10


def test_a_slow_consumer_holds_the_reader_back_and_may_leave_early():
    source = Counting()
    with Pipeline([source], Jittery(lanes=1), live=False) as pipeline:
        next(iter(pipeline))
        time.sleep(0.2)
    assert source.made < 30
    assert source.closed


@pytest.mark.parametrize(
    ("source", "fails_at", "message"),
    [(Counting(9, RuntimeError("the disk failed")), None, "disk"), (Counting(), 30, "device")],
)
def test_errors_reach_the_caller(source, fails_at, message):
    pipeline = Pipeline([source], Jittery(fails_at=fails_at), live=False)
    with pytest.raises(RuntimeError, match=message), pipeline:
        list(pipeline)


def test_a_stalled_feed_holds_up_no_other():
    with Pipeline([Stalled(), Counting(2)], Jittery(batch_size=8), live=True) as pipeline:
        assert [found.frame.index for found in itertools.islice(pipeline, 2)] == [0, 1]
        assert pipeline.poll(0.05) == []
        assert not pipeline.finished


def test_under_load_feeds_give_up_looks_evenly_and_keep_their_frames():
    sources = [Counting(45, pause_s=1 / 30) for _ in range(3)]
    with Pipeline(sources, Jittery(lanes=1, least_s=0.06), live=True) as pipeline:
        results = list(pipeline)
    for feed in range(3):
        assert [found.frame.index for found in results if found.feed == feed] == list(range(45))
    looks = Counter(found.feed for found in results if isinstance(found.observation, Observation))
    assert 2 < min(looks.values()) <= max(looks.values()) < 30
    assert max(looks.values()) - min(looks.values()) <= 3


def test_a_feed_takes_another_detector():
    class Blind(Jittery):
        hands_in = staticmethod(lambda index: ((), ()))

    first, second, seen = Jittery(), Blind(), set()
    with Pipeline([Counting(60)], first, live=False) as pipeline:
        for found in pipeline:
            seen.add((pipeline.detectors[0], bool(found.observation.candidates[0])))
            if found.frame.index == 0:
                pipeline.use_detector(0, second)
    assert seen == {(first, True), (second, False)}


def test_live_drops_the_oldest_frames_that_nobody_took():
    queue = FrameQueue(True, threading.Event())
    for number in range(LIVE_CAPACITY + 7):
        queue.put(number)
    assert (queue.take(2), queue.dropped) == ([7, 8], 7)
