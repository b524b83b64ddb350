"""The feed of a server without cameras: the drawn scene, for as long as a page watches."""

import threading
import time
from collections.abc import Callable, Generator
from typing import Final

from toolsight.stream.demo import DEFAULT_SECONDS
from toolsight.stream.live.settings import FeedSettings, LocalCamera
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.frame import Frame
from toolsight.ui.web import examples
from toolsight.ui.web.live.pushed import PictureSource

NAME: Final = "Drawn example"
FPS: Final = 30
IDLE_POLL_S: Final = 0.1


class Example(PictureSource):
    def __init__(self, detection: Detection, is_watched: Callable[[], bool]) -> None:
        super().__init__(FeedSettings(NAME, LocalCamera("example"), detection=detection))
        self.fps, self._is_watched = FPS, is_watched

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        began_at, step = time.monotonic(), 0
        while not stop.is_set():
            if not self._is_watched():
                stop.wait(IDLE_POLL_S)
                began_at = time.monotonic() - step / FPS
                continue
            # A busy machine skips frames, as it would a camera's.
            due = max(step + 1, int((time.monotonic() - began_at) * FPS))
            self.skipped += due - step - 1
            step = due
            picture = examples.scene().picture(step / FPS % DEFAULT_SECONDS)
            stop.wait(began_at + step / FPS - time.monotonic())
            if frame := self._frame(picture):
                yield frame
