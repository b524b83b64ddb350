"""Knows a video again, and finds it, without storing the name of any folder.

A folder is often named after its patient, and results get passed on.
"""

import hashlib
import os
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Final

from toolsight.stream.common.files import chapters_of, real_path, size_of

SAMPLE_BYTES: Final = 64 << 10
SAMPLES: Final = 16


@dataclass(frozen=True)
class Source:
    bytes: int
    fingerprint: str
    middle: str = ""
    """Of a part that stays as it is while a recorder adds to the file."""
    routes: tuple[str, ...] = ()
    """Paths to the video in which each name is one byte of its checksum.

    That narrows a search to a file or two, and is far too little to tell the name.
    """

    def is_in(self, video: Path) -> bool:
        return self.fingerprint in (_fingerprint([video]), _fingerprint(chapters_of(video)))

    def is_whole_of(self, video: Path) -> bool:
        return self.fingerprint == _fingerprint(chapters_of(video))

    def grew_into(self, video: Path) -> bool:
        """It was analysed while it was still being recorded, or before its later chapters came."""
        if len(chapters := chapters_of(video)) > 1:
            earlier = (_fingerprint(chapters[:count]) for count in range(1, len(chapters)))
            if self.fingerprint in earlier:
                return True
        return size_of(video) >= self.bytes and self.middle == _middle(video, self.bytes)

    def find(self, folder: Path) -> Path | None:
        """`folder` holds the results."""
        for route in self.routes:
            for path in _follow(real_path(folder), PurePath(route).parts):
                if 0 < size_of(path) <= self.bytes and self.is_in(path):
                    return path
        return None


def describe_source(video: Path, folder: Path) -> Source:
    """Reads 17 samples of each chapter. `folder` is where the results will lie."""
    chapters = chapters_of(video)
    size, routes = sum(map(size_of, chapters)), routes_to([real_path(video)], folder)
    return Source(size, _fingerprint(chapters), _middle(video, size), routes)


def routes_to(videos: Iterable[Path], folder: Path) -> tuple[str, ...]:
    """From the results folder, for when both move together, and then from the root."""
    paths: list[PurePath] = []
    for video in videos:
        with suppress(ValueError):  # On Windows, it lies on another drive.
            paths.append(PurePath(os.path.relpath(video, real_path(folder))))
        paths.append(video)
    routes = (
        PurePath(*(name if name in ("..", path.anchor) else _code(name) for name in path.parts))
        for path in paths
    )
    return tuple(dict.fromkeys(route.as_posix() for route in routes))


def _code(name: str) -> str:
    return f"{zlib.crc32(unicodedata.normalize('NFC', name).encode(errors='replace')) & 0xFF:02x}"


def _follow(start: Path, steps: Sequence[str]) -> Iterator[Path]:
    if not steps:
        yield start
    elif steps[0] == ".." or PurePath(steps[0]).anchor:
        yield from _follow(start.parent if steps[0] == ".." else Path(steps[0]), steps[1:])
    else:
        with suppress(OSError):
            for name in os.listdir(start):  # noqa: PTH208 (a Path for each name takes far longer)
                if _code(name) == steps[0]:
                    yield from _follow(start / name, steps[1:])


def _fingerprint(chapters: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for video in chapters:
        size = size_of(video)
        digest.update(str(size).encode())
        for sample in range(SAMPLES + 1):
            digest.update(_read(video, (size - SAMPLE_BYTES) * sample // SAMPLES, SAMPLE_BYTES))
    return digest.hexdigest()


def _middle(video: Path, size: int) -> str:
    # A recorder goes back to its header when it ends, and may mend its last block.
    return hashlib.sha256(_read(video, size // 2, min(size // 4, SAMPLE_BYTES))).hexdigest()


def _read(video: Path, start: int, count: int) -> bytes:
    if not size_of(video):
        return b""
    with video.open("rb") as file:
        file.seek(max(0, start))
        return file.read(count)
