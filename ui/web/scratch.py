"""Visitors' temporary files: a folder each, which nobody else can name, and which expires."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Collection
from pathlib import Path
from typing import Final

from toolsight.stream.results.output_folder import MAX_STEM_BYTES

KEEP_HOURS: Final = 4
PREFIX: Final = ".toolsight-web-"
UNSAFE_IN_NAMES: Final = re.compile(r'[\0-\x1f<>:"|?*]' if os.name == "nt" else r"[\0-\x1f]")


class Scratch:
    def __init__(self, parent: Path | None) -> None:
        """Beside the library, if there is one, so that an upload moves into it without a copy."""
        self.root = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()

    def new_file(self, visitor: str, name: str) -> Path:
        """Keeps as much of the name as the file system can take."""
        name = UNSAFE_IN_NAMES.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "upload"
        name = name.encode(errors="replace")[-MAX_STEM_BYTES:].decode(errors="ignore")
        return self.new_folder(visitor) / name

    def new_folder(self, visitor: str) -> Path:
        folder = self.root / visitor / secrets.token_hex(16)
        folder.mkdir(parents=True)
        return folder

    def own_file(self, visitor: str, path: object) -> Path | None:
        """Decides by the text first: to look at a network path is to connect to its host."""
        if not isinstance(path, str) or "\0" in path:
            return None
        file = Path(os.path.normpath(path))
        own = str(file) == path and file.is_relative_to(self.root / visitor)
        return file if own and os.path.isfile(file) else None  # noqa: PTH113 (it never raises)

    def expire(self, in_use: Collection[Path]) -> None:
        """Also removes what a server that was killed has left."""
        self.root.mkdir(0o700, exist_ok=True)
        self.root.touch()
        for folder in [*self.root.glob("*/*"), *self.root.parent.glob(f"{PREFIX}*")]:
            try:
                if (
                    folder not in in_use
                    and folder.stat().st_mtime < time.time() - KEEP_HOURS * 3600
                ):
                    shutil.rmtree(folder)
            except OSError:  # Gone meanwhile, or another user's.
                continue

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)


def without_folders(error: Exception, *files: Path) -> str:
    """A visitor knows a file by its name alone."""
    text = str(error)
    for file in files:
        text = text.replace(f"{file.parent}{os.sep}", "")
    return text
