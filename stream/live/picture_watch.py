"""Notices a feed whose frames still come, but are black or all the same."""

import math
from typing import Final, Literal

import cv2

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.video.frame import Frame

Picture = Literal["up", "frozen", "black"]

CHECK_EVERY_S: Final = 0.5
SAMPLE_WH: Final = (160, 120)
BLACK_AFTER_S: Final = 2.0
BLACK_LUMA: Final = 32
LIT_SHARE: Final = 0.02
"""A black picture may carry a clock or the words "no signal"."""
FROZEN_AFTER_S: Final = 5.0
FROZEN_MEAN_CHANGE: Final = 0.5
FROZEN_LARGEST_CHANGE: Final = 12
"""An encoder's keyframes change a frozen picture a little."""


class PictureWatch:
    def __init__(self) -> None:
        self.picture: Picture = "up"
        self.since_s = 0.0
        self._checked_s, self._dark_s, self._still_s = -math.inf, math.inf, 0.0
        self._still: Pixels | None = None

    def push(self, frame: Frame) -> bool:
        """Whether `picture` has changed."""
        time_s = frame.time_s
        if time_s - self._checked_s < CHECK_EVERY_S:
            return False
        self._checked_s, before = time_s, self.picture
        luma = frame.render(SAMPLE_WH).planes[0]
        is_dark = (luma > BLACK_LUMA).sum() < LIT_SHARE * luma.size
        self._dark_s = min(self._dark_s, time_s) if is_dark else math.inf
        if not self._is_still(luma):
            self._still, self._still_s = luma, time_s
        if time_s - self._dark_s >= BLACK_AFTER_S:
            self.picture, since_s = "black", self._dark_s
        elif time_s - self._still_s >= FROZEN_AFTER_S:
            self.picture, since_s = "frozen", self._still_s
        else:
            self.picture, since_s = "up", time_s
        if self.picture != before:
            self.since_s = since_s
        return self.picture != before

    def _is_still(self, luma: Pixels) -> bool:
        if self._still is None:
            return False
        change = cv2.absdiff(luma, self._still)
        return bool(change.max() <= FROZEN_LARGEST_CHANGE and change.mean() <= FROZEN_MEAN_CHANGE)
