import threading
import time

import av
import pytest

from tests.distortion_pictures import textured
from toolsight.stream.distortions.health import FeedHealth
from toolsight.stream.runtimes.choice import load_runtime
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.settings import Recipe

CLEAN = textured(size=(400, 300))
DAMAGED = distort_picture(CLEAN, Recipe(("blob",)), seed=1).pixels


def watch(pause_s=0.0):
    """15 s at 10 frames a second, damaged from 3 s to 8 s."""
    health, changes, marked, checked = FeedHealth(device="cpu"), [], [], []
    for frame in range(150):

        def pixels(frame=frame):
            checked.append((frame, threading.current_thread()))
            time.sleep(pause_s)
            return DAMAGED if 30 <= frame < 80 else CLEAN

        changes += health.offer(frame / 10, pixels)
        marked += [frame] * len(health.active)
    return changes + health.close(), marked, checked


def test_lasting_damage_becomes_an_event_from_one_check_a_second_on_another_thread():
    changes, marked, checked = watch()
    assert [(e.kind, e.start, e.end) for e in changes] == [("blob", 3, None), ("blob", 3, 8)]
    assert marked == list(range(55, 105))
    assert [frame for frame, _ in checked] == list(range(0, 150, 10))
    assert threading.current_thread() not in {thread for _, thread in checked}


def test_a_file_gives_the_same_results_however_slow_the_checks_are():
    assert watch(0.02)[:2] == watch()[:2]


def test_a_live_feed_never_waits_for_a_check():
    health, release, asked = FeedHealth(device="cpu", live=True), threading.Event(), []

    def stuck():
        asked.append(release.wait(60))
        return CLEAN

    assert [health.offer(second, stuck) for second in range(10)] == [[]] * 10
    release.set()
    assert health.close() == []
    assert asked == [True]


def test_feeds_share_one_model(monkeypatch):
    loads = []
    monkeypatch.setattr(
        "toolsight.stream.distortions.detector.load_runtime",
        lambda *call: loads.append(call) or load_runtime(*call),
    )
    monkeypatch.setattr("toolsight.stream.distortions.health._detectors", {})
    for feed in [FeedHealth(device="cpu") for _ in range(3)]:
        feed.close()
    assert loads == [(None, "distortions", "cpu", "background")]


@pytest.mark.parametrize("name", ["side_view.mp4", "laparoscopy.mp4"])
def test_clean_video_raises_no_event(shared_data, name):
    health, changes = FeedHealth(device="cpu"), []
    with av.open(shared_data / "videos" / name) as video:
        for frame in video.decode(video=0):
            changes += health.offer(frame.time, lambda f=frame: f.to_ndarray(format="rgb24"))
    assert changes + health.close() == []
