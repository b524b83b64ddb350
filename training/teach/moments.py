"""Which frames of a recording are learned from, and which are kept back to check on."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES
from toolsight.stream.tracking.edits import SetBoxes
from toolsight.stream.tracking.series import UNKNOWN, Series
from toolsight.training.teach.shots import CHECK_EVERY, Mark, Origin, spread

STEP_S: Final = 0.1
CHANGE_S: Final = 0.4
"""Around a change of tool, a timeline and the picture often disagree."""
APART_S: Final = 0.5
"""Between a frame that is checked on and any that is learned from."""


class Moment(NamedTuple):
    time_s: float
    marks: tuple[Mark, ...]
    origin: Origin
    held_out: bool = False


def checked_moments(
    series: Series, boxed: Sequence[SetBoxes], most: int, name: str
) -> list[Moment]:
    """The boxed frames, and up to `most` from stretches that a person corrected or confirmed."""
    moments = []
    for frame in boxed:
        marks = tuple(Mark(box.hand, box.tool, box.box) for box in frame.boxes or ())
        _require_agreement(series, frame.time_s, marks, name)
        moments.append(Moment(frame.time_s, marks, "boxes"))
    rows = np.unique((series.times_s / STEP_S).round(), return_index=True)[1]
    checked = series.checked & (series.tool != UNKNOWN)
    # A hand that is only estimated may be in view, and must not be learned as background.
    clear = (series.seen & (series.tool != UNKNOWN) | np.isnan(series.boxes[..., 0])).all(1)
    usable = clear & (checked & series.seen).any(1)
    seen, steady = series.seen, []
    for _, run in groupby(rows.tolist(), lambda row: (*series.tool[row], *checked[row])):
        stretch = [
            Moment(
                float(series.times_s[row]),
                tuple(
                    Mark(side, series.tools[tool], tuple(box.tolist()), bool(sure))
                    for side, tool, box, sure, visible in zip(
                        SIDES,
                        series.tool[row],
                        series.boxes[row],
                        checked[row],
                        seen[row],
                        strict=True,
                    )
                    if visible
                ),
                "timeline",
            )
            for row in run
            if usable[row]
        ]
        steady.append(stretch)
    return moments + _balanced(steady, most)


def range_moments(
    tools: Sequence[Sequence[str | None]], fps: float, duration_s: float | None, most: int
) -> list[Moment]:
    """From each hand's tool in every frame."""
    frames = max(map(len, tools))
    if duration_s:
        frames = min(frames, int(duration_s * fps))

    def marks(frame: int) -> tuple[Mark, ...]:
        named = (own[frame] if frame < len(own) else None for own in tools)
        return tuple(Mark(s, tool, None) for s, tool in zip(SIDES, named, strict=True) if tool)

    runs = groupby(range(0, frames, max(1, round(STEP_S * fps))), marks)
    steady = [[Moment(n / fps, own, "timeline") for n in run] for own, run in runs if own]
    return _balanced(steady, most)


def plain_moments(span: tuple[float, float], taken: Sequence[Moment], most: int) -> list[Moment]:
    """For the general network to label. They keep away from what a person has labelled."""
    times_s = np.arange(span[0], span[1], APART_S)
    for moment in taken:
        times_s = times_s[np.abs(times_s - moment.time_s) > APART_S]
    return [Moment(time_s, (), "video") for time_s in spread(times_s.tolist(), most)]


def _balanced(stretches: Sequence[Sequence[Moment]], most: int) -> list[Moment]:
    """The end of each stretch is kept back. Rare pairs of tools get more than their share."""
    groups = defaultdict(list)
    for stretch in filter(None, stretches):
        start_s, end_s = stretch[0].time_s + CHANGE_S, stretch[-1].time_s - CHANGE_S
        check_s = end_s - (end_s - start_s) / CHECK_EVERY
        if check_s - APART_S <= start_s + APART_S:
            check_s = end_s + APART_S  # Too short to be shared.
        for moment in stretch:
            held_out = check_s <= moment.time_s <= end_s
            if held_out or start_s <= moment.time_s <= min(check_s - APART_S, end_s):
                tools = tuple(mark[:2] for mark in moment.marks)
                groups[held_out, tools].append(moment._replace(held_out=held_out))
    chosen = []
    for held_out, count in (False, most - most // CHECK_EVERY), (True, most // CHECK_EVERY):
        own = [group for (kept_back, _), group in groups.items() if kept_back == held_out]
        total = sum(len(group) ** 0.5 for group in own)
        for group in own:
            chosen += spread(group, max(1, round(count * len(group) ** 0.5 / total)))
    return sorted(chosen, key=lambda moment: moment.time_s)


def _require_agreement(series: Series, time_s: float, marks: Sequence[Mark], name: str) -> None:
    near = series.between(time_s - CHANGE_S, time_s + CHANGE_S)
    for mark in marks:
        hand = SIDES.index(mark.side)
        said = {near.tools[tool] if tool != UNKNOWN else mark.tool for tool in near.tool[:, hand]}
        if len(near) and near.checked[:, hand].all() and mark.tool not in said:
            raise InputError(
                f"{name} at {time_s:.1f} s: the box gives the {mark.side} hand {mark.tool}, but "
                f"the checked timeline gives it {min(said)}. Correct one of them"
            )
