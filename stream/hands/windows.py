"""The part of a picture that a network is shown, and at what scale."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Final

from toolsight.stream.common.boxes import Box, area
from toolsight.stream.settings.view import Region
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

MARGIN: Final = 0.5
"""Room that a window leaves around the hands, in hand sizes."""
WORTHWHILE_ZOOM: Final = 1.2


def within(frame: Frame, window: Region) -> Frame:
    """The frame as a network sees it: cut to the window, masked, and never blurred."""
    frame = frame.unblurred()
    if window == frame.geometry.region:
        return frame
    return replace(frame, geometry=_cropped(frame.geometry, window))


def in_mirror(frame: Frame) -> Frame:
    view = replace(frame.geometry.view, mirror=not frame.geometry.view.mirror)
    return replace(frame, geometry=replace(frame.geometry, view=view))


@lru_cache(maxsize=256)
def _cropped(geometry: Geometry, window: Region) -> Geometry:
    return replace(geometry, view=replace(geometry.view, crop=window))


def size_of(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def hand_size(hands: Sequence[Box]) -> float:
    return fmean(math.sqrt(area(hand)) for hand in hands)


def closer(view: Region, hands: Sequence[Box], hand_share: float, aspect: float) -> Region:
    """A window of this aspect around the hands, `hand_share` of whose width a hand takes up.

    The view itself, unless the window is clearly smaller.
    """
    size = hand_size(hands)
    x1, y1, x2, y2 = around(hands, MARGIN * size)
    width = max(size / hand_share, x2 - x1, (y2 - y1) * aspect)
    left, right = _centred((x1 + x2) / 2, width, view[0], view[2])
    top, bottom = _centred((y1 + y2) / 2, width / aspect, view[1], view[3])
    window = left, top, right, bottom
    return window if area(view) >= WORTHWHILE_ZOOM**2 * area(window) else view


def widened(window: Region, view: Region, hands: Sequence[Box]) -> Region:
    """The window, grown within the view if a hand is about to leave it."""
    if window == view or not hands:
        return window
    size = hand_size(hands)
    if _joined(window, around(hands, 0.1 * size), view) == window:
        return window
    return _joined(window, around(hands, MARGIN * size), view)


def around(boxes: Sequence[Box], margin: float) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1) - margin, min(y1) - margin, max(x2) + margin, max(y2) + margin


def _joined(window: Region, box: Box, view: Region) -> Region:
    x1, y1, x2, y2 = map(round, around([window, box], 0))
    return max(x1, view[0]), max(y1, view[1]), min(x2, view[2]), min(y2, view[3])


def _centred(centre: float, length: float, low: int, high: int) -> tuple[int, int]:
    length = min(math.ceil(length), high - low)
    start = min(max(round(centre - length / 2), low), high - length)
    return start, start + length
