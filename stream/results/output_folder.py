"""Which folder a video's results go to, such that no earlier result is lost."""

import glob
import hashlib
import itertools
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from toolsight.stream.common.files import real_path, size_of
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import Results

SAMPLE_BYTES: Final = 64 << 10
SAMPLES: Final = 16
MAX_STEM_BYTES: Final = 200
"""Leaves room for our suffixes within the usual limit of 255."""
UNFINISHED: Final = ".unfinished-"


def describe_source(video: Path) -> dict[str, Any]:
    """Knows a video again after a move or a copy, without reading all of it."""
    size = size_of(video)
    digest = hashlib.sha256(str(size).encode())
    if size:
        with video.open("rb") as file:
            for sample in range(SAMPLES + 1):
                file.seek(max(0, (size - SAMPLE_BYTES) * sample // SAMPLES))
                digest.update(file.read(SAMPLE_BYTES))
    return {"path": str(real_path(video)), "bytes": size, "fingerprint": digest.hexdigest()}


def choose_folder(out: Path, video: Path, taken: set[str], overwrite: bool) -> Path:
    """`out/<stem>`, or `<stem>-2` and so on if that holds something else. Adds it to `taken`."""
    stem = video.stem.encode(errors="replace")[:MAX_STEM_BYTES].decode(errors="ignore")
    stem = stem.strip(". ") or "video"
    for number in itertools.count(1):
        folder = out / (stem if number == 1 else f"{stem}-{number}")
        # Without regard to case, as on Windows and macOS.
        if folder.name.casefold() not in taken and _is_for(folder, video, overwrite):
            break
    taken.add(folder.name.casefold())
    return folder


def _is_for(folder: Path, video: Path, overwrite: bool) -> bool:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return True
    try:
        earlier, source = Results(folder).summary.get("source") or {}, describe_source(video)
    except (InputError, OSError):
        return False
    same_path = earlier.get("path") == source["path"]
    return earlier.get("fingerprint") == source["fingerprint"] or (overwrite and same_path)


@contextmanager
def staging(folder: Path, overwrite: bool) -> Iterator[Path]:
    """A folder to write in, whose files move to `folder` only if the block succeeds."""
    scratch = folder.with_name(f".{folder.name}{UNFINISHED}{uuid.uuid4().hex[:8]}")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if not (folder.exists() and any(folder.iterdir())):
            if folder.exists():
                folder.rmdir()
            scratch.rename(folder)
        elif overwrite:
            # File by file, so that the user's own notes in the folder stay.
            for video in files.VIDEOS:  # An old one may show what a new mask hides.
                (folder / video).unlink(missing_ok=True)
            for file in sorted(scratch.iterdir(), key=lambda file: file.name == files.SUMMARY):
                file.replace(folder / file.name)
        else:
            raise OutputError(f"{folder} was written by another run meanwhile")
        for left_by_a_kill in folder.parent.glob(glob.escape(f".{folder.name}{UNFINISHED}") + "*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
