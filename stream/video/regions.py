"""A view's masks and crop, in pixels of one picture."""

import math
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.settings.view import AnyRegion, Area, Region, in_fractions, region_text

Size = tuple[int, int]

SHAPE_TOLERANCE: Final = 0.01
"""1920x1088 and 854x480 count as 16:9."""


def shape_difference(first_wh: Size, second_wh: Size) -> float:
    """By what share one picture is wider for its height than the other."""
    ratio = first_wh[0] * second_wh[1] / (first_wh[1] * second_wh[0])
    return max(ratio, 1 / ratio) - 1


def same_shape(first_wh: Size, second_wh: Size) -> bool:
    return shape_difference(first_wh, second_wh) <= SHAPE_TOLERANCE


def size_text(size_wh: Size) -> str:
    return f"{size_wh[0]}x{size_wh[1]}"


def in_pixels(region: AnyRegion, picture_wh: Size, kind: str) -> Region:
    """Refuses a region that cannot be placed. `kind` is "mask" or "crop"."""
    box, drawn_on = region if isinstance(region, Area) else (region, picture_wh)
    if not same_shape(drawn_on, picture_wh):
        raise InputError(
            f"the {kind} {region_text(box)} was drawn on a {size_text(drawn_on)} picture, and "
            f"this one has another shape ({size_text(picture_wh)}): draw it again on this picture"
        )
    width, height = picture_wh
    across, down = (1, 1) if in_fractions(box) else drawn_on
    # Whether a picture of nearly the same shape was stretched, padded or cut is not known.
    slack = shape_difference(drawn_on, picture_wh) if kind == "mask" else 0
    x1, x2 = _outward(box[0] / across - slack, box[2] / across + slack, width)
    y1, y2 = _outward(box[1] / down - slack, box[3] / down + slack, height)
    # A mask that misses was measured on another picture, and would hide nothing.
    if x1 >= width or y1 >= height:
        raise InputError(
            f"the {kind} {region_text(box)} lies outside the {size_text(picture_wh)} picture"
        )
    return x1, y1, x2, y2


def _outward(low: float, high: float, length: int) -> tuple[int, int]:
    first = max(0, math.floor(round(low * length, 6)))
    return first, min(length, max(first + 1, math.ceil(round(high * length, 6))))
