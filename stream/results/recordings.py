"""A feed's recordings, which their names tie to its results by time and by run."""

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Span
from toolsight.stream.text.times import utc_text
from toolsight.stream.video.file import VideoFile

RECORDINGS: Final = "recordings"
STAMP_AND_RUN: Final = r"(\d{8}T\d{6}\.\d{3}Z)-([0-9a-f]{8})"
NAME_ROUNDING_S: Final = 0.002


class Stored(NamedTuple):
    utc_s: float
    """Of its first frame."""
    run: str
    path: Path


def stamp(utc_s: float, run_id: str) -> str:
    return f"{re.sub('[-:]', '', utc_text(utc_s))}-{run_id}"


def stored_in(folder: Path, prefix: str, suffix: str) -> list[Stored]:
    """All that still bears the very name that it was given, oldest first."""
    pattern = re.compile(re.escape(prefix) + STAMP_AND_RUN + re.escape(suffix))
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (parts := pattern.fullmatch(entry.name)) and not entry.is_symlink():
                with suppress(ValueError):
                    utc_s = datetime.fromisoformat(parts[1]).timestamp()
                    found.append(Stored(utc_s, parts[2], folder / entry.name))
    return sorted(found)


def recorded_footage(results: Results, span: Span) -> VideoFile | None:
    """A span of a feed's results as video. None if no clean recording holds its beginning."""
    manifest, feed = results.manifest, results.folder.resolve().parent
    # Runs that are not on a camera's list burnt their boxes in.
    if manifest.start_utc_s is None or manifest.run not in runs_in(feed):
        return None
    videos = stored_in(feed / RECORDINGS, f"{feed.name}-", ".mp4")
    segments = [(v.path, v.utc_s - manifest.start_utc_s) for v in videos if v.run == manifest.run]
    end_s = min(span.end_s, manifest.start_s + manifest.duration_s)
    start_s = max(span.start_s, manifest.start_s)
    if start_s >= end_s or all(at_s > start_s + NAME_ROUNDING_S for _, at_s in segments):
        return None
    recorded, span = manifest.settings.view, Span(start_s, end_s)
    return VideoFile.of_segments(segments, manifest.picture_wh, recorded, results.view, span)


def runs_in(feed: Path, camera: str = "*") -> set[str]:
    """Two cameras may share a name, and so a folder. Each keeps a list of its own runs."""
    return {path.name for path in feed.glob(f".camera-{camera}/runs/*")}
