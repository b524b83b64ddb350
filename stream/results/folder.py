"""A results folder: the names of its files, and reading it back."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, cast

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, BoxSource, Hand, HandState, Observation
from toolsight.stream.results.observations import read_observations
from toolsight.stream.text.reading import Row, canonical_name, read_table, read_text

FORMAT_VERSION: Final = 1
HANDS: Final = "hands.csv"
SEGMENTS: Final = "segments.csv"
SUMMARY: Final = "summary.json"
OBSERVATIONS: Final = "observations.bin"
VIDEO: Final = "annotated.mp4"
OUTDATED_VIDEO: Final = "annotated.outdated.mp4"
VIDEOS: Final = (VIDEO, OUTDATED_VIDEO)
REPORT: Final = "report.html"

BOX_COLUMNS: Final = ("x1", "y1", "x2", "y2")
HANDS_COLUMNS: Final = ("frame", "time", "hand", "tool", "confidence", *BOX_COLUMNS, "source")
SEGMENTS_COLUMNS: Final = ("hand", "tool", "start", "end", "start_frame", "end_frame")
MAX_HANDS_BYTES: Final = 1 << 30
"""Over 36 hours at 60 frames a second."""


class Results:
    """What `analyze` or `live` wrote for one video."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        path = self.folder / SUMMARY
        if not path.is_file():
            raise InputError(f"{self.folder} is not a results folder: it has no {SUMMARY}")
        try:
            self.summary: dict[str, Any] = json.loads(read_text(path))
            newer = self.summary["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{path} is damaged, or is not toolsight's summary") from None
        if newer:
            raise InputError(f"{self.folder} was written by a newer toolsight: upgrade to read it")

    def observations(self) -> Iterator[Observation | None]:
        """The detector's own output; None stands for an outage."""
        return read_observations(self.folder / OBSERVATIONS)

    def states(self) -> Iterator[HandState]:
        """The rows of hands.csv, a frame at a time."""
        rows = read_table(self.folder / HANDS, HANDS_COLUMNS, MAX_HANDS_BYTES)
        for left, right in zip(rows, rows, strict=False):
            hands = _hand(left), _hand(right)
            if (hands[0].side, hands[1].side) != SIDES or left["frame"] != right["frame"]:
                raise right.error("each frame needs a left row and then a right row")
            yield HandState(int(left.number("frame")), left.number("time"), *hands)


def _hand(row: Row) -> Hand:
    side, source = row["hand"].lower(), row["source"].lower()
    if side not in SIDES or source not in ("detected", "imputed", "absent"):
        raise row.error(f"unknown hand or source: {side!r}, {source!r}")
    box = None
    if source != "absent":
        box = row.number("x1"), row.number("y1"), row.number("x2"), row.number("y2")
    tool = canonical_name(row["tool"]) or None
    return Hand(side, tool, row.number("confidence"), box, cast(BoxSource, source))
