"""What in a picture is a camera's view: not the bars around it, nor a second view beside it."""

from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.settings.view import Region
from toolsight.stream.video.frame import Frame

SKETCH_WH: Final = (640, 640)
SMALLEST_VIEW: Final = 32
"""In pixels of the sketch."""
BAR_NOISE: Final = 3
BLACK_LUMA: Final = 24
SEAM_SHARE: Final = 0.6
"""Of its length, along which a seam is a sharper step than anything just beside it."""
CAMERA_ASPECTS: Final = (1.2, 1.85)


def find_views(frame: Frame) -> list[Region]:
    """One region of the picture for each camera, in reading order."""
    size_wh = frame.geometry.size_within(SKETCH_WH, enlarge=False)
    luma = frame.unblurred().render(size_wh).planes[0].astype(np.int16)
    left, top, right, bottom = frame.geometry.region
    scale = np.tile([(right - left) / size_wh[0], (bottom - top) / size_wh[1]], 2)
    views = np.array(_views(luma, (0, 0, *size_wh), splits_left=2)) * scale + [left, top] * 2
    return [(x1, y1, x2, y2) for x1, y1, x2, y2 in views.round().astype(int).tolist()]


def _views(luma: Array, part: Region, splits_left: int) -> list[Region]:
    x1, y1, x2, y2 = part
    if min(x2 - x1, y2 - y1) < SMALLEST_VIEW:
        return [part]
    y1, y2 = (y1 + edge for edge in _between_bars(luma[y1:y2, x1:x2]))
    x1, x2 = (x1 + edge for edge in _between_bars(luma[y1:y2, x1:x2].T))
    content = luma[y1:y2, x1:x2]
    if splits_left and (x := _seam(content, side_by_side=True)):
        halves = (x1, y1, x1 + x, y2), (x1 + x, y1, x2, y2)
    elif splits_left and (y := _seam(content.T, side_by_side=False)):
        halves = (x1, y1, x2, y1 + y), (x1, y1 + y, x2, y2)
    else:
        return [(x1, y1, x2, y2)]
    return [view for half in halves for view in _views(luma, half, splits_left - 1)]


def _between_bars(luma: Array) -> tuple[int, int]:
    """The rows between two flat bars, which may carry some text.

    A bar ends in a straight edge. That tells it from the darkness around a theatre's lamp.
    """
    rows = len(luma)
    colour = np.bincount(luma[[0, -1]].ravel()).argmax()
    flat = (np.abs(luma - colour) <= BAR_NOISE).mean(1)
    runs = np.flatnonzero(np.diff(flat < 0.75, prepend=False, append=False)).reshape(-1, 2)
    start, end = max(runs.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    if end - start < SMALLEST_VIEW:
        return 0, rows

    def is_bar(outwards: Array) -> bool:
        return len(outwards) > 4 and outwards[1:4].max() >= 0.97 and outwards.mean() >= 0.8

    above, below = is_bar(flat[:start][::-1]), is_bar(flat[end:])
    if colour > BLACK_LUMA and not (above and below):  # A plain wall or table is no bar.
        return 0, rows
    return start if above else 0, end if below else rows


def _seam(luma: Array, side_by_side: bool) -> int | None:
    """The column at which a second view begins, if there is one."""
    length, breadth = luma.shape
    columns = np.arange(breadth // 4, 3 * breadth // 4)
    aspects = np.stack([columns, breadth - columns]) / length
    aspects = aspects if side_by_side else 1 / aspects
    possible = ((CAMERA_ASPECTS[0] <= aspects) & (aspects <= CAMERA_ASPECTS[1])).all(0)
    if side_by_side or CAMERA_ASPECTS[0] <= length / breadth:
        possible |= np.abs(columns - breadth / 2) <= 1  # Squeezed, or two rows of views.
    columns = columns[possible]
    if not len(columns):
        return None

    def step(offset: int) -> Array:
        found: Array = np.abs(luma[:, columns + offset + 1] - luma[:, columns + offset - 2])
        return found

    sharp = (step(0) > 3 + 1.5 * np.maximum(step(-3), step(3))).mean(0)
    if sharp.max() < SEAM_SHARE:
        return None
    return round(float(columns[sharp >= 0.9 * sharp.max()].mean()))
