"""What lies beside an upload, so that a restart forgets neither its turn nor its failure."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Final, Literal

from toolsight.stream.common.files import find_videos
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json

UPLOADS: Final = "uploads"
"""The videos are kept: they are played, taught from and analysed again."""
PENDING: Final = ".pending.json"


@dataclass(frozen=True)
class Pending:
    format_version: Literal[1]
    video: str
    settings: dict[str, Any]
    model: str = ""
    error: str | None = None


@dataclass(frozen=True)
class Upload:
    """A video, or the chapters of one take, in a folder of its own."""

    folder: Path
    pending: Pending

    @classmethod
    def take(cls, store: Path, files: Sequence[Path], settings: Analysis, model: str) -> "Upload":
        (folder := store / UPLOADS / secrets.token_hex(8)).mkdir(parents=True)
        moved = [file.rename(folder / file.name) for file in files]
        first = moved[0] if len(moved) == 1 else next(iter(find_videos(folder)))
        upload = cls(folder, Pending(1, first.name, settings.to_summary(), model))
        write_json(folder / PENDING, asdict(upload.pending))
        return upload

    @property
    def video(self) -> Path:
        return self.folder / self.pending.video

    @property
    def settings(self) -> Analysis:
        return Analysis.from_summary(self.pending.settings)

    def keep(self) -> None:
        (self.folder / PENDING).unlink(missing_ok=True)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def failed(self, error: str) -> "Upload":
        """Only the message is kept."""
        failure = replace(self, pending=replace(self.pending, error=error))
        with suppress(OSError):
            for file in self.folder.glob("[!.]*"):
                file.unlink()
            write_json(self.folder / PENDING, asdict(failure.pending))
        return failure


def left_waiting(store: Path) -> Iterator[Upload]:
    files = store.glob(f"{UPLOADS}/*/{PENDING}")
    for file in sorted(files, key=lambda file: file.stat().st_mtime):
        with suppress(InputError):  # One damaged note must not keep the server from starting.
            yield Upload(file.parent, read_config(file, Pending))
