"""A picture in YUV 4:2:0, the form that decoders give and encoders take."""

import math
import threading
from functools import cache
from typing import Final

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.settings.view import Region

BT709: Final = 1
BT601: Final = 6
BT2020: Final = 9
LUMA_WEIGHTS: Final = {BT601: (0.299, 0.114), BT709: (0.2126, 0.0722), BT2020: (0.2627, 0.0593)}
"""Of red and blue, by FFmpeg's number for the colour space."""
LIMITED_RANGE: Final = 1
PADDING_BYTES: Final = 256

_per_thread = threading.local()


def reformatter() -> VideoReformatter:
    """Setting one up costs more than using it, and two threads cannot share it."""
    if not hasattr(_per_thread, "reformatter"):
        _per_thread.reformatter = VideoReformatter()
    found: VideoReformatter = _per_thread.reformatter
    return found


def padded(shape: tuple[int, ...]) -> Pixels:
    """An empty picture for FFmpeg, which reads in blocks and so past the last row's end."""
    size = math.prod(shape)
    return np.empty(size + PADDING_BYTES, np.uint8)[:size].reshape(shape)


class Canvas:
    """Limited range, even size. Drawing here saves two colour conversions a frame."""

    def __init__(self, size_wh: tuple[int, int], colourspace: int = BT601) -> None:
        self.size_wh = width, height = size_wh
        self.colourspace = colourspace
        self._samples = padded((height * 3 // 2, width))
        chroma = self._samples[height:].reshape(2, height // 2, width // 2)
        self.planes: tuple[Pixels, Pixels, Pixels] = self._samples[:height], chroma[0], chroma[1]

    def fill(self, region: Region, rgb: tuple[int, int, int]) -> None:
        """Grows the region to even edges."""
        x1, y1 = max(0, region[0] // 2), max(0, region[1] // 2)
        x2, y2 = max(0, (region[2] + 1) // 2), max(0, (region[3] + 1) // 2)
        y, u, v = to_yuv(rgb, self.colourspace)
        self.planes[0][2 * y1 : 2 * y2, 2 * x1 : 2 * x2] = y
        self.planes[1][y1:y2, x1:x2] = u
        self.planes[2][y1:y2, x1:x2] = v

    def to_av(self) -> av.VideoFrame:
        """Shares this canvas's memory."""
        image = av.VideoFrame.from_numpy_buffer(self._samples, "yuv420p")
        image.colorspace, image.color_range = self.colourspace, LIMITED_RANGE
        return image

    def to_rgb(self, out: Pixels | None = None) -> Pixels:
        if out is None:
            out = np.empty((*self.size_wh[::-1], 3), np.uint8)
        if self.colourspace == BT601:  # The only one that OpenCV knows, at twice the speed.
            cv2.cvtColor(self._samples, cv2.COLOR_YUV2RGB_I420, dst=out)
        else:
            out[:] = reformatter().reformat(self.to_av(), format="rgb24", threads=1).to_ndarray()
        return out


@cache
def to_yuv(rgb: tuple[int, int, int], colourspace: int) -> tuple[int, int, int]:
    red, green, blue = (channel / 255 for channel in rgb)
    of_red, of_blue = LUMA_WEIGHTS[colourspace]
    luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue
    u, v = (blue - luma) / (1 - of_blue), (red - luma) / (1 - of_red)
    return round(16 + 219 * luma), round(128 + 112 * u), round(128 + 112 * v)
