import itertools
import random
import threading
import time
from types import SimpleNamespace

import pytest

from toolsight.stream.pipeline.frame_queue import FrameQueue
from toolsight.stream.pipeline.pipeline import Pipeline


class Counting:
    """A source of bare numbers: the pipeline never looks inside a frame."""

    def __init__(self, count=None, error=None):
        self.count, self.error, self.made, self.closed = count, error, 0, False

    def frames(self, stop):
        try:
            for self.made in itertools.islice(itertools.count(), self.count):  # noqa: B020
                yield self.made
            if self.error:
                raise self.error
        finally:
            self.closed = True


class Stalled:
    def frames(self, stop):
        stop.wait()
        yield from ()


def detector(batch_size=1, lanes=3, fails_at=None):
    delays = random.Random(0)

    def observe(frames):
        if fails_at in frames:
            raise RuntimeError("the device failed")
        time.sleep(delays.random() / 1000)
        return [-frame for frame in frames]

    runtime = SimpleNamespace(batch_size=batch_size, lanes=lanes)
    return SimpleNamespace(runtime=runtime, observe=observe)


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert not [t for t in set(threading.enumerate()) - before if t.name.startswith("toolsight")]


@pytest.mark.parametrize("batch_size", [1, 8])
@pytest.mark.parametrize("count", [0, 1, 203])
def test_each_frame_comes_once_in_order(batch_size, count):
    with Pipeline([Counting(count)], detector(batch_size), live=False) as pipeline:
        assert list(pipeline) == [(0, frame, -frame) for frame in range(count)]


def test_a_slow_consumer_holds_the_reader_back_and_may_leave_early():
    source = Counting()
    with Pipeline([source], detector(), live=False) as pipeline:
        next(iter(pipeline))
        time.sleep(0.2)
    assert source.made < 20
    assert source.closed


@pytest.mark.parametrize(
    ("source", "fails_at", "message"),
    [(Counting(9, RuntimeError("the disk failed")), None, "disk"), (Counting(), 30, "device")],
)
def test_errors_reach_the_caller(source, fails_at, message):
    pipeline = Pipeline([source], detector(fails_at=fails_at), live=False)
    with pytest.raises(RuntimeError, match=message), pipeline:
        list(pipeline)


def test_a_stalled_feed_holds_up_no_other():
    with Pipeline([Stalled(), Counting(2)], detector(batch_size=8), live=True) as pipeline:
        assert [found.frame for found in itertools.islice(pipeline, 2)] == [0, 1]
        assert pipeline.poll(0.05) == []
        assert not pipeline.finished


def test_live_drops_the_oldest_and_serves_feeds_in_turn():
    queue = FrameQueue(2, 3, drop_oldest=True)
    for feed, frame in [(0, n) for n in range(10)] + [(1, 0), (1, 1)]:
        queue.put(feed, frame)
    assert queue.take(8) == [(0, 7), (1, 0), (0, 8), (1, 1), (0, 9)]
    assert queue.dropped == [7, 0]
