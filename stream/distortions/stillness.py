"""For how long a feed has sent one and the same picture."""

from collections import deque
from typing import Final

import cv2

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.distortions.sample import Sample

LARGEST_SMALL_CHANGE: Final = 12
"""In the small copy, where noise averages out: anything larger is motion."""
MEAN_CHANGE: Final = 0.6
"""In the larger copy: anything more is a working sensor's noise."""
BRIGHT_LUMA: Final = 200
REMEMBERED_CHECKS: Final = 8
REPEAT_WITHIN_S: Final = 2.6


class Stillness:
    """An encoder redraws a frozen picture at each keyframe and then refines it.

    So the picture need not equal the last one, but it keeps coming back to an earlier one.
    """

    def __init__(self) -> None:
        self.since_s = self._repeated_s = 0.0
        self._first: Pixels | None = None
        self._recent: deque[Pixels] = deque(maxlen=REMEMBERED_CHECKS)

    @property
    def lasted_s(self) -> float:
        return max(self._repeated_s - self.since_s, 0.0)

    def push(self, time_s: float, sample: Sample) -> None:
        luma, small = sample.luma, sample.small_luma
        # In the dark, motion shrinks with everything else.
        motion = LARGEST_SMALL_CHANGE * min(float(small.max()) / BRIGHT_LUMA, 1)
        if self._first is None or cv2.norm(small, self._first, cv2.NORM_INF) > motion:
            self._first, self.since_s, self._repeated_s = small, time_s, time_s
            self._recent.clear()
        elif any(self._alike(luma, earlier, sample) for earlier in reversed(self._recent)):
            self._repeated_s = time_s
        elif time_s - self._repeated_s > REPEAT_WITHIN_S:
            self.since_s = self._repeated_s = time_s
        self._recent.append(luma)

    @staticmethod
    def _alike(luma: Pixels, earlier: Pixels, sample: Sample) -> bool:
        shown_share = cv2.countNonZero(sample.shown) / sample.shown.size
        return cv2.norm(luma, earlier, cv2.NORM_L1) <= MEAN_CHANGE * luma.size * shown_share
