"""One clip gives the same states and events as a file, as a feed, on the page and rebuilt."""

import json
import math
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import toolsight
from tests.media import write_video
from tests.stream.live.scripted import TOOLS, ScriptedDetector, ScriptedSource, alive
from tests.stream.live.servers import wait_for
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.live import feed
from toolsight.stream.live.factory import add_sinks
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import FeedSettings, LocalCamera, Outputs
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.file import VideoFile
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.viewer import ViewRequest

FRAMES, BLACK, DELAY_S = 110, range(50, 80), 0.5
SETTINGS = toolsight.Analysis(
    toolsight.Smoothing(delay_s=DELAY_S), video=False, detection=Detection(looks=5)
)


class ByNumber(ScriptedDetector):
    """The right hand changes its tool, flickers, leaves the picture at speed, and returns."""

    def observe(self, frames):
        return [Observation(f.index, f.time_s, ((), self.hand(f.index))) for f in frames]

    def hand(self, number):
        if not 0 < number < 36 and number < BLACK.stop:
            return ()
        tool = "scissors" if number in (8, 90) or number > 20 else "forceps"
        x = min(3.25 * (number % BLACK.stop), 108)
        return (Candidate((x, 20.0, x + 20, 70.0), tuple(0.75 * (t == tool) for t in TOOLS)),)


class InStep(ScriptedSource):
    """Plays the file no faster than the page takes it, so that nothing is dropped."""

    def __init__(self, clip, packets, outage_before):
        super().__init__()
        self.settings = FeedSettings("room", LocalCamera("0"), detection=SETTINGS.detection)
        self.clip, self.packets, self.outage_before = clip, packets, outage_before
        self.timeout_s, self.go = math.inf, threading.Event()

    def frames(self, stop):
        self.go.wait()
        for frame in VideoFile(self.clip).frames():
            if frame.index == self.outage_before:
                self._interrupt("unplugged")
            self._index, self._time_s = frame.index, frame.time_s
            geometry = self._place_view(frame.geometry)
            yield type(frame)(frame.index, frame.time_s, frame.image, geometry, self._connection)
            wait_for(lambda: len(self.packets) > self._index, step_s=0.001)
        self._interrupt("the file has ended", final=True)


class Page:
    view_request = ViewRequest(frozenset({"room"}), "room", DELAY_S)

    def __init__(self):
        self.headers = []

    def offer(self, packet):
        length = int.from_bytes(packet.content[:4])
        self.headers.append(json.loads(packet.content[4 : 4 + length]))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    pictures = [alive() * (number not in BLACK) for number in range(FRAMES)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", pictures, rate=10)


def watched(clip, out, outage_before=None):
    """The feed's results, and the look-ahead states that its page was sent, by frame."""
    page = Page()
    source = InStep(clip, page.headers, outage_before)
    session = LiveSession([source], ByNumber(), SETTINGS.smoothing)
    add_sinks(session, Outputs(out=out, video=False))
    subscribed = []

    def subscribe(subscription):
        subscribed.append(session.subscribe(subscription))
        if len(subscribed) == 2:
            source.go.set()
        return subscription

    seen_by_page = SimpleNamespace(
        subscribe=subscribe, set_delays=session.set_delays, wait=session.wait
    )
    with session:
        Channel("room", {page}).relay(seen_by_page, "room")
    (summary,) = out.glob("room/*/summary.json")
    later = (state for header in page.headers for state in header["later"].get("0.5", []))
    return toolsight.Results(summary.parent), {state["frame"]: state["hands"] for state in later}


def assert_shown(on_page, results):
    assert len(on_page) > FRAMES - 15
    for state in results.states():
        for shown, hand in zip(on_page.get(state.frame, ()), state.hands, strict=False):
            assert (shown["tool"] or None, shown["source"]) == (hand.tool, hand.source)
            box = hand.box and pytest.approx(np.divide(hand.box, (128, 96) * 2), abs=1e-3)
            assert shown["box"] == box


def smoothed_again(results):
    rebuild(results.folder, "none")
    return rebuild(results.folder, "markov").results


@pytest.fixture(autouse=True)
def no_frame_is_late(monkeypatch):
    monkeypatch.setattr(feed, "JITTER_S", math.inf)


@pytest.mark.slow
def test_a_file_a_feed_the_page_and_a_rebuild_agree(clip, tmp_path):
    as_file = toolsight.analyze(clip, tmp_path / "file", SETTINGS, ByNumber())
    states, events = list(as_file.states()), as_file.manifest.events
    hands = [state.right for state in states]
    assert {hand.source for hand in hands} == {"detected", "interpolated", "imputed", "absent"}
    assert {hand.tool for hand in hands} == {"forceps", "scissors", None}
    assert max(hand.box[2] for hand in hands if hand.box) == 128
    assert "black" in [event.kind for event in events]

    live, on_page = watched(clip, tmp_path / "live")
    assert list(live.states()) == states
    assert tuple(event for event in live.manifest.events if event.kind != "outage") == events
    assert_shown(on_page, as_file)
    rebuilt = smoothed_again(as_file)
    assert (list(rebuilt.states()), rebuilt.manifest.events) == (states, events)
    tracked = toolsight.track(clip, SETTINGS, ByNumber())
    assert [state.right.tool for state in tracked] == [hand.tool for hand in hands]


@pytest.mark.slow
def test_none_of_them_carries_a_tool_across_a_short_outage(clip, tmp_path):
    live, on_page = watched(clip, tmp_path, outage_before=36)
    states, events = list(live.states()), live.manifest.events
    assert [state.right.tool for state in states[35:37]] == ["scissors", None]
    assert_shown(on_page, live)
    rebuilt = smoothed_again(live)
    assert (list(rebuilt.states()), rebuilt.manifest.events) == (states, events)
