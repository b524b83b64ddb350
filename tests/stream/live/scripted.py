"""A detector and a source that a test controls."""

import queue
from types import SimpleNamespace

from tests.media import quadrants
from tests.stream.live.servers import wait_for
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import FeedSettings, LocalCamera
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.video.frame import Frame

TOOLS = ("empty", "forceps", "scissors")


class ScriptedDetector:
    """Sees the right hand alone, holding `tool`, or no hand if that is None."""

    tools, device = TOOLS, "cpu"
    runtime = SimpleNamespace(batch_size=1, lanes=1, description="scripted")

    def __init__(self, tool="forceps"):
        self.tool, self.identity, self.seen = tool, {"name": "scripted", "sha256": ""}, 0

    def observe(self, frames):
        scores = tuple(0.95 if tool == self.tool else 0.01 for tool in TOOLS)
        right = (Candidate((10.0, 20.0, 60.0, 70.0), scores),) if self.tool else ()
        self.seen += len(frames)
        return [Observation(frame.index, frame.time_s, ((), right)) for frame in frames]


class ScriptedSource(LiveSource):
    """Ten frames to a second of its own time, as fast as the session takes them."""

    def __init__(self, name="room"):
        super().__init__(FeedSettings(name, LocalCamera("0")))
        self.fps, self._orders, self.session = 10.0, queue.SimpleQueue(), None
        self._time_s, self.clock_error_s = -0.1, 0.0

    def now_s(self):
        return self._time_s

    def utc_s(self, time_s):
        return 1_800_000_000 + (time_s or 0) + self.clock_error_s

    def send(self, count, picture=quadrants):
        for _ in range(count):
            self._index, self._time_s = self._index + 1, round(self._time_s + 0.1, 6)
            made = Frame.from_rgb(picture())
            frame = Frame(self._index, self._time_s, made.image, made.geometry, self._connection)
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
