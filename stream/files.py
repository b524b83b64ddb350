"""Finding users' media in folders."""

from collections.abc import Collection, Iterable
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
SYSTEM_FOLDERS: Final = frozenset({"__MACOSX", "$RECYCLE.BIN", "@eaDir"})


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """At any depth, sorted, without hidden files and the litter of operating systems."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and path.is_file()
        and not any(
            part.startswith(".") or part in SYSTEM_FOLDERS
            for part in path.relative_to(folder).parts
        )
    )


def expand_folders(paths: Iterable[Path], suffixes: Collection[str]) -> list[Path]:
    """A folder without such files stays in the list, so that reading it reports the fact."""
    return [
        file for path in paths for file in (path.is_dir() and files_in(path, suffixes)) or [path]
    ]
