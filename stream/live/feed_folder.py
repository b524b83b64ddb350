"""Where one feed's files lie, and which of them came from its camera."""

import os
import re
from calendar import timegm
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from time import strptime
from typing import Final, NamedTuple

from toolsight.stream.live.camera_memory import camera_key
from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.text.times import utc_text

RECORDINGS: Final = "recordings"
ANNOTATED: Final = "annotated"
FOR_CASES: Final = ".for-cases"
"""When only cases are recorded: footage that waits to become a clip, or to be deleted."""
STAMP_AND_RUN: Final = r"(\d{8}T\d{6})(\.\d{3})Z-([0-9a-f]{8})"


class Stored(NamedTuple):
    utc_s: float
    """Of its first frame."""
    run: str
    path: Path


class FeedFolder:
    """Two cameras may share a name, and so a folder. Each keeps a list of its own runs."""

    def __init__(self, out: Path, feed: FeedSettings, run_id: str) -> None:
        self.name, self.path, self.run_id = feed.file_name, out / feed.file_name, run_id
        self.own = self.path / f".camera-{camera_key(feed.origin)}"

    def claim(self) -> None:
        """Comes before this run's first file."""
        (self.own / "runs").mkdir(parents=True, exist_ok=True)
        (self.own / "runs" / self.run_id).touch()

    def runs(self) -> set[str]:
        return {path.name for path in self.own.glob("runs/*")}

    def runs_of_any_camera(self) -> set[str]:
        return {path.name for path in self.path.glob(".camera-*/runs/*")}

    def new_results(self, utc_s: float) -> Path:
        self.claim()
        return self.path / f"{utc_in_name(utc_s)}-{self.run_id}"

    def new_video(self, kind: str, utc_s: float) -> Path:
        self.claim()
        (self.path / kind).mkdir(exist_ok=True)
        return self.path / kind / f"{stamped_name(self.name, utc_s, self.run_id)}.mp4"

    def results(self, runs: Collection[str]) -> list[Stored]:
        return [found for found in stored_in(self.path, "", "") if found.run in runs]

    def videos(self, kind: str = RECORDINGS) -> list[Stored]:
        """Of any camera."""
        return stored_in(self.path / kind, f"{self.name}-", ".mp4")


def utc_in_name(utc_s: float) -> str:
    return utc_text(utc_s).replace("-", "").replace(":", "")


def stamped_name(feed: str, utc_s: float, run_id: str) -> str:
    return f"{feed}-{utc_in_name(utc_s)}-{run_id}"


def stored_in(folder: Path, prefix: str, suffix: str) -> list[Stored]:
    """All that still bears the very name that it was given, oldest first."""
    pattern = re.compile(re.escape(prefix) + STAMP_AND_RUN + re.escape(suffix))
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (parts := pattern.fullmatch(entry.name)) and not entry.is_symlink():
                with suppress(ValueError):
                    utc_s = timegm(strptime(parts[1], "%Y%m%dT%H%M%S")) + float(parts[2])
                    found.append(Stored(utc_s, parts[3], folder / entry.name))
    return sorted(found)
