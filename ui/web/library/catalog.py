"""The results in some folders, read once and again only when they change."""

import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.attempts import Attempt, attempts_of
from toolsight.stream.results import names
from toolsight.stream.results.folder import Results
from toolsight.ui.web.examples import CLIP_NAME

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class Listing:
    name: str
    """In addresses: its folder's name, after the prefix of the folder above."""
    folder: Path
    stamp: Stamp
    title: str
    video_name: str
    created: float
    duration_s: float
    complete: bool
    model: str
    """The name of the model's folder."""
    fingerprint: str | None
    from_feed: bool
    has_edits: bool
    checked_share: float
    attempts: list[Attempt]


@dataclass(frozen=True)
class Extent:
    """The times that a summary covers."""

    start_s: float
    duration: float
    checked_share: float = 0.0


class Catalog:
    def __init__(self, roots: Mapping[str, Path]) -> None:
        """`roots` are the folders to look in, by the prefix of their results' names."""
        self._roots = roots
        self._known: dict[str, tuple[Stamp, Listing | None]] = {}
        self._scanning = threading.Lock()

    def all(self) -> list[Listing]:
        """Newest first."""
        with self._scanning:
            found = {
                prefix + name: self._listing(prefix, name)
                for prefix, root in self._roots.items()
                for name in _names_in(root)
            }
            for gone in self._known.keys() - found.keys():
                self._known.pop(gone, None)
        return sorted(filter(None, found.values()), key=lambda one: (-one.created, one.name))

    def get(self, name: str) -> Listing | None:
        for prefix in self._roots:
            own = name.removeprefix(prefix)
            is_plain = own and not own.startswith(".") and PurePath(own).name == own
            if name.startswith(prefix) and is_plain and (found := self._listing(prefix, own)):
                return found
        return None

    @property
    def unreadable(self) -> list[str]:
        """As of the last look at all."""
        return sorted(name for name, (_, listing) in self._known.copy().items() if not listing)

    def _listing(self, prefix: str, name: str) -> Listing | None:
        try:
            # As text, since a Path for each of thousands takes longer than the call.
            status = os.stat(f"{self._roots[prefix]}/{name}/{names.SUMMARY}")  # noqa: PTH116
        except (OSError, ValueError):
            return None
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        known = self._known.get(prefix + name)
        if known is None or known[0] != stamp:
            listing = None
            with suppress(InputError, OSError):
                listing = _read(prefix + name, self._roots[prefix] / name, stamp)
            known = self._known[prefix + name] = stamp, listing
        return known[1]


def title_of(folder_name: str, video_name: str) -> str:
    """The video's name, with the number that tells it from an earlier one of that name."""
    suffix = PurePath(video_name).suffix
    return folder_name + suffix if suffix.lower() in VIDEO_SUFFIXES else video_name


def _names_in(root: Path) -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(root) if name[0] != "."]  # noqa: PTH208
    return []


def _read(name: str, folder: Path, stamp: Stamp) -> Listing:
    results = Results(folder)
    manifest, extent = results.manifest, results.summary_as(Extent)
    title, attempts = title_of(folder.name, manifest.name), attempts_of(results)
    if manifest.start_utc_s is not None:
        title += time.strftime(
            ", %Y-%m-%d %H:%M", time.localtime(manifest.start_utc_s + extent.start_s)
        )
    for attempt in attempts:
        if attempt.name != attempt.case.name:  # Nobody has named it.
            attempt.name = title + attempt.name.removeprefix(folder.name)
        elif manifest.start_utc_s is not None and manifest.name not in attempt.name:
            attempt.name = f"{attempt.name} ({manifest.name})"
        if manifest.name == CLIP_NAME:
            attempt.flags.append("drawn example")
    return Listing(
        name,
        folder,
        stamp,
        title,
        manifest.name,
        manifest.created,
        extent.duration,
        manifest.complete,
        PurePath(manifest.model.get("name", "")).parent.name,
        manifest.source.fingerprint if manifest.source else None,
        manifest.start_utc_s is not None,
        (folder / names.EDITS).exists(),
        extent.checked_share,
        attempts,
    )
