"""Where one attempt differs most from the reference group, and the moment that shows it."""

from collections.abc import Callable, Mapping
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.figures import economy, tool_use
from toolsight.stream.figures.motion import Motion
from toolsight.stream.figures.summary import motions_of
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import COMPARED, Figure, sides_by_role
from toolsight.stream.report.comparison.tasks import Task
from toolsight.stream.tracking.series import Interval, Series

MAX_DIFFERENCES: Final = 3
WINDOW_S: Final = 10.0
MAX_WINDOWS: Final = 200


class Wording(NamedTuple):
    theme: str
    """Of the figures of one theme, only the one that differs most is mentioned."""
    finding: str
    practice: str
    moment: str


WORDING: Final = {
    "active_duration": Wording(
        "time",
        "The task took {}",
        "Look for steps that you repeat, and for waits between them.",
        "the slowest part",
    ),
    "time_per_suture": Wording(
        "time",
        "A suture took {}",
        "Watch your slowest suture, and find the step that holds it up.",
        "the slowest suture",
    ),
    "tool_changes": Wording(
        "tools",
        "You picked up or put down a tool {} times",
        "Try to keep a tool in hand until its step is done.",
        "the most changes",
    ),
    "idle_time": Wording(
        "pauses",
        "Both hands were still for {}",
        "Try to plan the next step while you finish this one.",
        "the longest pauses",
    ),
    "path_length": Wording(
        "travel",
        "Your {hand} hand travelled {} hand widths",
        "Try shorter, more direct movements.",
        "the most travel",
    ),
    "movements": Wording(
        "travel",
        "Your {hand} hand made {} separate movements",
        "Try to finish each step in one movement, with fewer regrips.",
        "the most movements",
    ),
    "working_area": Wording(
        "area",
        "Your {hand} hand ranged over {} square hand widths",
        "Try to keep that hand, and your tools, closer to the work.",
        "the widest reach",
    ),
}


class Difference(NamedTuple):
    finding: str
    reference: str
    practice: str
    moment: str
    time_s: float


def range_text(figure: Figure, bounds: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(map(figure.text, bounds)))


def largest_differences(attempt: Attempt, task: Task, series: Series) -> list[Difference]:
    """The figures that lie furthest above the reference range, by more than their noise."""
    excess = []
    for figure in COMPARED:
        value, usual = attempt.values[figure.key], task.reference_range.get(figure.key)
        if (
            value
            and usual
            and value > usual[1]
            and figure.differs(value, usual[1], task.noise_scale)
        ):
            excess.append(((value - usual[1]) / value, figure))
    by_theme: dict[str, Figure] = {}
    for _, figure in sorted(excess, key=lambda pair: pair[0], reverse=True):
        by_theme.setdefault(WORDING[_own_key(figure)].theme, figure)

    found = []
    for figure in list(by_theme.values())[:MAX_DIFFERENCES]:
        words = WORDING[_own_key(figure)]
        side = sides_by_role(attempt.dominant_hand).get(figure.hand)
        found.append(
            Difference(
                words.finding.format(attempt.text(figure), hand=side),
                range_text(figure, task.reference_range[figure.key]),
                words.practice,
                words.moment,
                _moment(_own_key(figure), side, attempt, series),
            )
        )
    return found


def _own_key(figure: Figure) -> str:
    return figure.key.removeprefix(f"{figure.hand}_")


def _moment(key: str, side: Side | None, attempt: Attempt, series: Series) -> float:
    """The start of the slowest suture, or of the ten seconds in which the figure is highest."""
    procedure = attempt.case.figures.procedure
    if WORDING[key].theme == "time" and procedure.sutures:
        return max(procedure.sutures, key=lambda suture: suture.end - suture.start).start
    active = attempt.case.span
    if procedure.active:
        active = Interval(procedure.active.start, procedure.active.end)
    part = series.between(*attempt.case.span)
    level = _level(key, side, part, motions_of(part, [active], procedure.hand_width_px))
    last_s = max(active.end_s - WINDOW_S, active.start_s)
    starts_s = np.linspace(active.start_s, last_s, min(int(active.length_s) + 1, MAX_WINDOWS))
    return float(max(starts_s, key=lambda at_s: level(Interval(at_s, at_s + WINDOW_S)) or 0))


def _level(
    key: str, side: Side | None, series: Series, motions: Mapping[Side, Motion]
) -> Callable[[Interval], float | None]:
    if side:
        return lambda span: getattr(economy.hand_motion(motions[side].between(*span)), key)
    if key == "tool_changes":
        segments = series.segments()
        times_s = [c.time_s for hand in SIDES for c in tool_use.tool_changes(segments, hand)]
        return lambda span: sum(span.start_s <= time_s < span.end_s for time_s in times_s)
    both = economy.BothHands.of(*motions.values())
    return lambda span: both.between(*span).idle_time
