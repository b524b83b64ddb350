"""A detector and a source that a test controls."""

import queue
from contextlib import contextmanager
from functools import cache

import cv2
import numpy as np

from tests.detectors import FakeDetector
from tests.stream.live.servers import wait_for
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.live.factory import add_sinks
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import FeedSettings, LocalCamera, Outputs
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame

TOOLS = ("empty", "forceps", "scissors")
NOISE = np.random.default_rng(0)


@cache
def bench():
    """A still scene with sharp edges all over."""
    random, picture = np.random.default_rng(1), np.full((96, 128, 3), 120, np.uint8)
    for x, y, radius, grey in random.integers((0, 0, 3, 40), (128, 96, 10, 210), (300, 4)).tolist():
        cv2.circle(picture, (x, y), radius, [grey] * 3, -1)
    return picture


def alive(picture=None):
    """With a sensor's noise, so that it is not frozen."""
    return (bench() if picture is None else picture) + NOISE.integers(0, 6, (96, 128, 1), np.uint8)


class ScriptedDetector(FakeDetector):
    """Sees the right hand alone, holding `tool`, or no hand if that is None."""

    tools = TOOLS

    def __init__(self, tool="forceps"):
        self.tool, self.identity, self.seen = tool, {"name": "scripted", "sha256": ""}, 0

    def load(self):
        pass

    def observe(self, frames):
        scores = tuple(0.95 if tool == self.tool else 0.01 for tool in TOOLS)
        right = (Candidate((10.0, 20.0, 60.0, 70.0), scores),) if self.tool else ()
        self.seen += len(frames)
        return [Observation(frame.index, frame.time_s, ((), right)) for frame in frames]


class ScriptedSource(LiveSource):
    """Ten frames to a second of its own time, as fast as the session takes them."""

    is_fixed = True

    def __init__(self, name="room", camera="0", view=None, zero_utc_s=1_800_000_000):
        every_frame = Detection(looks="all")
        super().__init__(
            FeedSettings(name, LocalCamera(camera), view or View(), detection=every_frame)
        )
        self.fps, self._orders, self.session = 10.0, queue.SimpleQueue(), None
        self._time_s, self.zero_utc_s = -0.1, zero_utc_s

    def now_s(self):
        return self._time_s

    def utc_s(self, time_s):
        return self.zero_utc_s + (self._time_s if time_s is None else time_s)

    def send(self, count, picture=alive):
        for _ in range(count):
            made = Frame.from_rgb(picture())
            geometry = self._place_view(made.geometry)
            self._index, self._time_s = self._index + 1, round(self._time_s + 0.1, 6)
            frame = Frame(self._index, self._time_s, made.image, geometry, self._connection)
            self._orders.put(frame)
            wait_for(lambda: self._status().frames > self._index, step_s=0.001)

    def fail(self, reason="unplugged", for_s=5.0):
        self._interrupt(reason)
        wait_for(lambda: self._status().condition == "down")
        self._time_s += for_s

    def _status(self):
        return self.session.status()[self.session.sources.index(self)]

    def frames(self, stop):
        while not stop.is_set():
            try:
                yield self._orders.get(timeout=0.01)
            except queue.Empty:
                continue


def scripted_session(*sources, delay_s=0.5, **options):
    session = LiveSession(sources, ScriptedDetector(), Smoothing(delay_s=delay_s), **options)
    for source in sources:
        source.session = session
    return session


@contextmanager
def running(source=None, **outputs):
    session = scripted_session(source := source or ScriptedSource())
    add_sinks(session, Outputs(**outputs))
    with session:
        yield session, source
