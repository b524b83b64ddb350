"""Marks distortions on a picture."""

from collections.abc import Iterable
from typing import Final

import cv2

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.kinds import Distortion, Kind, title_of

KIND_COLOURS: Final[dict[Kind, tuple[int, int, int]]] = {
    "blob": (86, 180, 233),
    "blur": (240, 228, 66),
    "channel_change": (0, 200, 145),
    "distortion": (230, 150, 200),
}


def draw_distortions(pixels: Pixels, distortions: Iterable[Distortion]) -> Pixels:
    """A copy of the RGB picture, with a named box for each."""
    marked = pixels.copy()
    line = max(1, round(max(pixels.shape[:2]) / 300))
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.28 * line
    for distortion in distortions:
        x1, y1, x2, y2 = map(round, distortion.box)
        colour = KIND_COLOURS[distortion.kind]
        text = f"{title_of(distortion.kind)} {distortion.confidence:.2f}"
        (width, height), below = cv2.getTextSize(text, *font, 1 + line // 3)
        left, base = max(0, min(x1, pixels.shape[1] - width)), max(y1 - below, height + line)
        cv2.rectangle(marked, (x1, y1), (x2, y2), colour, line)
        cv2.rectangle(
            marked, (left, base - height - line), (left + width, base + below), colour, -1
        )
        cv2.putText(marked, text, (left, base), *font, (0, 0, 0), 1 + line // 3, cv2.LINE_AA)
    return marked
