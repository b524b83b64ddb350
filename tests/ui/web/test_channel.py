import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.ui.web.harness import unpack
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.live.messages import Update
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.raw import unsmoothed
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live import viewer as viewer_module
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.viewer import Viewer, ViewRequest

WALL = frozenset("abcdefghijklmnop")


def update(index, delay_s, view):
    frame = Frame.from_rgb(np.zeros((48, 64, 3), np.uint8), view, index, index / 10)
    seen = Observation(index, index / 10, ((Candidate((32, 24, 48, 36), (0.01, 0.95)),), ()))
    known = {"state": unsmoothed(seen, ["empty", "forceps"]), "delay_s": delay_s, "frame": frame}
    return Update(**dict.fromkeys(Update._fields) | known | {"geometry": frame.geometry})


def received(requests, count, view=None):
    """What each of these viewers gets of `count` frames of feed "a", and how many were encoded."""

    async def run():
        viewers = {Viewer(): [] for _ in requests}
        for viewer, view_request in zip(viewers, requests, strict=True):
            viewer.view_request = view_request
        channel = Channel("a", set(viewers))
        for index in range(count):
            later = [update(index - 10 * delay_s, delay_s, view) for delay_s in (0.5, 1.0)]
            channel.publish(update(index, 0, view), later)
            await asyncio.sleep(0)
            for viewer, messages in viewers.items():
                messages += viewer.due()
                viewer.confirm("a")
        return list(viewers.values()), channel.encoded

    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


def test_one_encoding_serves_viewers_with_different_delays():
    requests = [ViewRequest(frozenset("a"), "a", delay) for delay in (0.5, 1)]
    (first, second), encoded = received(requests, 20)
    assert encoded == len(first) == 20
    assert all(a is b for a, b in zip(first, second, strict=True))
    later = unpack(first[-1])[0]["later"]
    assert {delay: state["frame"] for delay, (state,) in later.items()} == {"0.5": 14, "1": 9}


def test_boxes_are_fractions_of_the_cropped_picture():
    ([message],), _ = received([ViewRequest(frozenset("a"), "a")], 1, View(crop=(32, 24, 64, 48)))
    assert unpack(message)[0]["hands"][0]["box"] == [0, 0, 0.5, 0.5]


def test_tiles_of_a_large_wall_get_fewer_frames_unless_the_camera_is_slow(monkeypatch):
    monkeypatch.setattr(viewer_module, "LONGEST_WAIT_S", 1e9)
    assert received([ViewRequest(WALL, "b")], 20)[1] == 1 + 20 // 4
    assert received([ViewRequest(frozenset("b"), "b")], 20)[1] == 0
    monkeypatch.setattr(viewer_module, "LONGEST_WAIT_S", -1)
    assert received([ViewRequest(WALL, "b")], 20)[1] == 20
