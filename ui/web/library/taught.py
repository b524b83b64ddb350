"""The models that were taught in a store: a folder each."""

import itertools
import re
import shutil
import unicodedata
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.ui.web.library.removed import put_aside

NAME: Final = re.compile(r"\w(?:[\w .()+-]{0,58}[\w)])?")
"""Safe as a folder's name on every system."""


class TaughtModels:
    def __init__(self, folder: Path, lasting: bool) -> None:
        """From a `lasting` store, a model that is removed can be put back."""
        self.folder, self._lasting = folder, lasting

    def all(self) -> dict[str, Path]:
        """By name, newest first."""
        found = {file.parent for file in self.folder.glob("[!.]*/*.onnx")}
        return {path.name: path for path in sorted(found, key=taught_at, reverse=True)}

    def path(self, name: str) -> Path | None:
        """None stands for the server's standard model, whose name is blank."""
        if name and name not in (found := self.all()):
            raise InputError(f"The model {name} is no longer here.")
        return found[name] if name else None

    def free_name(self, typed: str = "") -> str:
        taken = {name.casefold() for name in self.all()}
        numbered = (f"Model {number}" for number in itertools.count(1))
        name = " ".join(unicodedata.normalize("NFC", typed).split())
        name = name or next(name for name in numbered if name.casefold() not in taken)
        if not NAME.fullmatch(name):
            raise InputError("A model's name has up to 60 letters, digits, spaces and hyphens.")
        if name.casefold() in taken:
            raise InputError(f"There is a model named {name} already. Choose another name.")
        return name

    def remove(self, name: str) -> None:
        if (path := self.path(name)) and self._lasting:
            put_aside(path, self.folder.parent)
        elif path:
            shutil.rmtree(path)


def taught_at(model: Path) -> float:
    return min(file.stat().st_mtime for file in model.glob("*.onnx"))
