"""A figure over one person's attempts, as percentages across and down a small chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import Figure
from toolsight.stream.report.comparison.tasks import Task


class Band(NamedTuple):
    top: float
    height: float


class Point(NamedTuple):
    x: float
    y: float
    attempt: Attempt


@dataclass(frozen=True)
class Trend:
    points: list[Point]
    noise: Band | None
    """Around the first sound attempt: a point within it shows no change."""
    reference: float | None
    reference_range: Band | None
    scale: tuple[float, float]
    """The values at the bottom and at the top."""
    within_noise: bool
    """The first and the latest sound attempt cannot be told apart."""

    @property
    def sound(self) -> list[Point]:
        return [point for point in self.points if not point.attempt.flags]


def trend(attempts: Sequence[Attempt], figure: Figure, task: Task) -> Trend:
    """The chart runs from 0 up, or from the lowest value if that is negative."""
    known = [(a, value) for a in attempts if (value := a.values[figure.key]) is not None]
    sound = [value for attempt, value in known if not attempt.flags]
    usual = task.reference[figure.key] if task.reference else None
    usual_range = task.reference_range.get(figure.key)
    noise = None
    if sound and figure.noise:
        spread = figure.noise.around(sound[0], task.noise_scale)
        noise = sound[0] - spread, sound[0] + spread
    shown = [0, *(value for _, value in known), *(usual_range or ())]
    lowest, highest = min(shown), max([*shown, *(noise or ())])
    if highest > 1:
        highest = math.ceil(highest)

    def down(value: float) -> float:
        return round(100 - 100 * max(value - lowest, 0) / (highest - lowest or 1), 1)

    def band(bounds: tuple[float, float] | None) -> Band | None:
        return bounds and Band(down(bounds[1]), round(down(bounds[0]) - down(bounds[1]), 1))

    across = [round(100 * (place + 0.5) / len(known), 1) for place in range(len(known))]
    return Trend(
        [Point(x, down(value), attempt) for x, (attempt, value) in zip(across, known, strict=True)],
        band(noise),
        None if usual is None else down(usual),
        band(usual_range),
        (lowest, highest),
        len(sound) > 1 and not figure.differs(sound[0], sound[-1], task.noise_scale),
    )
