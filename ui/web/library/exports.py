"""The files that can be downloaded of a recording."""

from pathlib import Path
from typing import Final

from toolsight.stream.results import names
from toolsight.stream.results.folder import Results
from toolsight.stream.timelines import Format
from toolsight.ui.web.library.media import Media
from toolsight.ui.web.library.recording import Recording

TABLES: Final = {
    names.REPORT: "Report",
    names.SEGMENTS: "Timeline table",
    names.HANDS: "Frame table",
    names.SUMMARY: "Summary",
}
RECORD: Final = (names.MANIFEST, names.OBSERVATIONS, names.STATES, names.EDITS)
"""With these, the archive is a results folder that can be edited and rebuilt elsewhere."""
ARCHIVE: Final = "results.zip"
TIMELINES: Final[dict[str, tuple[Format, str]]] = {
    "timeline.boris": ("boris", "BORIS"),
    "timeline.eaf": ("elan", "ELAN"),
    "timeline.left.txt": ("vts", "T# file, left hand"),
    "timeline.right.txt": ("vts", "T# file, right hand"),
}


def offered(results: Results, media: Media) -> dict[str, dict[str, str]]:
    """Titles by file, under headings."""
    video = {names.VIDEO: "Video with boxes"} if media.source or results.video_path() else {}
    return {
        "Results": TABLES | video | {ARCHIVE: "Results folder, as a zip"},
        "The timeline for": {file: title for file, (_, title) in TIMELINES.items()},
    }


def exported_files(recording: Recording, record: bool = False) -> list[Path]:
    """Up to date with every edit. A video is among them only where one is stored."""
    recording.export()
    results = recording.results
    files = [*map(results.path, (*TABLES, *RECORD) if record else TABLES), results.video_path()]
    return [file for file in files if file and file.is_file()]
