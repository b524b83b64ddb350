"""The privacy mode that blurs everything but the hands and the field between them."""

from collections.abc import Sequence
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.video.canvas import Canvas

CELLS: Final = 16
"""Along the picture's longer side. Only their means remain, so the blur cannot be undone."""
SAMPLES: Final = 8
"""Along a cell's side."""
MARGIN: Final = 0.08
"""Of a box's size on each side, for the tip of the tool."""


def blur_around(canvas: Canvas, boxes: Sequence[Box]) -> None:
    """Spares the convex hull of the boxes, in the canvas's pixels. With none, spares nothing."""
    cells_wh = [max(1, round(CELLS * side / max(canvas.size_wh))) for side in canvas.size_wh]
    hull = _hull(boxes) if boxes else None
    for step, plane in zip((1, 2, 2), canvas.planes, strict=True):
        sharp = plane.copy()
        _blur(plane, *cells_wh)
        if hull is not None:
            spared = np.zeros_like(plane)
            cv2.fillConvexPoly(spared, hull // step, 1)
            cv2.copyTo(sharp, spared, plane)


def _hull(boxes: Sequence[Box]) -> "np.typing.NDArray[np.int32]":
    corners = []
    for x1, y1, x2, y2 in boxes:
        across, down = MARGIN * (x2 - x1), MARGIN * (y2 - y1)
        corners += [(x, y) for x in (x1 - across, x2 + across) for y in (y1 - down, y2 + down)]
    return np.asarray(cv2.convexHull(np.array(corners, np.int32)), np.int32)


def _blur(plane: Pixels, columns: int, rows: int) -> None:
    samples_wh = SAMPLES * columns, SAMPLES * rows
    means = cv2.resize(cv2.resize(plane, samples_wh), (columns, rows), interpolation=cv2.INTER_AREA)
    smooth = cv2.resize(means, samples_wh, interpolation=cv2.INTER_CUBIC)
    cv2.resize(smooth, plane.shape[::-1], dst=plane)
