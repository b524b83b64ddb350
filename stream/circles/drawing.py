"""A circle drawn over its picture."""

from typing import Final

import cv2
import numpy as np

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.video.pictures import to_rgb

FOUND_COLOUR: Final = (255, 140, 0)
TRUTH_COLOUR: Final = (0, 200, 255)
MIN_SHOWN_SIDE: Final = 400
FRACTION_BITS: Final = 4
DASH_PX: Final = 12
CROSSES: Final = (
    np.array([[[-3, 0], [3, 0]], [[0, -3], [0, 3]]]),
    np.array([[[-2, -2], [2, 2]], [[-2, 2], [2, -2]]]),
)
"""The centres are marked with + and x."""


def draw_circle(picture: Array, found: Circle | None, truth: Circle | None = None) -> Pixels:
    """An RGB copy, enlarged if it is small.

    Args:
        picture: A grey or RGB array of any bit depth.
        found: Drawn as an orange line.
        truth: Drawn over it in blue dashes, so that both show where they coincide.
    """
    zoom = max(1, MIN_SHOWN_SIDE // max(picture.shape[:2]))
    canvas = np.ascontiguousarray(to_rgb(picture).repeat(zoom, 0).repeat(zoom, 1))
    stroke = 2 * max(1, max(canvas.shape) // (2 * MIN_SHOWN_SIDE))
    for circle, colour, dashed in ((found, FOUND_COLOUR, False), (truth, TRUTH_COLOUR, True)):
        if circle is None:
            continue
        shown = circle.scaled(zoom)
        arcs = int(np.clip(np.pi * shown.radius / (DASH_PX * stroke / 2), 4, 2000))
        angles = np.linspace(np.arange(2 * arcs), np.arange(2 * arcs) + 1, 5, axis=1) * np.pi / arcs
        around = np.stack([np.cos(angles), np.sin(angles)], 2)[:: 1 + dashed]
        centre = np.array([shown.col, shown.row])
        for lines in (centre + around * max(shown.radius, 0), centre + CROSSES[dashed] * stroke):
            points = (lines * 2**FRACTION_BITS).round().astype(np.int32, order="C")
            cv2.polylines(canvas, list(points), False, colour, stroke, cv2.LINE_AA, FRACTION_BITS)
    return canvas
