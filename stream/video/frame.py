"""A decoded frame, and the one way to get its pixels: upright, cropped and masked."""

import math
import re
import time
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Final, NamedTuple, cast

import av
import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.settings.view import Region, View
from toolsight.stream.video.canvas import BT601, LUMA_WEIGHTS, Canvas, reformatter
from toolsight.stream.video.geometry import Geometry, Orientation, Size

BLACK: Final = (0, 0, 0)
FULL_RANGE: Final = 2
ALIASING_RATIO: Final = 3
"""Beyond this, a bilinear step reads only neighbours; four spread samples alias less."""

# Pictures are small and every core already has a frame to work on.
cv2.setNumThreads(1)


@dataclass(frozen=True, slots=True)
class Frame:
    index: int
    time_s: float
    image: av.VideoFrame
    geometry: Geometry
    connection: int = 0
    """Rises each time that a live feed reconnects."""
    decoded_at: float = field(default_factory=time.monotonic)

    @classmethod
    def from_rgb(
        cls, rgb: Pixels, view: View | None = None, index: int = 0, time_s: float = 0.0
    ) -> "Frame":
        image = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(rgb), "rgb24")
        return cls(index, time_s, image, Geometry.of(image, view or View()))

    def to_rgb(self, limit_wh: Size | None = None) -> Pixels:
        """The region in use, shrunk to fit the limit if one is given."""
        limit_wh = limit_wh or self.geometry.picture_wh
        return self.render(self.geometry.size_within(limit_wh, enlarge=False)).to_rgb()

    def render(self, size_wh: Size) -> Canvas:
        """Scales each plane before any conversion, so that cost follows the output's size."""
        image = self.image
        if (bits := _planar_bits(image.format.name)) is None:
            image, bits = _to_planar(image), 8
        known = image.colorspace in LUMA_WEIGHTS
        canvas = Canvas(size_wh, image.colorspace if known else BT601)
        layout = _layout(self.geometry, (image.width, image.height), size_wh)
        x1, y1, x2, y2 = layout.target
        if layout.target != (0, 0, *size_wh):
            canvas.fill((0, 0, *size_wh), BLACK)
            if x1 >= x2 or y1 >= y2:
                return canvas
        full_range = image.color_range == FULL_RANGE or "yuvj" in image.format.name
        for chroma, plane, out in zip((0, 1, 1), image.planes, canvas.planes, strict=False):
            samples = np.frombuffer(cast(bytes, plane), np.uint8 if bits == 8 else np.uint16)
            samples = samples.reshape(plane.height, -1)[:, : plane.width]
            if image.interlaced_frame:
                samples = samples[::2]  # One field, since two would comb a moving hand.
            out = out[y1 >> chroma : y2 >> chroma, x1 >> chroma : x2 >> chroma]
            _place(_cut(samples, layout.source), out, self.geometry.orientation, bits)
            if full_range:
                gain, offset = (224 / 255, 128 * 31 / 255) if chroma else (219 / 255, 16)
                cv2.convertScaleAbs(out, out, gain, offset)
        for mask in layout.masks:
            canvas.fill(mask, BLACK)
        return canvas


class _Layout(NamedTuple):
    source: Box
    """In fractions of the stored frame."""
    target: Region
    masks: tuple[Region, ...]


@lru_cache(maxsize=256)
def _layout(geometry: Geometry, stored_wh: Size, size_wh: Size) -> _Layout:
    left, top, right, bottom = geometry.content(stored_wh)
    x1, y1, x2, y2 = geometry.region
    x1_in, y1_in, x2_in, y2_in = shown = (
        max(x1, left),
        max(y1, top),
        min(x2, right),
        min(y2, bottom),
    )
    across = (x1_in - left) / (right - left), (x2_in - left) / (right - left)
    down = (y1_in - top) / (bottom - top), (y2_in - top) / (bottom - top)
    if geometry.orientation.flip_x:
        across = 1 - across[1], 1 - across[0]
    if geometry.orientation.flip_y:
        down = 1 - down[1], 1 - down[0]
    if geometry.orientation.transpose:
        across, down = down, across
    x1, y1, x2, y2 = (2 * round(edge / 2) for edge in geometry.to_output(shown, size_wh))
    masks = (geometry.to_output(mask, size_wh) for mask in geometry.view.masks)
    # One pixel more, which scaling may have mixed with the hidden ones.
    grown = tuple(
        (math.floor(a) - 1, math.floor(b) - 1, math.ceil(c) + 1, math.ceil(d) + 1)
        for a, b, c, d in masks
    )
    return _Layout((across[0], down[0], across[1], down[1]), (x1, y1, x2, y2), grown)


@cache
def _planar_bits(format_name: str) -> int | None:
    planar = re.fullmatch(r"yuvj?4[124][024]p(?:(\d+)le)?", format_name)
    return int(planar[1] or 8) if planar else None


def _to_planar(image: av.VideoFrame) -> av.VideoFrame:
    colourspace = image.colorspace if image.colorspace in LUMA_WEIGHTS else BT601
    planar = reformatter().reformat(
        image, format="yuv444p", dst_colorspace=colourspace, dst_color_range=1, threads=1
    )
    planar.colorspace = colourspace
    return planar


def _cut(samples: Array, fractions: Box) -> Array:
    height, width = samples.shape
    x1, y1 = (
        min(round(fractions[0] * width), width - 1),
        min(round(fractions[1] * height), height - 1),
    )
    x2, y2 = round(fractions[2] * width), round(fractions[3] * height)
    return samples[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)]


def _place(samples: Array, out: Pixels, orientation: Orientation, bits: int) -> None:
    height, width = out.shape[::-1] if orientation.transpose else out.shape
    if samples.shape[1] > ALIASING_RATIO * width:
        samples = cv2.resize(samples, (2 * width, 2 * height), None, 0, 0, cv2.INTER_NEAREST_EXACT)
    if bits == 8 and not any(orientation):
        cv2.resize(samples, (width, height), dst=out)
        return
    samples = cv2.convertScaleAbs(cv2.resize(samples, (width, height)), alpha=2.0 ** (8 - bits))
    if orientation.transpose:
        samples = cv2.transpose(samples)
    out[:] = samples[:: -1 if orientation.flip_y else 1, :: -1 if orientation.flip_x else 1]
