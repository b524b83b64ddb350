import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.ui.web.harness import unpack
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.tracks import Tracks
from toolsight.ui.web.live.viewer import Viewer, ViewRequest


def received(requests, count, view=None):
    """What each of these viewers gets of `count` frames, and how many were encoded."""

    async def run():
        viewers = {Viewer(): [] for _ in requests}
        for viewer, view_request in zip(viewers, requests, strict=True):
            viewer.view_request = view_request
        channel = Channel(0, "feed", Tracks("markov", ["empty", "forceps"]), set(viewers))
        candidates = (Candidate((32, 24, 48, 36), (0.01, 0.95)),), ()
        for index in range(count):
            frame = Frame.from_rgb(np.zeros((48, 64, 3), np.uint8), view, index, index / 10)
            channel.publish(frame, Observation(index, index / 10, candidates))
            await asyncio.sleep(0)
            for viewer, messages in viewers.items():
                messages += viewer.due()
                viewer.confirm(0)
        return list(viewers.values()), channel.encoded

    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


def test_one_encoding_serves_viewers_with_different_delays():
    (first, second), encoded = received(
        [ViewRequest(frozenset({0}), 0, delay) for delay in (0.5, 1)], 20
    )
    assert encoded == len(first) == 20
    assert all(a is b for a, b in zip(first, second, strict=True))
    for delay, final in (("0", 20), ("0.5", 15), ("1", 10)):
        states = [state for message in first for state in unpack(message)[0]["states"][delay]]
        assert [state["frame"] for state in states][:final] == list(range(final))


def test_boxes_are_fractions_of_the_cropped_picture():
    ([message],), _ = received([ViewRequest(frozenset({0}), 0, 1)], 1, View(crop=(32, 24, 64, 48)))
    assert unpack(message)[0]["states"]["0"][0]["hands"][0]["box"] == [0, 0, 0.5, 0.5]


def test_tiles_of_a_large_wall_get_fewer_frames_and_an_unwatched_feed_none():
    assert received([ViewRequest(frozenset(range(16)), 1, 1)], 20)[1] == 5
    assert received([ViewRequest(frozenset({1}), 1, 1)], 20)[1] == 0
