"""The drawn scene as a feed, for a server that has no camera. It runs only while watched."""

import threading
import time
from typing import Final

from toolsight.stream.demo import DEFAULT_SECONDS
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.video.frame import Frame
from toolsight.ui.web import examples
from toolsight.ui.web.live.channel import Channel

NAME: Final = "Drawn example"
FPS: Final = 30
IDLE_POLL_S: Final = 0.1


def play_example(channel: Channel, detector: HandDetector, stopped: threading.Event) -> None:
    began_at, index = time.monotonic(), 0
    while not stopped.is_set():
        if not channel.watchers():
            stopped.wait(IDLE_POLL_S)
            began_at = time.monotonic() - index / FPS
            continue
        # A busy machine skips frames, as it would a camera's.
        due = max(index + 1, int((time.monotonic() - began_at) * FPS))
        channel.dropped += due - index - 1
        index = due
        picture = examples.scene().picture(index / FPS % DEFAULT_SECONDS)
        stopped.wait(began_at + index / FPS - time.monotonic())
        frame = Frame.from_rgb(picture, None, index, index / FPS)
        channel.publish(frame, detector.observe([frame])[0])
