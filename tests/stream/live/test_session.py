import threading
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from tests.media import number_in, numbered, write_video
from tests.stream.live.scripted import ScriptedDetector, ScriptedSource, bench, scripted_session
from tests.stream.live.servers import wait_for
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.hands.states import Observation
from toolsight.stream.live import look_ahead
from toolsight.stream.live.factory import live_session, watch
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.feed_watch import FeedWatch
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing


def told(events):
    return [(event.kind, event.details.get("tool")) for event in events]


def test_every_delay_comes_from_one_inference():
    session = scripted_session(source := ScriptedSource())
    reader = session.subscribe(Subscription([0, 0.5, 2]))
    with session:
        source.send(12)
    updates, _ = reader.take()
    assert session.detector.seen == 12
    for delay_s in 0, 0.5, 2:
        assert [u.state.frame for u in updates if u.delay_s == delay_s] == list(range(12))
    assert all(update.frame is None for update in updates)


def test_the_delay_holds_by_the_clock_while_a_feed_stalls():
    session = scripted_session(source := ScriptedSource(), other := ScriptedSource("other"))
    reader = session.subscribe(Subscription([0.5], "room", events=False))
    with session:
        source.send(1)
        other.send(3)
        (update,), _ = reader.take(10)
        assert update.latency_ms >= 500
        assert [feed.condition for feed in session.status()] == ["up", "up"]


def test_events_follow_the_tool_and_none_is_carried_across_an_outage():
    session = scripted_session(source := ScriptedSource())
    reader = session.subscribe(Subscription([0]))
    with session:
        for session.detector.tool, frames in (
            ("forceps", 10),
            ("scissors", 20),
            (None, 40),
            ("scissors", 10),
        ):
            source.send(frames)
        source.fail(for_s=0.2)
        assert session.status()[0].state is None
        session.detector.tool = None
        source.send(1)
    updates, events = reader.take()
    assert told(events) == [
        ("feed_up", None),
        ("hand_found", "forceps"),
        ("tool_picked_up", "forceps"),
        ("tool_put_down", "forceps"),
        ("tool_picked_up", "scissors"),
        ("case_started", None),
        ("hand_lost", "scissors"),
        ("hand_found", "scissors"),
        ("feed_down", None),
        ("feed_up", None),
        ("feed_ended", None),
    ]
    assert [event.sequence for event in events] == list(range(1, 12))
    assert {event.run for event in events} == {session.run_id}
    assert [update.state.right.tool for update in updates[-2:]] == ["scissors", None]


def test_a_black_feed_is_told_and_marked():
    session = scripted_session(source := ScriptedSource())
    reader = session.subscribe(Subscription())
    with session:
        source.send(26, lambda: np.zeros((96, 128, 3), np.uint8))
        assert session.status()[0].condition == "black"
        source.send(6)
    updates, events = reader.take()
    assert updates[25].alerts == ("Picture fault: Black",)
    kinds = [event.kind for event in events if event.kind.startswith("feed")]
    assert kinds == ["feed_up", "feed_black", "feed_recovered", "feed_ended"]


def test_readers_come_and_go_and_a_slow_one_loses_the_oldest():
    with scripted_session(source := ScriptedSource()) as session:
        source.send(3)
        with session.subscribe(Subscription([0], pixels=True, capacity=2)) as reader:
            source.send(5)
            wait_for(lambda: reader.dropped == 3)
        source.send(2)
        assert [update.frame.index for update in reader] == [6, 7]
        with pytest.raises(SettingsError, match="no feed named"):
            session.subscribe(Subscription(feed="hall"))
    assert list(session.subscribe(Subscription())) == []


def test_held_pixels_are_bounded(monkeypatch):
    monkeypatch.setattr(look_ahead, "MAX_HELD_BYTES", 5 * 128 * 96 * 3)
    session = scripted_session(source := ScriptedSource())
    reader = session.subscribe(Subscription([2], pixels=True))
    with session:
        source.send(60)
    held = [update.frame is not None for update in reader]
    assert len(held) == 60
    assert sum(held[20:40]) == 5


def test_a_slow_detector_costs_looks_evenly_but_no_frames(tmp_path):
    class Slow(ScriptedDetector):
        def observe(self, frames):
            time.sleep(0.02)
            return super().observe(frames)

    clip = write_video(tmp_path / "clip.mp4", numbered(100), rate=100)
    session = live_session([clip, clip], detector=Slow(), detection=Detection(looks="all"))
    reader = session.subscribe(Subscription(pixels=True))
    with session:
        updates = list(reader)
    assert all(
        number_in(u.frame.to_rgb()) == u.state.frame == round(u.state.time_s * 100) for u in updates
    )
    first, second = session.status()
    assert (first.frames, second.frames) == (100, 100)
    looks = Counter(u.feed for u in updates if isinstance(u.observation, Observation))
    assert max(looks.values()) < min(100, 1.3 * min(looks.values()) + 2)
    assert (first.condition, first.reason) == ("ended", "the file has ended")


def test_watch_replays_a_file_at_its_pace_and_leaves_no_thread(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", numbered(5), rate=10)
    before, began = set(threading.enumerate()), time.monotonic()
    updates = list(watch(clip, detector=ScriptedDetector()))
    assert time.monotonic() - began >= 0.4
    assert (updates[-1].feed, updates[-1].state.frame) == ("clip", 4)
    assert began - time.monotonic() <= updates[0].utc_s - time.time() <= 0
    wait_for(lambda: set(threading.enumerate()) <= before)


def test_a_looped_file_keeps_its_time_rising_and_is_logged_once(tmp_path, caplog):
    caplog.set_level("INFO", "toolsight")
    clip = write_video(tmp_path / "clip.mp4", numbered(2), rate=10)
    updates = watch(*list_feeds([clip], loop=True), detector=ScriptedDetector())
    with closing(updates):
        third_lap = next(update for update in updates if update.connection >= 2)
    assert third_lap.state.time_s == pytest.approx(third_lap.state.frame / 10)
    assert [message.split(" ", 1)[1] for message in caplog.messages] == ["clip is up"]


def test_wrong_calls_fail_at_once(tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    with pytest.raises(InputError, match="not a video file"):
        live_session([tmp_path / "notes.mp4"])
    with pytest.raises(SettingsError, match="delay must be 0 to 30"):
        live_session([0], Smoothing(delay_s=OFFLINE))


def test_a_failing_detector_ends_the_session_with_its_error(tmp_path):
    detector = ScriptedDetector()
    detector.observe = lambda frames: 1 / 0
    with pytest.raises(ZeroDivisionError):
        list(watch(write_video(tmp_path / "clip.mp4", numbered(5)), detector=detector))


def test_no_tool_is_current_while_the_picture_is_frozen_or_stale(monkeypatch):
    with scripted_session(source := ScriptedSource()) as session:
        source.send(10)
        assert session.status()[0].state.right.tool == "forceps"
        with monkeypatch.context() as later:
            later.setattr("toolsight.stream.live.feed.CURRENT_FOR_S", 0)
            assert (session.status()[0].state, session.status()[0].latency_ms) == (None, None)
        reader = session.subscribe(Subscription())
        source.send(40, bench)
        assert (session.status()[0].condition, session.status()[0].state) == ("up", None)
        source.send(25, bench)
        assert (session.status()[0].condition, session.status()[0].state) == ("frozen", None)
    assert list(reader)[-1].to_json()["faults"] == ("frozen",)


def test_a_reader_changes_its_delays_without_a_gap():
    with scripted_session(source := ScriptedSource()) as session:
        reader = session.subscribe(Subscription([0]))
        source.send(2)
        session.set_delays(reader, [0, 2])
        source.send(2)
    assert [(u.delay_s, u.state.frame) for u in reader] == [
        (0, 0),
        (0, 1),
        (0, 2),
        (0, 3),
        (2, 2),
        (2, 3),
    ]


def test_a_network_that_changes_or_no_longer_fits_is_told():
    events = []
    watch = FeedWatch(ScriptedSource(), False, "cpu", events.append)
    verdicts = [
        ("fast", None),
        ("general", False),
        ("fast", True),
        ("general", False),
        ("fast", True),
    ]
    for time_s, (network, fits) in enumerate(verdicts):
        watch.note_network(network, fits, [], time_s)
    misfits = [(e.kind, e.record[:3]) for e in events if e.kind != "network_changed"]
    assert misfits == [("model_misfit", ("misfit", 3, None)), ("model_fits", ("misfit", 3, 4))]
    assert [e.time_s for e in events if e.kind == "network_changed"] == [1, 2, 3, 4]
