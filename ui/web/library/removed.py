"""What users have taken out of a lasting library, until they put it back or delete it."""

import itertools
import secrets
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.ui.web.library.waiting import UPLOADS

REMOVED: Final = ".removed"
MODELS: Final = ".models"


@dataclass(frozen=True)
class RemovedItem:
    key: str
    name: str
    is_model: bool
    removed_at: float


def put_aside(folder: Path, root: Path) -> Path:
    """Moves results or a model into a new folder under `root`, and returns that."""
    (holder := root / REMOVED / secrets.token_hex(8)).mkdir(parents=True)
    folder.rename(holder / folder.name)
    return holder


class Removed:
    def __init__(self, roots: Sequence[Path]) -> None:
        """The first of the `roots` holds the uploads."""
        self._roots = roots

    def count(self) -> int:
        return len(self._holders())

    def all(self) -> list[RemovedItem]:
        """Newest first."""
        items = []
        for key, holder in self._holders().items():
            with suppress(OSError):  # Another user is deleting it.
                folder = _content(holder)
                items.append(
                    RemovedItem(key, folder.name, _is_model(folder), holder.stat().st_mtime)
                )
        return sorted(items, key=lambda item: -item.removed_at)

    def put_back(self, key: str, reserved: Iterable[str]) -> None:
        """Under a numbered name, if its own has been taken or `reserved` since."""
        holder = self._holder(key)
        folder, root = _content(holder), holder.parent.parent
        is_model = _is_model(folder)
        for upload in () if is_model else holder.glob(f"{UPLOADS}/*"):
            (self._roots[0] / UPLOADS).mkdir(exist_ok=True)
            upload.rename(self._roots[0] / UPLOADS / upload.name)
        (home := root / MODELS if is_model else root).mkdir(exist_ok=True)
        taken = {name.casefold() for name in (*reserved, *(path.name for path in home.iterdir()))}
        numbered = (f"{folder.name} ({number})" for number in itertools.count(2))
        names = itertools.chain([folder.name], numbered)
        folder.rename(home / next(name for name in names if name.casefold() not in taken))
        shutil.rmtree(holder)

    def delete(self, key: str) -> None:
        shutil.rmtree(self._holder(key))

    def _holders(self) -> dict[str, Path]:
        return {path.name: path for root in self._roots for path in root.glob(f"{REMOVED}/*/")}

    def _holder(self, key: str) -> Path:
        if (holder := self._holders().get(key)) is None:
            raise InputError("That has been put back or deleted already.")
        return holder


def _content(holder: Path) -> Path:
    for path in holder.iterdir():
        if path.name != UPLOADS or _is_model(path):
            return path
    raise FileNotFoundError("nothing of it is left to put back")


def _is_model(folder: Path) -> bool:
    return any(folder.glob("*.onnx"))
