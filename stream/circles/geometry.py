"""A circle, and the overlap of two."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Circle:
    """In pixels; the centre of the top left pixel is row 0, column 0.

    The radius of a ring runs to the middle of its stroke.

    Attributes:
        row: Of the centre, which may lie outside the picture.
        col: Of the centre.
        radius: In pixels.
        confidence: The network's mean belief along the outline, from 0 to 1.
    """

    row: float
    col: float
    radius: float
    confidence: float = 1.0

    def scaled(self, factor: float) -> "Circle":
        """The same circle after its picture is enlarged by this factor.

        Args:
            factor: 2 for a picture of twice the width and height.
        """
        row, col = (self.row + 0.5) * factor - 0.5, (self.col + 0.5) * factor - 0.5
        return Circle(row, col, self.radius * factor, self.confidence)


def circle_iou(first: Circle | None, second: Circle | None) -> float:
    """The exact intersection over union of the two full discs; 0 if one is missing.

    Args:
        first: A circle, or None for "no circle".
        second: Another.
    """
    if first is None or second is None:
        return 0.0
    small, large = sorted((first.radius, second.radius))
    apart = math.hypot(first.row - second.row, first.col - second.col)
    if small <= 0 or apart >= small + large:
        return 0.0
    if apart <= large - small:
        return (small / large) ** 2
    lens = _segment_area(small, large, apart) + _segment_area(large, small, apart)
    return min(1.0, lens / (math.pi * (small**2 + large**2) - lens))


def _segment_area(radius: float, other: float, apart: float) -> float:
    """The part of a disc that lies beyond the chord through the two crossing points."""
    cosine = (apart + (radius - other) * (radius + other) / apart) / (2 * radius)
    angle = 2 * math.acos(max(-1.0, min(1.0, cosine)))
    return radius**2 * (angle - math.sin(angle)) / 2
