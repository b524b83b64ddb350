"""Drawn steel instruments. Those in the stills are a few blurred pixels, and all of one make."""

from typing import Final

import cv2
import numpy as np
from numpy.random import Generator

from toolsight.stream.common.arrays import Array, Pixels

DRAWN_TOOLS: Final = ("needle_driver", "forceps", "scissors")
GOLD: Final = np.array([1.15, 0.95, 0.45])
SUBPIXEL_BITS: Final = 4


def draw_instrument(
    picture: Pixels, tool: str, grip: Array, tip: Array, hand_size: float, random: Generator
) -> None:
    """`grip` is the middle of the hand, and `hand_size` the root of its area."""
    reach = tip - grip
    along = reach / (np.linalg.norm(reach) + 1e-6) * hand_size
    across = np.array([-along[1], along[0]])
    steel = random.uniform(60, 200) * random.uniform(0.93, 1.07, 3)
    width = hand_size * random.uniform(0.035, 0.06)
    if tool == "forceps":
        tail, gap = grip - along * random.uniform(0.3, 1.0), random.uniform(0, 0.09) * across
        waist, broad = tail + 0.62 * (tip - tail), width * random.uniform(1.3, 2.4)
        for sign in -1, 1:
            _rod(picture, tail, waist + sign * gap, broad * 0.7, broad, steel)
            _rod(picture, waist + sign * gap, tip + sign * gap * 0.6, broad, width * 0.4, steel)
        return
    cuts = tool == "scissors"
    hinge = grip + reach * (random.uniform(0.5, 0.68) if cuts else random.uniform(0.78, 0.88))
    spread = random.uniform(0.08, 0.3)
    opening = across * random.uniform(0, 0.16 if cuts else 0.02)
    handle = (steel * GOLD if random.random() < 0.25 else steel).tolist()
    for sign in -1, 1:
        ring = grip + along * random.uniform(0, 0.25) + sign * spread * across
        _rod(picture, ring, hinge, width * 0.8, width * 1.2, steel)
        _rod(picture, hinge, tip - sign * opening, width * 2, width * (0.3 if cuts else 0.9), steel)
        centre, radius = _fixed(ring - 0.13 * along), int(0.14 * hand_size * 2**SUBPIXEL_BITS)
        line = max(1, round(width * 0.7))
        cv2.circle(picture, centre.tolist(), radius, handle, line, cv2.LINE_AA, SUBPIXEL_BITS)


def _rod(
    picture: Pixels, start: Array, end: Array, start_width: float, end_width: float, colour: Array
) -> None:
    """A dark edge, the body and a glint."""
    x, y = (end - start) / (np.linalg.norm(end - start) + 1e-6)
    first, last = np.array([-y, x]) * start_width / 2, np.array([-y, x]) * end_width / 2
    for low, high, gain in (-1, 1, 0.4), (-0.9, 0.4, 1.0), (-0.6, -0.3, 1.5):
        corners = [start + low * first, start + high * first, end + high * last, end + low * last]
        shade = (colour * gain).clip(0, 255).tolist()
        cv2.fillConvexPoly(picture, _fixed(np.array(corners)), shade, cv2.LINE_AA, SUBPIXEL_BITS)


def _fixed(points: Array) -> Array:
    return np.asarray(points * 2**SUBPIXEL_BITS, np.int32)
