"""Finding users' media in folders."""

import logging
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Final

PICTURE_SUFFIXES: Final = frozenset(
    {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".avif", ".dcm"}
)
VIDEO_SUFFIXES: Final = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".mpg", ".mpeg"}
    | {".ts", ".mts", ".m2ts", ".vob", ".mxf", ".dv", ".3gp", ".ogv", ".mjpeg", ".mjpg", ".y4m"}
    | {".h264", ".264", ".h265", ".265", ".hevc"}
)
SYSTEM_FOLDERS: Final = frozenset(
    {"__MACOSX", "$RECYCLE.BIN", "@eaDir", "System Volume Information", "lost+found"}
)

PathLike = str | os.PathLike[str]


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """One path may stand for a list of them; taken as a list, its letters would be paths."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for its reader to report."""
    return Path(os.path.realpath(path))


def size_of(file: Path) -> int:
    """0 for what cannot be read, which its reader reports."""
    return file.stat().st_size if os.path.isfile(file) else 0  # noqa: PTH113 (Path raises)


def _warn(folder: Path) -> None:
    logging.getLogger("toolsight").warning("%s cannot be read, and is left out", folder)


def files_in(
    folder: Path, suffixes: Collection[str], unreadable: Callable[[Path], None] = _warn
) -> list[Path]:
    """At any depth, through links, sorted, without hidden files and operating systems' litter."""
    found: list[Path] = []
    if not os.path.isdir(folder):  # noqa: PTH112 (Path raises)
        return found
    # A link may lead back, or up and out into all the rest of the disk.
    entered = set(real_path(folder).parents)
    walk = os.walk(folder, onerror=lambda error: unreadable(Path(error.filename)), followlinks=True)
    for parent, folders, names in walk:
        if (real := real_path(Path(parent))) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in SYSTEM_FOLDERS)
        paths = (Path(parent, name) for name in names if name[0] != ".")
        found += (path for path in paths if path.suffix.lower() in suffixes)
    return sorted(found)


def expand_folders(paths: PathLike | Iterable[PathLike], suffixes: Collection[str]) -> list[Path]:
    """Leaves out annotated videos, unless they are named.

    A folder without such files, or one that cannot be read, stays in the list, so that reading it
    reports the fact.
    """
    from toolsight.stream.results.folder import OBSERVATIONS, VIDEOS

    found: list[Path] = []
    for path in as_paths(paths):
        closed: list[Path] = []
        media = [
            file
            for file in files_in(path, suffixes, closed.append)
            if not (file.name in VIDEOS and size_of(file.with_name(OBSERVATIONS)))
        ]
        found += media + closed or [path]
    return found


def find_videos(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """Each once, however many paths lead to it."""
    return list({real_path(path): path for path in expand_folders(paths, VIDEO_SUFFIXES)}.values())
