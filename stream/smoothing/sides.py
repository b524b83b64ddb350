"""A hand that is being followed stays left or right, although the detector wavers."""

from typing import Final

from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.hands.states import Candidate
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.smoothing.motion import Motion, to_box

SAME_HAND_IOU: Final = 0.5
MOST_TRUST: Final = 1.2
"""In score x seconds: sides that have long been clear outlast 1.5 s of the opposite at 0.8."""

Pair = tuple[tuple[Candidate, ...], tuple[Candidate, ...]]


class Sides:
    def __init__(self) -> None:
        self._trust = 0.0

    def hold(
        self, candidates: Pair, at_left: Motion | None, at_right: Motion | None, elapsed_s: float
    ) -> Pair:
        """The candidates, exchanged if each hand that is seen lies on the other side's track."""
        if not (at_left or at_right):
            self._trust = 0.0
            return candidates
        left, right = (motion and to_box(motion) for motion in (at_left, at_right))
        scores, crossed = [], True
        for found, own, other in (candidates[0], left, right), (candidates[1], right, left):
            if found and (score := max(found[0].scores)) >= MIN_CONFIDENCE:
                scores.append(score)
                crossed = crossed and _lies_on(found[0].box, other, rather_than=own)
        gain = max(scores, default=0.0) * elapsed_s
        self._trust = min(max(self._trust + (-gain if crossed else gain), 0.0), MOST_TRUST)
        return (candidates[1], candidates[0]) if scores and crossed and self._trust else candidates


def _lies_on(box: Box, track: Box | None, rather_than: Box | None) -> bool:
    if track is None or (overlap := iou(box, track)) < SAME_HAND_IOU:
        return False
    return rather_than is None or iou(box, rather_than) < overlap / 2
