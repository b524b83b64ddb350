"""One video's figures, by dominant and other hand, so that left-handers compare with the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

from toolsight.stream.hands.states import Side
from toolsight.stream.report.wording import clock, number, percent

Values = dict[str, float | None]


class Figure(NamedTuple):
    key: str
    heading: str
    hand: str
    text: Callable[[float | None], str]
    compared: bool = True
    """Whether less of it means more economical work."""


FIGURES: Final = (
    Figure("active_duration", "Active duration", "", clock),
    Figure("time_per_suture", "Time per suture", "", clock),
    Figure("sutures", "Sutures", "", number, compared=False),
    Figure("tool_changes", "Tool changes", "", number),
    *(
        Figure(f"{hand}_{key}", heading, hand, text, compared)
        for hand in ("dominant", "other")
        for key, heading, text, compared in (
            ("path_length", "Path", number, True),
            ("movements", "Movements", number, True),
            ("mean_speed", "Speed", partial(number, decimals=2), False),
            ("active_seen_share", "Seen", percent, False),
        )
    ),
)


@dataclass
class Attempt:
    folder: Path
    name: str
    values: Values
    """By the key of each of `FIGURES`."""
    flags: list[str]
    """Why it is not ranked, and left out of medians and trends."""
    edited: bool
    dominant_hand: Side | None
    person: str = ""
    group: str = ""
    date: datetime | None = None
    number: int | None = None
    """Its place among this person's attempts at the task, from 1."""
    rank: int | None = None
    """By active duration within its task; 1 is the shortest."""


def values_of(summary: Mapping[str, Any], dominant: Side | None) -> Values:
    procedure, hands = summary["procedure"], summary["hands"]
    found = procedure | {
        "sutures": len(procedure["sutures"]),
        "tool_changes": hands["left"]["tool_changes"] + hands["right"]["tool_changes"],
    }
    if dominant:
        for side, figures in hands.items():
            role = "dominant" if side == dominant else "other"
            found |= {f"{role}_{key}": value for key, value in figures.items()}
    return {figure.key: found.get(figure.key) for figure in FIGURES}


def flags_of(summary: Mapping[str, Any]) -> list[str]:
    if not summary["detector_fits"]:
        flags = ["detector does not fit the camera"]
    else:
        flags = [f"{side} hand poorly seen" for side in summary["poorly_seen"]]
        if not summary["procedure"]["active"]:
            flags.append("no tool seen")
    if summary.get("corrections_pending"):
        flags.append("segments.csv changed: run 'toolsight report'")
    return flags if summary["complete"] else [*flags, "incomplete"]
