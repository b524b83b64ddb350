"""A feed's recordings, which their names tie to its results by time and by run."""

import os
import re
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.results.folder import Results
from toolsight.stream.settings.analysis import Span
from toolsight.stream.text.times import utc_text
from toolsight.stream.tracking.edits import CaseDetails
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import cover_video

RECORDINGS: Final = "recordings"
ANNOTATED: Final = "annotated"
STAMP_AND_RUN: Final = r"(\d{8}T\d{6}\.\d{3}Z)-([0-9a-f]{8})"
NAME_ROUNDING_S: Final = 0.002
WRITING_S: Final = 30.0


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


def cover_recordings(results: Results) -> list[str]:
    """Paints the masks that were added to a feed's results into its recordings of that time.

    Returns what may still show the masked pixels, in words for the user.
    """
    manifest, feed = results.manifest, results.folder.resolve().parent
    if manifest.start_utc_s is None or manifest.source or results.view == manifest.settings.view:
        return []
    start_utc_s, left = manifest.start_utc_s + manifest.start_s, []
    # A run that has gone on to other results may still be adding to its newest recording.
    runs = [later.run for later in stored_in(feed, "", "") if later.utc_s > start_utc_s + 1]
    for kind in RECORDINGS, ANNOTATED:
        own = [v for v in stored_in(feed / kind, f"{feed.name}-", ".mp4") if v.run == manifest.run]
        first = max(0, sum(video.utc_s <= start_utc_s + NAME_ROUNDING_S for video in own) - 1)
        for utc_s, _, path in own[first:]:
            if utc_s >= start_utc_s + manifest.duration_s:
                break
            written = path.stat()
            is_fresh = path == own[-1].path and time.time() - written.st_mtime < WRITING_S
            if is_fresh and manifest.run in runs:
                left.append(f"{path} is still being recorded, and does not get the mask")
                continue
            cover_video(path, manifest.picture_wh, manifest.settings.view, results.view)
            os.utime(path, (written.st_atime, written.st_mtime))  # Retention goes by its age.
    moved = [e.values.get("moved_to") for e in results.edits() if isinstance(e, CaseDetails)]
    cases = dict.fromkeys(filter(None, moved))
    return left + [f"the case {name} has a clip of its own: add the mask there" for name in cases]


def runs_in(feed: Path, camera: str = "*") -> set[str]:
    """Two cameras may share a name, and so a folder. Each keeps a list of its own runs."""
    return {path.name for path in feed.glob(f".camera-{camera}/runs/*")}
