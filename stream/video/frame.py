"""A decoded frame, and the one way to get its pixels: upright, cropped, masked and blurred."""

import math
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Final, NamedTuple, Protocol, cast

import av
import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.settings.view import Region, View
from toolsight.stream.video.canvas import BT601, LUMA_WEIGHTS, Canvas, padded, reformatter
from toolsight.stream.video.geometry import Geometry, Orientation, Size
from toolsight.stream.video.hands_only import blur_around

LARGEST_VIDEO_WH: Final = (1920, 1920)
BLACK: Final = (0, 0, 0)
FULL_RANGE: Final = 2
ALIASING_RATIO: Final = 3
"""Beyond this, a bilinear step reads only neighbours; four spread samples alias less."""


class Sighting(Protocol):
    @property
    def box(self) -> Box | None: ...
    @property
    def seen(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Frame:
    index: int
    time_s: float
    image: av.VideoFrame
    geometry: Geometry
    connection: int = 0
    """Rises each time that a live feed reconnects."""
    decoded_at: float = field(default_factory=time.monotonic)
    decoded: bool = True
    """False for a frame that nobody wanted: `image` is then an earlier frame's."""
    sharp: tuple[Box, ...] | None = ()
    """Under `hands_only`, the hands that are not blurred. None blurs nothing."""
    black: bool = False

    @classmethod
    def from_rgb(
        cls, rgb: Pixels, view: View | None = None, index: int = 0, time_s: float = 0.0
    ) -> "Frame":
        np.copyto(own := padded(rgb.shape), rgb)
        image = av.VideoFrame.from_numpy_buffer(own, "rgb24")
        return cls(index, time_s, image, Geometry.of(image, view or View()))

    @property
    def fits(self) -> bool:
        """False, and the picture black, if its shape has changed under a mask or a crop."""
        return self.geometry.fits((self.image.width, self.image.height))

    def showing(self, hands: Iterable[Sighting]) -> "Frame":
        """For an output. A hand that is only estimated may be gone, and uncovers nothing."""
        if not self.geometry.view.hands_only:
            return self
        return replace(self, sharp=tuple(hand.box for hand in hands if hand.box and hand.seen))

    def unblurred(self) -> "Frame":
        """For analysis alone: never show or store its pixels. Masks still apply."""
        return replace(self, sharp=None) if self.geometry.view.hands_only else self

    def hidden(self) -> "Frame":
        """All black, for a time when the masks may not cover what they should."""
        return replace(self, black=True)

    def shown(self, limit_wh: Size = LARGEST_VIDEO_WH) -> Canvas:
        """The region in use, shrunk to fit the limit."""
        return self.render(self.geometry.size_within(limit_wh, enlarge=False))

    def to_rgb(self, limit_wh: Size | None = None) -> Pixels:
        """The region in use, shrunk to fit the limit if one is given."""
        return self.shown(limit_wh or self.geometry.picture_wh).to_rgb()

    def render(self, size_wh: Size) -> Canvas:
        """Scales each plane before any conversion, so that cost follows the output's size."""
        image, interlaced = self.image, self.image.interlaced_frame
        if (bits := _planar_bits(image.format.name)) is None:
            image, bits = _to_planar(image), 8
        known = image.colorspace in LUMA_WEIGHTS
        canvas = Canvas(size_wh, image.colorspace if known else BT601)
        layout = _layout(self.geometry, (image.width, image.height), size_wh, interlaced)
        x1, y1, x2, y2 = layout.target
        if self.black or layout.target != (0, 0, *size_wh):
            canvas.fill((0, 0, *size_wh), BLACK)
            if self.black or x1 >= x2 or y1 >= y2:
                return canvas
        full_range = image.color_range == FULL_RANGE or "yuvj" in image.format.name
        for chroma, plane, out in zip((0, 1, 1), image.planes, canvas.planes, strict=False):
            samples = np.frombuffer(cast(bytes, plane), np.uint8 if bits == 8 else np.uint16)
            samples = samples.reshape(plane.height, -1)[:, : plane.width]
            if interlaced:
                samples = samples[::2]  # One field, since two would comb a moving hand.
            out = out[y1 >> chroma : y2 >> chroma, x1 >> chroma : x2 >> chroma]
            _place(_cut(samples, layout.source), out, self.geometry.orientation, bits)
            if full_range:
                gain, offset = (224 / 255, 128 * 31 / 255) if chroma else (219 / 255, 16)
                cv2.convertScaleAbs(out, out, gain, offset)
        for mask in layout.masks:
            canvas.fill(mask, BLACK)
        if self.geometry.view.hands_only and self.sharp is not None:
            blur_around(canvas, [self.geometry.to_output(box, size_wh) for box in self.sharp])
            for mask in layout.masks:
                canvas.fill(mask, BLACK)
        return canvas


class _Layout(NamedTuple):
    source: Box
    """In fractions of the stored frame."""
    target: Region
    masks: tuple[Region, ...]


@lru_cache(maxsize=256)
def _layout(geometry: Geometry, stored_wh: Size, size_wh: Size, interlaced: bool) -> _Layout:
    if not geometry.fits(stored_wh):
        return _Layout((0, 0, 1, 1), (0, 0, 0, 0), ())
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
    grown = _grown_masks(geometry, stored_wh, size_wh, interlaced)
    return _Layout((across[0], down[0], across[1], down[1]), (x1, y1, x2, y2), grown)


def _grown_masks(
    geometry: Geometry, stored_wh: Size, size_wh: Size, interlaced: bool
) -> tuple[Region, ...]:
    """With every pixel that scaling may have mixed with the hidden ones."""
    left, top, right, bottom = geometry.content(stored_wh)
    columns, rows = stored_wh[::-1] if geometry.orientation.transpose else stored_wh
    stored_pixel = max((right - left) / columns, (bottom - top) / rows)
    x1, y1, x2, y2 = geometry.region
    is_copy = (x2 - x1, y2 - y1) == size_wh == stored_wh and not interlaced
    # A chroma sample spans two pixels, or four rows of a field, and is mixed with the next.
    reach = 0 if is_copy else (8 if interlaced else 4) * stored_pixel
    if not geometry.holds:  # Thin bars: the frame may as well have been stretched or cut.
        reach += 2 * max(left, top)
    boxes = (
        geometry.to_output((a - reach, b - reach, c + reach, d + reach), size_wh)
        for a, b, c, d in geometry.masks
    )
    return tuple(
        (math.floor(a) - 1, math.floor(b) - 1, math.ceil(c) + 1, math.ceil(d) + 1)
        for a, b, c, d in boxes
    )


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
