"""When a feed is due for another survey. One costs as much as fifty fast looks."""

import math
from typing import Final, Literal

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.hands.states import NetworkName
from toolsight.stream.video.frame import Frame

NO_HAND_S: Final = 4.0
"""Hands that leave the picture during work are mostly back sooner."""
ONE_HAND_S: Final = 15.0
FIRST_WAIT_S: Final = 0.5
LONGEST_WAIT_S: Final = 4.0
"""Between surveys of a picture that keeps changing, but shows the fast network no hand."""
RECHECK_S: Final = 1.0
GENERAL_EVERY_S: Final = 10.0
"""The general network's window and scale are chosen anew this often."""
FIRST_AUDIT_S: Final = 120.0
AUDIT_EVERY_S: Final = 600.0
"""The fast network may be sure and yet wrong, so it is sometimes checked without cause."""
SKETCH_EVERY_S: Final = 2.0
SKETCH_WH: Final = (32, 24)
CHANGED_LEVELS: Final = 16
SOMETHING_MOVED: Final = 0.01
"""The share of the picture that has changed."""
SAME_SCENE: Final = 0.2
"""Hands before the lens leave two sketches better correlated than this."""


class SurveyTimes:
    def __init__(self, audits: bool) -> None:
        self.waiting = False
        """A survey is under way."""
        self._audits, self._soon = audits, False
        self._wait_s = FIRST_WAIT_S
        self._surveyed_s = self._sketched_s = self._one_hand_s = self._two_hands_s = -math.inf
        self._audit_s = math.inf
        self._sketch: Array = np.zeros((*SKETCH_WH[::-1], 3), np.int16)
        """The picture when it was last surveyed, or last showed a hand."""

    def surveyed(self, frame: Frame, soon: bool) -> None:
        """`soon` asks for another, to settle a doubt."""
        self.waiting, self._soon, self._sketch = False, soon, _sketch(frame)
        self._surveyed_s = self._sketched_s = self._two_hands_s = frame.time_s
        if self._audits and self._audit_s == math.inf:
            self._audit_s = frame.time_s + FIRST_AUDIT_S

    def due(
        self, frame: Frame, hands: int, network: NetworkName, fits: bool
    ) -> Literal["survey", "audit"] | None:
        """Call it after every look, with the number of hands that were clearly seen."""
        now_s = frame.time_s
        since_s = now_s - self._surveyed_s
        if self.waiting:
            return None
        if hands:
            self._one_hand_s, self._wait_s = now_s, FIRST_WAIT_S
        if hands == 2:
            self._two_hands_s = now_s
        if network == "general":
            return "audit" if since_s >= (GENERAL_EVERY_S if hands else 2 * RECHECK_S) else None
        if self._soon:
            return "audit" if since_s >= RECHECK_S else None
        if not hands:
            return "survey" if since_s >= self._wait_s and self._has_cause(frame, fits) else None
        if now_s - self._sketched_s >= SKETCH_EVERY_S:
            self._sketch, self._sketched_s = _sketch(frame), now_s
        if now_s >= self._audit_s:
            self._audit_s = now_s + AUDIT_EVERY_S
            return "audit"
        patience_s = ONE_HAND_S if fits else RECHECK_S
        return "survey" if now_s - self._two_hands_s >= patience_s else None

    def _has_cause(self, frame: Frame, fits: bool) -> bool:
        """A bench that stands idle is never surveyed twice."""
        sketch = _sketch(frame)
        if (np.abs(sketch - self._sketch) > CHANGED_LEVELS).mean() < SOMETHING_MOVED:
            return False
        patient = fits and frame.time_s - self._one_hand_s < NO_HAND_S
        if patient and _correlation(sketch, self._sketch) > SAME_SCENE:
            return False
        self._wait_s = min(2 * self._wait_s, LONGEST_WAIT_S)
        return True


def _sketch(frame: Frame) -> Array:
    rgb = frame.unblurred().render((4 * SKETCH_WH[0], 4 * SKETCH_WH[1])).to_rgb()
    return cv2.resize(rgb, SKETCH_WH, interpolation=cv2.INTER_AREA).astype(np.int16)


def _correlation(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / (np.linalg.norm(first) * np.linalg.norm(second) + 1))
