"""The figures that cases are compared by: by dominant and other hand, so left-handers fit in."""

from collections.abc import Callable
from functools import partial
from typing import Final, NamedTuple

from toolsight.stream.figures.model import Figures
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.wording import count, duration, number, percent

Values = dict[str, float | None]
ROLES: Final = ("dominant", "other")
ACROSS_NETWORKS: Final = 2.5
"""The noise is this many times larger between the fast and the general network."""


class Noise(NamedTuple):
    """How far a figure moves when the same work is encoded otherwise, or at another frame rate.

    The bands are set from `benchmarks/repeatability.py`.
    """

    share: float
    least: float

    def around(self, value: float, scale: float = 1.0) -> float:
        return scale * max(abs(value) * self.share, self.least)


class Figure(NamedTuple):
    key: str
    heading: str
    hand: str
    text: Callable[[float | None], str]
    noise: Noise | None = None
    compared: bool = True
    """Whether less of it means more economical work."""

    @property
    def title(self) -> str:
        return f"{self.heading}, {self.hand} hand" if self.hand else self.heading

    def differs(self, one: float, other: float, noise_scale: float = 1.0) -> bool:
        """By more than its noise."""
        band = self.noise.around(max(abs(one), abs(other)), noise_scale) if self.noise else 0
        return abs(one - other) > band


hundredths = partial(number, decimals=2)
FIGURES: Final = (
    Figure("active_duration", "Active duration", "", duration, Noise(0.02, 1)),
    Figure("time_per_suture", "Time per suture", "", duration, Noise(0.02, 1)),
    Figure("sutures", "Sutures", "", count, compared=False),
    Figure("tool_changes", "Tool changes", "", count, Noise(0.1, 2)),
    Figure("idle_time", "Idle time", "", duration, Noise(0.1, 1)),
    Figure("coordination", "Coordination", "", hundredths, Noise(0, 0.08), compared=False),
    *(
        Figure(f"{role}_{key}", heading, role, text, noise, compared)
        for role in ROLES
        for key, heading, text, noise, compared in (
            ("path_length", "Path", number, Noise(0.12, 1), True),
            ("movements", "Movements", count, Noise(0.15, 2), True),
            ("working_area", "Working area", hundredths, Noise(0.15, 0.03), True),
            ("jerk", "Jerk", number, Noise(0.12, 1), False),
            ("mean_speed", "Speed", hundredths, Noise(0.1, 0.02), False),
            ("active_seen_share", "Seen", percent, None, False),
        )
    ),
)
COMPARED: Final = tuple(figure for figure in FIGURES if figure.compared)


def sides_by_role(dominant: Side | None) -> dict[str, Side]:
    if dominant is None:
        return {}
    return dict(zip(ROLES, SIDES if dominant == "left" else SIDES[::-1], strict=True))


def values_of(figures: Figures, dominant: Side | None) -> Values:
    procedure = figures.procedure
    values: Values = dict.fromkeys(figure.key for figure in FIGURES)
    values.update(
        active_duration=procedure.active_duration,
        time_per_suture=procedure.time_per_suture,
        sutures=len(procedure.sutures),
        tool_changes=figures.tool_changes,
        idle_time=procedure.idle_time,
        coordination=procedure.coordination,
    )
    for role, side in sides_by_role(dominant).items():
        for key, value in vars(figures.hands[side]).items():
            if f"{role}_{key}" in values:
                values[f"{role}_{key}"] = value
    return values
