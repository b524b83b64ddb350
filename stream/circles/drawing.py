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


def draw_circle(picture: Array, found: Circle | None, truth: Circle | None = None) -> Pixels:
    """An RGB copy, enlarged if it is small. The found circle is orange, the true one blue."""
    zoom = max(1, MIN_SHOWN_SIDE // max(picture.shape[:2]))
    canvas = np.ascontiguousarray(to_rgb(picture).repeat(zoom, 0).repeat(zoom, 1))
    stroke = max(1, max(canvas.shape) // MIN_SHOWN_SIDE)
    for circle, colour, width in ((truth, TRUTH_COLOUR, 3 * stroke), (found, FOUND_COLOUR, stroke)):
        if circle is not None:
            shown = circle.scaled(zoom)
            x, y, radius = (
                round(v * 2**FRACTION_BITS) for v in (shown.col, shown.row, shown.radius)
            )
            for size in (max(radius, 0), stroke << FRACTION_BITS):
                cv2.circle(canvas, (x, y), size, colour, width, cv2.LINE_AA, FRACTION_BITS)
    return canvas
