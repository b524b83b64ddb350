"""Marks distortions on a picture."""

from collections.abc import Iterable
from typing import Final

import cv2

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.distortions.kinds import Distortion, Kind, PictureFault, title_of

KIND_COLOURS: Final[dict[Kind, tuple[int, int, int]]] = {
    "blob": (86, 180, 233),
    "blur": (240, 228, 66),
    "channel_change": (0, 200, 145),
    "distortion": (230, 150, 200),
}
FAULT_COLOUR: Final = (255, 140, 0)


def draw_distortions(
    pixels: Pixels, distortions: Iterable[Distortion], faults: Iterable[PictureFault] = ()
) -> Pixels:
    """A copy of the picture, with a named box for each finding.

    Args:
        pixels: An RGB picture of 8 bits.
        distortions: What `DistortionDetector.detect` found in it.
        faults: What `picture_faults` found in it. They are drawn as a frame around the picture.
    """
    marked = pixels.copy()
    if names := ", ".join(map(title_of, faults)):
        _mark(marked, (0, 0, pixels.shape[1] - 1, pixels.shape[0] - 1), names, FAULT_COLOUR)
    for found in distortions:
        text = f"{title_of(found.kind)} {found.confidence:.2f}"
        _mark(marked, found.box, text, KIND_COLOURS[found.kind])
    return marked


def _mark(pixels: Pixels, box: Box, text: str, colour: tuple[int, int, int]) -> None:
    line = max(1, round(max(pixels.shape[:2]) / 300))
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.28 * line
    x1, y1, x2, y2 = map(round, box)
    (width, height), below = cv2.getTextSize(text, *font, 1 + line // 3)
    left, base = max(0, min(x1, pixels.shape[1] - width)), max(y1 - below, height + line)
    cv2.rectangle(pixels, (x1, y1), (x2, y2), colour, line)
    cv2.rectangle(pixels, (left, base - height - line), (left + width, base + below), colour, -1)
    cv2.putText(pixels, text, (left, base), *font, (0, 0, 0), 1 + line // 3, cv2.LINE_AA)
