"""What people have set for a feed on the Live tab. A mask must not vanish with a restart."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from toolsight.stream.errors import OutputError
from toolsight.stream.settings.view import View, parse_region
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json, writing_to


@dataclass(frozen=True)
class Choice:
    masks: tuple[str, ...] = ()
    crop: str | None = None
    hands_only: bool = False
    mirror: bool | None = None
    model: str | None = None
    """A folder. None is the server's own model."""

    def over(self, given: View) -> View:
        """It can hide more than the server was started with, and never less."""
        return replace(
            given.with_masks(self.masks),
            crop=given.crop or (parse_region(self.crop) if self.crop else None),
            hands_only=given.hands_only or self.hands_only,
            mirror=given.mirror if self.mirror is None else self.mirror,
        )


@dataclass(frozen=True)
class _Entry:
    camera: str
    name: str
    choice: Choice


@dataclass(frozen=True)
class _Stored:
    format_version: Literal[1]
    feeds: tuple[_Entry, ...]


class Choices:
    """Kept in each of `files` that can be written. Without any, only while the server runs."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.files, self._lock = files, threading.Lock()
        self._entries: dict[str, _Entry] = {}
        self._read()

    def of(self, camera: str, name: str) -> Choice:
        """A camera keeps its choice under a new name, and a name under a new address."""
        named = (entry for entry in self._entries.values() if entry.name == name)
        entry = self._entries.get(camera) or next(named, None)
        return entry.choice if entry else Choice()

    def keep(self, camera: str, name: str, choice: Choice) -> None:
        with self._lock:
            self._read()  # Another server may have written since.
            self._entries = {camera: _Entry(camera, name, choice)} | {
                key: entry for key, entry in self._entries.items() if key != camera
            }
            failures = []
            for file in self.files:
                try:
                    with writing_to(file.parent):
                        file.parent.mkdir(parents=True, exist_ok=True)
                        write_json(file, asdict(_Stored(1, tuple(self._entries.values()))))
                except OutputError as error:
                    failures.append(error)
            if failures and len(failures) == len(self.files):
                raise OutputError(f"This holds only until the server stops: {failures[0]}")

    def _read(self) -> None:
        found = [file for file in self.files if file.is_file()]
        for file in sorted(found, key=lambda file: file.stat().st_mtime):
            self._entries |= {entry.camera: entry for entry in read_config(file, _Stored).feeds}
