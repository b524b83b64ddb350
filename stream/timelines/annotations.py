"""Timed labels, as annotation programs store them, and the hand and tool that each one means."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.timelines.frame_ranges import TOOL_OF_CODE

SIDE_OF_WORD: Final[dict[str, Side]] = {
    word: side for side in SIDES for word in (side, side[0], f"{side[0]}h", f"{side}hand")
}
MAX_OVERLAP_S: Final = 0.25
"""People who press one key after another leave overlaps of a few frames."""


class Annotation(NamedTuple):
    track: str
    """ELAN's tier, or BORIS's subject."""
    label: str
    start_s: float
    end_s: float


class ToolStretch(NamedTuple):
    side: Side
    tool: str
    start_s: float
    end_s: float


def track_name(side: Side) -> str:
    return f"{side} hand"


def tool_stretches(
    annotations: Iterable[Annotation], path: Path
) -> tuple[list[ToolStretch], list[str]]:
    """In order of time, with a note on what was left out. The track or the label names the hand."""
    stretches = []
    left_out: dict[str, None] = {}
    for track, label, start_s, end_s in annotations:
        words = canonical_name(label).split("_")
        sides = _sides(canonical_name(track).split("_")) or _sides(words)
        if len(sides) != 1:
            left_out[track or label] = None
        elif any(words) and words != ["unknown"] and end_s > start_s:
            tool = "_".join(w for w in words if w not in SIDE_OF_WORD and w != "hand") or EMPTY
            stretches.append(ToolStretch(sides[0], TOOL_OF_CODE.get(tool, tool), start_s, end_s))
    named = ", ".join(map(repr, list(left_out)[:8]))
    if not stretches:
        raise InputError(
            f"{path} gives no tool for a hand: put 'left' or 'right' in the name of each tier or "
            f"subject{f' (it has {named})' if named else ''}"
        )
    stretches.sort(key=lambda stretch: stretch.start_s)
    _refuse_overlaps(stretches, path)
    return stretches, [f"{path}: left out, as they name no hand: {named}"] if left_out else []


def _sides(words: Iterable[str]) -> list[Side]:
    return list({SIDE_OF_WORD[word] for word in words if word in SIDE_OF_WORD})


def _refuse_overlaps(stretches: Iterable[ToolStretch], path: Path) -> None:
    latest: dict[Side, ToolStretch] = {}
    for stretch in stretches:
        before = latest.setdefault(stretch.side, stretch)
        if before.tool != stretch.tool and before.end_s - stretch.start_s > MAX_OVERLAP_S:
            raise InputError(
                f"{path}: at {stretch.start_s:.1f} s the {stretch.side} hand holds both "
                f"{before.tool} and {stretch.tool}: keep one tool a hand"
            )
        latest[stretch.side] = max(before, stretch, key=lambda one: one.end_s)
