"""The small copy of a frame on which whole-picture faults are judged."""

from dataclasses import replace
from typing import Final, NamedTuple

import av
import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.frame import Frame

SAMPLE_WH: Final = (320, 240)
"""Whatever the picture's shape: it is only compared with itself."""
SMALL_WH: Final = (80, 60)
MASK_MARGIN: Final = np.ones((5, 5), np.uint8)
"""Wide enough that no edge is measured against a mask's own."""
BLACK_LUMA: Final = 32
LIT_SHARE: Final = 0.02
"""A black picture may carry a clock or the words "no signal"."""
FROZEN_MEAN_CHANGE: Final = 0.6
FROZEN_LARGEST_CHANGE: Final = 16
"""An encoder's keyframes change a frozen picture a little."""


class Sample(NamedTuple):
    luma: Pixels
    """At SAMPLE_WH, in video range: 16 is black and 235 is white."""
    small_luma: Pixels
    small_rgb: Pixels
    shown: Pixels
    """At SMALL_WH: 255 where the picture shows, 0 in and beside its masks."""


def take_sample(frame: Frame, shown: Pixels) -> Sample:
    luma, blue, red = frame.render(SAMPLE_WH).planes
    # Halving averages four pixels, several times faster than an area resize by four.
    small = cv2.resize(cv2.resize(luma, blue.shape[::-1]), SMALL_WH)
    planes = cv2.merge([small, cv2.resize(red, SMALL_WH), cv2.resize(blue, SMALL_WH)])
    full_range = cv2.addWeighted(planes, 255 / 219, planes, 0, 0, dtype=cv2.CV_16S)
    full_range = cv2.subtract(full_range, (16 * 255 / 219, 21, 21, 0), dtype=cv2.CV_8U)  # type: ignore[call-overload]
    rgb = cv2.cvtColor(full_range, cv2.COLOR_YCrCb2RGB)
    return Sample(luma, np.asarray(small, np.uint8), np.asarray(rgb, np.uint8), shown)


def shown_part(frame: Frame) -> Pixels:
    """Found by rendering a white frame, so that it cannot disagree with what is painted over."""
    white = np.full((frame.image.height, frame.image.width), 255, np.uint8)
    image = av.VideoFrame.from_ndarray(white, "gray")
    luma = replace(frame, image=image).render(SMALL_WH).planes[0]
    return np.asarray(cv2.erode(255 * (luma > 200).astype(np.uint8), MASK_MARGIN), np.uint8)


def is_black(sample: Sample) -> bool:
    lit = cv2.bitwise_and(cv2.compare(sample.small_luma, BLACK_LUMA, cv2.CMP_GT), sample.shown)  # type: ignore[call-overload]
    return cv2.countNonZero(lit) < LIT_SHARE * cv2.countNonZero(sample.shown)


def is_unchanged(sample: Sample, earlier: Sample) -> bool:
    # On the larger copy: averaging would remove a live camera's noise.
    change = cv2.absdiff(sample.luma[::2], earlier.luma[::2])
    return bool(change.max() <= FROZEN_LARGEST_CHANGE and cv2.mean(change)[0] <= FROZEN_MEAN_CHANGE)
