"""A page's own camera as a source: its JPEGs come in over the socket."""

import io
import queue
import struct
import threading
from collections.abc import Generator
from contextlib import suppress
from typing import Final

import numpy as np
from PIL import Image

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.errors import InputError
from toolsight.stream.live.settings import FeedSettings, LocalCamera
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live.pushed import PictureSource

NAME: Final = "Webcam"
KEY: Final = ""
"""What a page calls its own camera. No feed has this name."""
STAMP: Final = struct.Struct(">d")
"""Before each JPEG: when it was taken, in seconds by the page's clock."""
MAX_PIXELS: Final = 1920 * 1080
WAITING_FRAMES: Final = 2
POLL_S: Final = 0.1


def read_frame(message: bytes) -> tuple[float, Pixels]:
    try:
        (taken_s,) = STAMP.unpack_from(message)
        with Image.open(io.BytesIO(message[STAMP.size :]), formats=["JPEG"]) as image:
            if image.width * image.height > MAX_PIXELS or not 0 <= taken_s < 1e9:
                raise InputError("the camera's frame is too large, or has no proper time")
            return taken_s, np.asarray(image.convert("RGB"))
    except (struct.error, OSError, Image.DecompressionBombError) as error:
        raise InputError("the camera's frame is not a JPEG") from error


class Webcam(PictureSource):
    def __init__(self, detection: Detection) -> None:
        super().__init__(FeedSettings(NAME, LocalCamera("browser"), detection=detection))
        self._waiting: queue.Queue[Pixels] = queue.Queue(WAITING_FRAMES)

    def put(self, pixels: Pixels) -> None:
        try:
            self._waiting.put_nowait(pixels)
        except queue.Full:
            self.skipped += 1

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        is_up = False
        while not stop.is_set():
            with suppress(queue.Empty):
                if frame := self._frame(self._waiting.get(timeout=POLL_S)):
                    is_up = True
                    yield frame
            if is_up and self.now_s() - self._time_s > self.timeout_s:
                self._interrupt("the page sends no frames")
                is_up = False
