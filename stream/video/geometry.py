"""Where a decoded frame's pixels lie in the upright, square-pixel picture."""

import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import av

from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import InputError
from toolsight.stream.settings.view import Region, View
from toolsight.stream.video.limits import check_picture_size

Size = tuple[int, int]


class Orientation(NamedTuple):
    """The steps, in this order, that make a stored frame upright."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, image: av.VideoFrame) -> "Orientation":
        # `image.rotation` is the same for a mirror and a half turn; the matrix is not.
        matrix = image.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(False, a < 0, d < 0) if abs(a) >= abs(b) else cls(True, c < 0, b < 0)


@dataclass(frozen=True)
class Geometry:
    """Set by a video's first frame. Later frames of another size are fitted into its picture."""

    picture_wh: Size
    view: View
    orientation: Orientation
    pixel_aspect: float

    @classmethod
    def of(
        cls, image: av.VideoFrame, view: View, pixel_aspect: Fraction | None = None
    ) -> "Geometry":
        orientation, aspect = Orientation.of(image), float(pixel_aspect or 1)
        width, height = _upright_size((image.width, image.height), orientation, aspect)
        check_picture_size(width, height, "the picture")
        # A mask that misses was measured on another picture, and would hide nothing.
        for kind, region in [("crop", view.crop), *(("mask", mask) for mask in view.masks)]:
            if region and (region[0] >= width or region[1] >= height):
                raise InputError(f"the {kind} {region} lies outside the {width}x{height} picture")
        return cls((width, height), view, orientation, aspect)

    @property
    def region(self) -> Region:
        """The part of the picture that is used."""
        width, height = self.picture_wh
        x1, y1, x2, y2 = self.view.crop or (0, 0, width, height)
        return x1, y1, min(x2, width), min(y2, height)

    def size_within(self, limit_wh: Size, enlarge: bool = True) -> Size:
        """The region's size when scaled to fit, made even for 4:2:0 chroma."""
        x1, y1, x2, y2 = self.region
        scale = min(limit_wh[0] / (x2 - x1), limit_wh[1] / (y2 - y1))
        scale = scale if enlarge else min(scale, 1)
        return _even((x2 - x1) * scale), _even((y2 - y1) * scale)

    def to_output(self, box: Box, output_wh: Size) -> Box:
        """From the picture's pixels to those of the region drawn at `output_wh`."""
        x1, y1, x2, y2 = self.region
        x, y = output_wh[0] / (x2 - x1), output_wh[1] / (y2 - y1)
        return (box[0] - x1) * x, (box[1] - y1) * y, (box[2] - x1) * x, (box[3] - y1) * y

    def content(self, stored_wh: Size) -> Box:
        """The part of the picture that a frame of this size fills."""
        width, height = _upright_size(stored_wh, self.orientation, self.pixel_aspect)
        scale = min(self.picture_wh[0] / width, self.picture_wh[1] / height)
        x, y = (self.picture_wh[0] - width * scale) / 2, (self.picture_wh[1] - height * scale) / 2
        return x, y, x + width * scale, y + height * scale


def _upright_size(stored_wh: Size, orientation: Orientation, pixel_aspect: float) -> Size:
    width, height = max(1, round(stored_wh[0] * pixel_aspect)), stored_wh[1]
    return (height, width) if orientation.transpose else (width, height)


def _even(length: float) -> int:
    return max(2, round(length) // 2 * 2)
