"""The files of a results folder."""

from typing import Final

FORMAT_VERSION: Final = 2

MANIFEST: Final = "manifest.json"
OBSERVATIONS: Final = "observations.bin"
EDITS: Final = "edits.jsonl"
FOOTAGE: Final = "footage.mp4"
"""Only in a case that was cut from a live feed."""

# All of these can be made again from those above.
STATES: Final = "states.bin"
HANDS: Final = "hands.csv"
SEGMENTS: Final = "segments.csv"
SUMMARY: Final = "summary.json"
REPORT: Final = "report.html"
VIDEO: Final = "annotated.mp4"
OUTDATED_VIDEO: Final = "annotated.outdated.mp4"
VIDEOS: Final = (VIDEO, OUTDATED_VIDEO)

HANDS_COLUMNS: Final = (
    *("frame", "time", "hand", "tool", "confidence"),
    *("x1", "y1", "x2", "y2", "source"),
)
SEGMENTS_COLUMNS: Final = ("hand", "tool", "start", "end", "start_frame", "end_frame")
