"""Finding users' media in folders."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolsight.stream.common.chapters import chapters_of as chapters_of

DICOM_SUFFIXES: Final = frozenset({".dcm", ".dicom"})
PICTURE_SUFFIXES: Final = DICOM_SUFFIXES.union(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif"},
    {".pgm", ".ppm", ".pbm", ".pnm", ".avif", ".heic", ".heif", ".hif", ".jp2", ".j2k"},
)
VIDEO_SUFFIXES: Final = DICOM_SUFFIXES.union(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".mpg", ".mpeg"},
    {".ts", ".mts", ".m2ts", ".vob", ".mxf", ".dv", ".3gp", ".ogv", ".mjpeg", ".mjpg", ".y4m"},
    {".m2t", ".m2v", ".mod", ".tod", ".f4v", ".3g2", ".qt", ".divx", ".ivf", ".dav"},
    {".h264", ".264", ".avc", ".h265", ".265", ".hevc"},
)
UNREAD_PICTURES: Final = frozenset(
    {".cr2", ".cr3", ".nef", ".arw", ".dng", ".raf", ".orf", ".rw2", ".raw", ".jxl", ".jxr"}
    | {".psd", ".xcf", ".svg", ".eps", ".tga", ".exr", ".hdr", ".pcx", ".svs", ".nii"}
)
UNREAD_VIDEOS: Final = frozenset(
    {".rm", ".rmvb", ".r3d", ".braw", ".insv", ".360", ".cine", ".seq", ".wtv", ".m3u8", ".swf"}
)
SYSTEM_FOLDERS: Final = frozenset(
    {"__MACOSX", "$RECYCLE.BIN", "@eaDir", "System Volume Information", "lost+found"}
)

PathLike = str | os.PathLike[str]

log = logging.getLogger("toolsight")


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
    log.warning("%s cannot be read, and is left out", folder)


def is_dicom(path: Path) -> bool:
    if size_of(path):  # Opening a pipe would wait for ever.
        with suppress(OSError), path.open("rb") as file:
            return file.read(132)[128:] == b"DICM"
    return False


def files_in(
    folder: Path, suffixes: Collection[str], unreadable: Callable[[Path], None] = _warn
) -> list[Path]:
    """Those with these suffixes. Pictures or videos of a kind that cannot be read are counted."""
    kinds = {path: _kind(path) for path in _all_files(folder, unreadable)}
    for noun, usual, unread in (
        ("pictures", ".jpg", UNREAD_PICTURES),
        ("videos", ".mp4", UNREAD_VIDEOS),
    ):
        if usual in suffixes and (counts := Counter(k for k in kinds.values() if k in unread)):
            listed = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
            log.warning("%s: %s of these kinds are left out: %s", folder, noun, listed)
    return [path for path, kind in kinds.items() if kind in suffixes]


def _kind(path: Path) -> str:
    """The suffix. Scanners name their files IM0001, or by a number with dots."""
    has_none = not path.suffix or path.suffix[1:].isdigit()
    return (
        ".dcm" if has_none and path.name != "DICOMDIR" and is_dicom(path) else path.suffix.lower()
    )


def _all_files(folder: Path, unreadable: Callable[[Path], None]) -> list[Path]:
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
        found += (Path(parent, name) for name in names if name[0] != ".")
    return sorted(found)


def expand_folders(paths: PathLike | Iterable[PathLike], suffixes: Collection[str]) -> list[Path]:
    """Leaves out annotated videos, unless they are named.

    A folder without such files, or one that cannot be read, stays in the list, so that reading it
    reports the fact.
    """
    found: list[Path] = []
    for path in as_paths(paths):
        closed: list[Path] = []
        media = files_in(path, suffixes, closed.append)
        found += [file for file in media if not _is_annotated(file)] + closed or [path]
    return found


def _is_annotated(file: Path) -> bool:
    results = map(file.with_name, ("observations.bin", "hands.csv"))
    return file.name.startswith("annotated.") and any(map(size_of, results))


def find_videos(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """Each once, however many paths lead to it. A take in chapters is named by its first."""
    named = set(given := as_paths(paths))
    found = {real_path(path): path for path in expand_folders(given, VIDEO_SUFFIXES)}
    stills = {path for path in found.values() if path not in named and _is_dicom_still(path)}
    if stills:
        log.warning("%d DICOM files hold no video, and are left out", len(stills))
    later: set[Path] = set()
    for real, path in found.items():
        if real not in later:
            later.update(map(real_path, chapters_of(path)[1:]))
    return [
        path for real, path in found.items() if real not in later and path not in stills
    ] or given


def _is_dicom_still(path: Path) -> bool:
    if _kind(path) not in DICOM_SUFFIXES:
        return False
    import pydicom

    with suppress(Exception):  # Its reader reports a damaged file.
        return int(pydicom.dcmread(path, stop_before_pixels=True).get("NumberOfFrames") or 1) == 1
    return False
