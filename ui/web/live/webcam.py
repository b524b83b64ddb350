"""A page's own camera: a JPEG comes in, and its states go back."""

import io
import math
import struct
from typing import Final

import numpy as np
from PIL import Image

from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.settings.smoothing import Method
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live.tracks import Tracks
from toolsight.ui.web.live.viewer import ViewRequest, pack

STAMP: Final = struct.Struct(">Id")
"""Before each JPEG: the frame's number, and its time in seconds."""
MAX_PIXELS: Final = 1920 * 1080
MIN_INTERVAL_S: Final = 0.002
"""Times that barely rise would fill the look-ahead without end."""


class Webcam:
    def __init__(self, detector: HandDetector, method: Method) -> None:
        self._detector, self._tracks = detector, Tracks(method, detector.tools)
        self._time_s = -math.inf

    def answer(self, message: bytes, view_request: ViewRequest) -> bytes:
        try:
            index, time_s = STAMP.unpack_from(message)
            with Image.open(io.BytesIO(message[STAMP.size :]), formats=["JPEG"]) as image:
                if image.width * image.height > MAX_PIXELS or not 0 <= time_s < 1e9:
                    raise InputError("the camera's frame is too large, or has no proper time")
                pixels = np.asarray(image.convert("RGB"))
        except (struct.error, OSError, Image.DecompressionBombError) as error:
            raise InputError("the camera's frame is not a JPEG") from error
        self._time_s = max(time_s, self._time_s + MIN_INTERVAL_S)
        frame = Frame.from_rgb(pixels, View(view_request.mirror), index, self._time_s)
        (observation,) = self._detector.observe([frame])
        return pack(
            {"feed": "webcam"}
            | self._tracks.push(observation, frame.geometry, [view_request.delay])
        )
