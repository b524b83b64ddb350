"""The small copy of a frame on which whole-picture faults are judged."""

from dataclasses import replace
from typing import Final, NamedTuple

import av
import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.canvas import Canvas
from toolsight.stream.video.frame import Frame

SAMPLE_WH: Final = (320, 240)
"""Whatever the picture's shape: it is only compared with itself."""
SMALL_WH: Final = (80, 60)
MASK_MARGIN: Final = np.ones((5, 5), np.uint8)
"""Wide enough that no edge is measured against a mask's own."""
BLACK_LUMA: Final = 32
LIT_SHARE: Final = 0.02
"""A black picture may carry a clock or the words "no signal"."""


class Sample(NamedTuple):
    luma: Pixels
    """At SAMPLE_WH, in video range: 16 is black and 235 is white."""
    small_luma: Pixels
    small_rgb: Pixels
    shown: Pixels
    """At SMALL_WH: 255 where the picture shows, 0 in and beside its masks."""


def take_sample(frame: Frame, shown: Pixels) -> Sample:
    canvas, small = frame.unblurred().render(SAMPLE_WH), Canvas(SMALL_WH)
    for plane, out in zip(canvas.planes, small.planes, strict=True):
        # Halving averages four pixels, several times faster than an area resize by four.
        half = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
        cv2.resize(half, out.shape[::-1], dst=out)
    return Sample(canvas.planes[0], small.planes[0], small.to_rgb(), shown)


def shown_part(frame: Frame) -> Pixels:
    """Found by rendering a white frame, so that it cannot disagree with what is painted over."""
    white = np.full((frame.image.height, frame.image.width), 255, np.uint8)
    image = av.VideoFrame.from_ndarray(white, "gray")
    luma = replace(frame, image=image).unblurred().render(SMALL_WH).planes[0]
    return np.asarray(cv2.erode(255 * (luma > 200).astype(np.uint8), MASK_MARGIN), np.uint8)


def is_black(sample: Sample) -> bool:
    lit = cv2.bitwise_and(cv2.compare(sample.small_luma, BLACK_LUMA, cv2.CMP_GT), sample.shown)  # type: ignore[call-overload]
    return cv2.countNonZero(lit) < LIT_SHARE * cv2.countNonZero(sample.shown)
