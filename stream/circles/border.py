"""A disc on a plain backdrop, such as a scope's view, ends where the backdrop begins.

The network and the fit go by contrast. Where the view is dim beside its border, they prefer a
brighter edge further in.
"""

import math
from dataclasses import replace
from typing import Final

import cv2
import numpy as np

from toolsight.stream.circles.fit import Shape
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.common.arrays import Array

PLAIN_WITHIN: Final = 0.02
"""Of the picture's range: what compression leaves of a flat colour."""
PLAIN_SHARE: Final = 0.7
MIN_RADIUS_SHARE: Final = 0.25
TOLERANCES: Final = (0.05, 0.02, 0.01, 0.005)
"""Of the radius."""
ON_CIRCLE_SHARE: Final = 0.5
SAME_DISC_IOU: Final = 0.6


def snapped_to_backdrop(grey: Array, shape: Shape) -> Circle:
    """The shape's own circle, unless the backdrop's edge is round and clearly lies elsewhere."""
    circle = shape.circle
    if not shape.filled or circle.radius < MIN_RADIUS_SHARE * min(grey.shape):
        return circle
    points = _backdrop_edge(grey, circle)
    if len(points) < circle.radius:
        return circle
    kept = np.ones(len(points), bool)
    for tolerance in TOLERANCES:
        terms = np.column_stack([2 * points[kept], np.ones(kept.sum())])
        (col, row, offset), *_ = np.linalg.lstsq(terms, np.square(points[kept]).sum(1))
        radius = math.sqrt(max(offset + row * row + col * col, 0))
        kept = abs(np.hypot(*(points - (col, row)).T) - radius) < max(tolerance * radius, 1)
        if kept.mean() < ON_CIRCLE_SHARE:
            return circle
    # The edge's pixels are the outermost of the disc.
    border = replace(circle, row=float(row), col=float(col), radius=radius + 0.5)
    # A blurred disc fades into the backdrop beyond its radius, but about the same centre.
    moved = math.hypot(row - circle.row, col - circle.col) > 1 + shape.softness / 2
    return border if moved and circle_iou(border, circle) > SAME_DISC_IOU else circle


def _backdrop_edge(grey: Array, circle: Circle) -> Array:
    """[n, (column, row)] along the hull of what is not backdrop; none without a plain one."""
    rows, cols = np.ogrid[: grey.shape[0] : 4, : grey.shape[1] : 4]
    outside = grey[::4, ::4][np.hypot(rows - circle.row, cols - circle.col) > circle.radius]
    level = np.median(outside) if outside.size else 0
    if not outside.size or np.mean(abs(outside - level) < PLAIN_WITHIN / 2) < PLAIN_SHARE:
        return np.empty((0, 2))
    other = cv2.medianBlur((abs(grey - level) > PLAIN_WITHIN).astype(np.uint8), 3)
    contours, _ = cv2.findContours(other, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return np.empty((0, 2))
    contour = max(contours, key=cv2.contourArea)
    # Where black tissue meets the backdrop, the contour strays inwards.
    hull = cv2.polylines(np.zeros_like(other), [cv2.convexHull(contour)], True, (1,), 3)
    points = np.asarray(contour[:, 0], int)
    points = points[hull[points[:, 1], points[:, 0]] > 0]
    margin = 2 + min(grey.shape) // 100
    inside = (points >= margin) & (points < np.subtract(grey.shape[::-1], margin))
    return np.asarray(points[inside.all(1)], float)
