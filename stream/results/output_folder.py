"""Which folder a video's results go to, such that no earlier result is lost."""

import itertools
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.results.folder import Results

MAX_STEM_BYTES: Final = 200
"""Leaves room for our suffixes within the usual limit of 255."""


def choose_folder(out: Path, video: Path, taken: set[str]) -> Path:
    """`out/<stem>`, or `<stem>-2` and so on if that holds something else. Adds it to `taken`."""
    stem = video.stem.encode(errors="replace")[:MAX_STEM_BYTES].decode(errors="ignore")
    stem = stem.strip(". ") or "video"
    for number in itertools.count(1):
        folder = out / (stem if number == 1 else f"{stem}-{number}")
        # Without regard to case, as on Windows and macOS.
        if folder.name.casefold() not in taken and is_for(folder, video):
            break
    taken.add(folder.name.casefold())
    return folder


def is_for(folder: Path, video: Path) -> bool:
    """It is free, or holds results of this very video or of its beginning."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return True
    try:
        source = Results(folder).manifest.source
        return source is not None and (source.is_in(video) or source.grew_into(video))
    except (InputError, OSError):
        return False
