"""Mean IoU, and accuracy at IoU thresholds."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final, TypeVar

from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import SettingsError

THRESHOLDS: Final = (0.5, 0.6, 0.7, 0.9)

Picture = TypeVar("Picture")


@dataclass(frozen=True)
class CircleScores:
    images: int
    mean_iou: float
    accuracy: dict[float, float]
    """The share of pictures whose IoU is above each threshold."""
    missed: int
    """Pictures answered with "no circle". Each scores 0."""


def score_circles(pairs: Iterable[tuple[Circle | None, Circle]]) -> CircleScores:
    """From each picture's found and true circle."""
    overlaps, missed = [], 0
    for found, truth in pairs:
        overlaps.append(circle_iou(found, truth))
        missed += found is None
    if not (count := len(overlaps)):
        raise SettingsError("there are no pictures to evaluate")
    accuracy = {least: sum(iou > least for iou in overlaps) / count for least in THRESHOLDS}
    return CircleScores(count, math.fsum(overlaps) / count, accuracy, missed)


def evaluate_circles(
    detect: Callable[[Picture], Circle | None],
    samples: Iterable[tuple[Picture, Circle]],
    progress: Progress = no_progress,
) -> CircleScores:
    """Mean IoU, and the share of pictures above each of four IoU thresholds.

    Args:
        detect: Any detector's function, such as `CircleDetector().detect`.
        samples: Pictures with their true circles. They are taken one at a time.
        progress: Called with the pictures done.
    """

    def pairs() -> Iterable[tuple[Circle | None, Circle]]:
        for done, (picture, truth) in enumerate(samples, 1):
            yield detect(picture), truth
            progress(done, None)

    return score_circles(pairs())
