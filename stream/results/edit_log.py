"""edits.jsonl: a line for each thing that a person did. Lines are only ever added."""

import json
import os
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toolsight.stream.text.times import utc_text
from toolsight.stream.text.typed import parse_json
from toolsight.stream.text.writing import sync
from toolsight.stream.tracking.edits import Edit, edit_to_json


@dataclass(frozen=True)
class Action:
    """Edits that were made in one step, and are undone in one."""

    id: int
    at: str
    """In UTC."""
    by: str
    edits: tuple[Edit, ...]
    undone: bool = False


@dataclass(frozen=True)
class Line:
    at: str = field(default_factory=lambda: utc_text(time.time()))
    by: str = ""
    edits: tuple[Edit, ...] = ()
    undo: int | None = None
    redo: int | None = None
    table: int | None = None
    """The checksum of the segments.csv that these edits came from."""


class EditLog:
    """An action's id is the number of its line. A revision is the file's length in bytes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: tuple[int, tuple[tuple[int, Line], ...]] = 0, ()
        """The file's inode, and each line with the revision that it makes."""

    @property
    def revision(self) -> int:
        lines = self.lines()
        return lines[-1][0] if lines else 0

    def lines(self) -> tuple[tuple[int, Line], ...]:
        """Reads only what is new. A last line that a kill left half written does not count."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return ()
        inode, known = self._read
        if inode != status.st_ino or (known and known[-1][0] > status.st_size):
            known = ()
        lines, place = list(known), known[-1][0] if known else 0
        if place < status.st_size:
            with self.path.open("rb") as file:
                file.seek(place)
                for text in file:
                    if not text.endswith(b"\n"):
                        break
                    place += len(text)
                    where = f"{self.path}, line {len(lines) + 1}, is damaged"
                    lines.append((place, parse_json(text, Line, where)))
        self._read = status.st_ino, (found := tuple(lines))
        return found

    def history(self, revision: int | None = None) -> list[Action]:
        actions: dict[int, Action] = {}
        for number, (reached, line) in enumerate(self.lines(), 1):
            if revision is not None and reached > revision:
                break
            if line.edits:
                actions[number] = Action(number, line.at, line.by, line.edits)
            elif action := actions.get(line.undo or line.redo or 0):
                actions[action.id] = replace(action, undone=line.undo is not None)
        return list(actions.values())

    def edits(self, revision: int | None = None) -> list[Edit]:
        return [e for action in self.history(revision) if not action.undone for e in action.edits]

    def append(self, line: Line) -> int:
        """Returns the line's number once it is on the disk. Hold the folder's `CHANGING` lock."""
        content = vars(line) | {"edits": [edit_to_json(edit) for edit in line.edits]}
        text = json.dumps({k: v for k, v in content.items() if v or v == 0}, default=_plain)
        parse_json(
            text.encode(), Line, "the edit"
        )  # One line that cannot be read would hide all others.
        revision, number = self.revision, len(self.lines()) + 1
        with self.path.open("ab") as file:
            file.truncate(revision)
            file.write(text.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        if not revision:
            sync(self.path.parent)
        return number


def _plain(number: Any) -> Any:
    """Callers bring NumPy's numbers."""
    return number.tolist()
