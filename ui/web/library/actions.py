"""What a page asks for, as edits. Its times are put on the nearest frames."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Discriminator, FiniteFloat

from toolsight.stream.cases import changes
from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import InputError
from toolsight.stream.figures.cases import Case
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.stored_cases import read_cases
from toolsight.stream.results import editing
from toolsight.stream.results.editing import Edited
from toolsight.stream.results.folder import Results
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.timelines.exchange import import_timeline
from toolsight.stream.tracking import edits as kinds
from toolsight.stream.tracking.edits import Edit
from toolsight.stream.tracking.series import Interval
from toolsight.ui.web.library.media import nearest_frame_s
from toolsight.ui.web.scratch import without_folders


@dataclass(frozen=True)
class OnStretch:
    action: Literal["tool", "confirm", "swap"]
    start: FiniteFloat
    end: FiniteFloat
    hand: Side = "left"
    tool: str | None = None

    def edits(self, results: Results) -> list[Edit]:
        span = nearest_frame_s(results, self.start), nearest_frame_s(results, self.end)
        if span[0] == span[1]:
            return []
        if self.action == "tool":
            return [kinds.SetTool(self.hand, *span, self.tool)]
        return [
            kinds.SwapSides(*span) if self.action == "swap" else kinds.Confirm(self.hand, *span)
        ]


@dataclass(frozen=True)
class _Labelled:
    hand: Side
    tool: str
    box: Box


@dataclass(frozen=True)
class OnFrame:
    action: Literal["boxes", "drop_boxes"]
    frame: int
    time: FiniteFloat
    boxes: list[_Labelled] = field(default_factory=list)

    def edits(self, results: Results) -> list[Edit]:
        if self.frame not in results.unedited(self.time, self.time + 1).frames:
            raise InputError(f"Frame {self.frame} is not among those that were analysed.")
        boxes = tuple(kinds.LabelledBox(**vars(box)) for box in self.boxes)
        return [kinds.SetBoxes(self.frame, self.time, boxes if self.action == "boxes" else None)]


@dataclass(frozen=True)
class NewTool:
    action: Literal["add_tool"]
    name: str

    def edits(self, results: Results) -> list[Edit]:
        new = kinds.AddTool(self.name)
        if new.name in (*results.manifest.tools, *kinds.added_tools(results.edits())):
            raise InputError(f"{self.name} is among the tools already.")
        return [new]


@dataclass(frozen=True)
class NewMasks:
    action: Literal["masks"]
    boxes: list[Box]

    def edits(self, results: Results) -> list[Edit]:
        return [kinds.AddMask(box) for box in self.boxes]


@dataclass(frozen=True)
class NewNote:
    action: Literal["note"]
    time: FiniteFloat
    text: str
    id: str = ""

    def edits(self, results: Results) -> list[Edit]:
        return [kinds.Note(self.id or secrets.token_hex(6), self.time, self.text)]


@dataclass(frozen=True)
class AtMoment:
    action: Literal["start_case", "end_case", "split_case"]
    time: FiniteFloat

    def edits(self, results: Results) -> list[Edit]:
        recording, cases = read_cases(results)
        whole = Interval(recording.start_s, recording.start_s + recording.duration)
        at_s = nearest_frame_s(results, self.time)
        if self.action == "end_case":
            return changes.end_case(cases, at_s)
        number = _number_at(cases, at_s)
        if self.action == "split_case":
            return changes.split_case(cases, _still_there(number), at_s)
        if number:
            return changes.trim_case(cases, number, start_s=at_s)
        new = changes.start_case(cases, at_s, whole)
        if all(case.start < at_s for case in cases):  # A stored recording has an end.
            new = [kinds.CaseSpans(at_s, whole.end_s, ((at_s, whole.end_s),))]
        return new


@dataclass(frozen=True)
class OnCase:
    action: Literal["trim_case", "join_cases", "remove_case", "describe_case"]
    case: FiniteFloat
    """A time within it."""
    start: FiniteFloat = 0
    end: FiniteFloat = 0
    values: dict[str, str] = field(default_factory=dict)

    def edits(self, results: Results) -> list[Edit]:
        cases = read_cases(results)[1]
        number = _still_there(_number_at(cases, self.case))
        if self.action == "trim_case":
            span = nearest_frame_s(results, self.start), nearest_frame_s(results, self.end)
            return changes.trim_case(cases, number, *span)
        if self.action == "join_cases":
            return changes.join_cases(cases, number, number + 1)
        if self.action == "remove_case":
            return changes.remove_case(cases, number)
        return changes.describe_case(cases, number, self.values)


@dataclass(frozen=True)
class OnStep:
    action: Literal["undo", "redo", "unmask"]
    """A page does not count `unmask` among its own steps: the mask may be a colleague's."""
    step: int

    def uncovers(self, results: Results) -> bool:
        return self.action != "redo" and self.step in mask_steps(results)


@dataclass(frozen=True)
class FromFiles:
    action: Literal["import_timeline"]
    uploads: list[str]


Action = Annotated[
    OnStretch | OnFrame | NewTool | NewMasks | NewNote | AtMoment | OnCase | OnStep | FromFiles,
    Discriminator("action"),
]


class Done(NamedTuple):
    edited: Edited | None
    """None if there was nothing to do."""
    notes: Sequence[str] = ()


def perform(results: Results, action: Action, by: str, upload: Callable[[str], Path]) -> Done:
    """`upload` finds a file that the asker has sent."""
    if isinstance(action, OnStep):
        return Done(
            (editing.redo if action.action == "redo" else editing.undo)(results, action.step, by)
        )
    if isinstance(action, FromFiles):
        return _import(results, [upload(path) for path in action.uploads], by)
    edits = action.edits(results)
    return Done(editing.edit(results, *edits, by=by) if edits else None)


def mask_steps(results: Results) -> list[int]:
    in_force = (action for action in results.history() if not action.undone)
    return [one.id for one in in_force if any(isinstance(e, kinds.AddMask) for e in one.edits)]


def _import(results: Results, files: Sequence[Path], by: str) -> Done:
    """Frame ranges come as a file for each hand, which only their names tell apart."""
    ranges = [file for file in files if file.suffix.lower() == ".txt"]
    by_side = {side: file for file in ranges for side in SIDES if side in _words(file)}
    if len(by_side) != len(ranges) or len(files) != (len(ranges) or 1):
        raise InputError(
            "Choose one BORIS, ELAN or CSV file, or T# files with left and right in their names."
        )
    timeline, left, right = None if ranges else files[0], by_side.get("left"), by_side.get("right")
    edited, warnings = import_timeline(results, timeline, left=left, right=right, by=by)
    return Done(edited, [without_folders(InputError(warning), *files) for warning in warnings])


def _words(file: Path) -> list[str]:
    return canonical_name(file.stem).split("_")


def _number_at(cases: Sequence[Case], time_s: float) -> int | None:
    numbered = enumerate(cases, 1)
    return next((n for n, case in numbered if case.start - 1e-3 <= time_s < case.end), None)


def _still_there(number: int | None) -> int:
    if number is None:
        raise InputError("That case has been changed meanwhile. Please try again.")
    return number
