"""Where a decoded frame's pixels lie in the upright, square-pixel picture."""

import struct
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, SupportsFloat

import av
from av.sidedata.sidedata import SideDataContainer

from toolsight.stream.common.boxes import Box
from toolsight.stream.settings.view import Region, View
from toolsight.stream.video.limits import check_picture_size
from toolsight.stream.video.regions import Size as Size
from toolsight.stream.video.regions import in_pixels, same_shape


class Orientation(NamedTuple):
    """The steps, in this order, that make a stored frame upright."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, image: av.VideoFrame) -> "Orientation | None":
        """None if the frame does not say."""
        # `image.rotation` is the same for a mirror and a half turn; the matrix is not.
        # `image.side_data` would tie the frame into a cycle, and keep its pixels from being freed.
        matrix = SideDataContainer(image).get("DISPLAYMATRIX")  # type: ignore[call-arg]
        if matrix is None:
            return None
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(False, a < 0, d < 0) if abs(a) >= abs(b) else cls(True, c < 0, b < 0)


@dataclass(frozen=True)
class Geometry:
    """Set by a video's first frame. Later frames of another size are fitted into its picture."""

    picture_wh: Size
    view: View
    orientation: Orientation
    pixel_aspect: float
    coded_aspect: float | None = None
    """The pixel aspect that the decoder last gave, which a container may overrule."""
    holds: Region | None = None
    """For stored footage that was cropped: the part of the picture that its frames show."""

    def __post_init__(self) -> None:
        _ = self.region, self.masks  # Refuses at once what cannot be placed.

    @classmethod
    def of(
        cls, image: av.VideoFrame, view: View, pixel_aspect: SupportsFloat | None = None
    ) -> "Geometry":
        orientation, aspect = Orientation.of(image) or Orientation(), float(pixel_aspect or 1)
        width, height = _upright_size((image.width, image.height), orientation, aspect)
        check_picture_size(width, height, "the picture")
        return cls((width, height), view, orientation, aspect)

    def following(self, image: av.VideoFrame, coded_aspect: SupportsFloat | None) -> "Geometry":
        """For each frame in turn: a stream may turn, or change the shape of its pixels."""
        if self.coded_aspect is not None and not image.key_frame:
            return self  # The decoder is ahead of the frames that it gives.
        orientation, coded = Orientation.of(image) or self.orientation, float(coded_aspect or 1)
        if (orientation, coded) == (self.orientation, self.coded_aspect):
            return self
        aspect = self.pixel_aspect if self.coded_aspect in (None, coded) else coded
        return replace(self, orientation=orientation, pixel_aspect=aspect, coded_aspect=coded)

    @cached_property
    def region(self) -> Region:
        """The part of the picture that is used."""
        if self.view.crop is None:
            return 0, 0, *self.picture_wh
        return in_pixels(self.view.crop, self.picture_wh, "crop")

    @cached_property
    def masks(self) -> tuple[Region, ...]:
        return tuple(in_pixels(mask, self.picture_wh, "mask") for mask in self.view.masks)

    def fits(self, stored_wh: Size) -> bool:
        """Whether the masks and the crop can follow a frame of this size."""
        if self.holds or not self.view.regions:
            return True
        upright_wh = _upright_size(stored_wh, self.orientation, self.pixel_aspect)
        return same_shape(upright_wh, self.picture_wh)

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
        if self.holds:
            return self.holds
        width, height = _upright_size(stored_wh, self.orientation, self.pixel_aspect)
        scale = min(self.picture_wh[0] / width, self.picture_wh[1] / height)
        x, y = (self.picture_wh[0] - width * scale) / 2, (self.picture_wh[1] - height * scale) / 2
        return x, y, x + width * scale, y + height * scale


def _upright_size(stored_wh: Size, orientation: Orientation, pixel_aspect: float) -> Size:
    width, height = max(1, round(stored_wh[0] * pixel_aspect)), stored_wh[1]
    return (height, width) if orientation.transpose else (width, height)


def _even(length: float) -> int:
    return max(2, round(length) // 2 * 2)
