"""What a person says about a recording.

Edits name times, never rows of a result, so they hold under another smoother or model.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Final, Literal

from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.settings.values import store
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.text.typed import parse_json

MAX_TOOL_NAME: Final = 60
MAX_TEXT: Final = 10_000

Point = tuple[float, float]


@dataclass(frozen=True)
class SetTool:
    """The hand held this tool; None is unknown."""

    hand: Side
    start_s: float
    end_s: float
    tool: str | None
    kind: Literal["tool"] = "tool"

    def __post_init__(self) -> None:
        _check_side(self.hand)
        _check_span(self.start_s, self.end_s)
        store(self, tool=_tool_name(self.tool) if self.tool else None)


@dataclass(frozen=True)
class Confirm:
    """The tools are right as they are shown, for one hand or for both (None)."""

    hand: Side | None
    start_s: float
    end_s: float
    shown: tuple[SetTool, ...] = ()
    """Filled in when the edit is stored, so that another model cannot change what was confirmed."""
    kind: Literal["confirm"] = "confirm"

    def __post_init__(self) -> None:
        _check_side(self.hand or "left")
        _check_span(self.start_s, self.end_s)


@dataclass(frozen=True)
class SwapSides:
    """What is shown as the left hand is the right, and the other way round."""

    start_s: float
    end_s: float
    centres: tuple[Point | None, Point | None] = (None, None)
    """Where the hands then lie on average, filled in when the edit is stored.

    A later analysis that has the sides right already is not swapped.
    """
    kind: Literal["swap"] = "swap"

    def __post_init__(self) -> None:
        _check_span(self.start_s, self.end_s)


@dataclass(frozen=True)
class Revert:
    """Back to the detector's timeline: earlier tools, confirmations and swaps no longer apply."""

    kind: Literal["revert"] = "revert"


@dataclass(frozen=True)
class LabelledBox:
    hand: Side
    tool: str
    box: Box
    """In pixels of the whole picture."""

    def __post_init__(self) -> None:
        _check_side(self.hand)
        _check_box(self.box)
        store(self, tool=_tool_name(self.tool))


@dataclass(frozen=True)
class SetBoxes:
    """All hands in one frame, to teach from. None takes the frame's labels back."""

    frame: int
    time_s: float
    boxes: tuple[LabelledBox, ...] | None
    kind: Literal["boxes"] = "boxes"

    def __post_init__(self) -> None:
        _check_span(self.time_s, None)


@dataclass(frozen=True)
class AddTool:
    name: str
    kind: Literal["add_tool"] = "add_tool"

    def __post_init__(self) -> None:
        store(self, name=_tool_name(self.name))


@dataclass(frozen=True)
class Note:
    """Replaces an earlier note with the same `id`. Blank text deletes it."""

    id: str
    time_s: float
    text: str
    kind: Literal["note"] = "note"

    def __post_init__(self) -> None:
        _check_span(self.time_s, None)
        _check_text(self.id + self.text)


@dataclass(frozen=True)
class AddMask:
    box: Box
    """In pixels of the whole picture."""
    kind: Literal["mask"] = "mask"

    def __post_init__(self) -> None:
        _check_box(self.box)


@dataclass(frozen=True)
class CaseSpans:
    """Between start and end, the cases are exactly these. An end of None is still open."""

    start_s: float
    end_s: float | None
    spans: tuple[tuple[float, float | None], ...]
    kind: Literal["case_spans"] = "case_spans"

    def __post_init__(self) -> None:
        for span in (self.start_s, self.end_s), *self.spans:
            _check_span(*span)


@dataclass(frozen=True)
class CaseDetails:
    """Name, person, task, ratings and so on, for the case that overlaps this span most.

    Values are merged key by key, and a blank one clears its key.
    """

    start_s: float
    end_s: float | None
    values: dict[str, str]
    kind: Literal["case_details"] = "case_details"

    def __post_init__(self) -> None:
        _check_span(self.start_s, self.end_s)
        _check_text("".join([*self.values, *self.values.values()]))


Correction = SetTool | Confirm | SwapSides
"""The edits that change states."""
Edit = Correction | Revert | SetBoxes | AddTool | Note | AddMask | CaseSpans | CaseDetails


def edit_to_json(edit: Edit) -> dict[str, Any]:
    return {"kind": edit.kind} | asdict(edit)


def edit_from_json(content: Mapping[str, Any]) -> Edit:
    from pydantic import Discriminator

    edit: Edit = parse_json(json.dumps(content), Annotated[Edit, Discriminator("kind")], "the edit")
    return edit


def corrections(edits: Iterable[Edit]) -> list[Correction]:
    found: list[Correction] = []
    for edit in edits:
        if isinstance(edit, Revert):
            found.clear()
        elif isinstance(edit, Correction):
            found.append(edit)
    return found


def boxed_frames(edits: Iterable[Edit]) -> list[SetBoxes]:
    """The latest labels of each frame, in time order."""
    latest = {edit.frame: edit for edit in edits if isinstance(edit, SetBoxes)}
    return sorted((e for e in latest.values() if e.boxes is not None), key=lambda e: e.time_s)


def notes(edits: Iterable[Edit]) -> list[Note]:
    latest = {edit.id: edit for edit in edits if isinstance(edit, Note)}
    return sorted((note for note in latest.values() if note.text), key=lambda note: note.time_s)


def added_masks(edits: Iterable[Edit]) -> list[Box]:
    return [edit.box for edit in edits if isinstance(edit, AddMask)]


def added_tools(edits: Iterable[Edit]) -> list[str]:
    """Every tool that an edit names, once. The model may know some of them."""
    names: list[str | None] = []
    for edit in edits:
        if isinstance(edit, AddTool):
            names.append(edit.name)
        elif isinstance(edit, SetTool):
            names.append(edit.tool)
        elif isinstance(edit, Confirm):
            names += [stretch.tool for stretch in edit.shown]
        elif isinstance(edit, SetBoxes):
            names += [labelled.tool for labelled in edit.boxes or ()]
    return [name for name in dict.fromkeys(names) if name]


def _check_side(hand: str) -> None:
    if hand not in SIDES:
        raise InputError(f"the hand must be left or right, not {hand!r}")


def _check_span(start_s: float, end_s: float | None) -> None:
    if not math.isfinite(start_s) or not (end_s is None or start_s < end_s < math.inf):
        raise InputError(f"an edit cannot run from {start_s} s to {end_s} s")


def _check_box(box: Box) -> None:
    if not (all(map(math.isfinite, box)) and box[0] < box[2] and box[1] < box[3]):
        raise InputError(f"{box} is not a box: give x1, y1, x2, y2 with x1 < x2 and y1 < y2")


def _check_text(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is longer than the limit of {MAX_TEXT} characters")


def _tool_name(typed: str) -> str:
    name = canonical_name(typed)
    if not 0 < len(name) <= MAX_TOOL_NAME or name == "unknown":
        raise InputError(f"a tool's name has 1 to {MAX_TOOL_NAME} letters, and is not 'unknown'")
    return name
