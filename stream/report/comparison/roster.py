"""The roster: who did which task in each video, and when."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import Final

from stream.errors import InputError
from stream.files import VIDEO_SUFFIXES
from stream.hands.states import Side
from stream.report.segment_rows import read_side
from stream.text.reading import Row, read_table

MAX_ROSTER_BYTES: Final = 4 << 20
HAND_COLUMNS: Final = ("dominant_hand", "handedness", "hand")
CLEAR_DAYS: Final = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
DAY_FIRST: Final = ("%d %m %Y", "%d %m %y")
MONTH_FIRST: Final = ("%m %d %Y", "%m %d %y")
TIMES: Final = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
SPREADSHEET_DAY_0: Final = datetime(1899, 12, 30)


@dataclass(frozen=True)
class Entry:
    row: Row
    person: str
    group: str
    task: str
    date: datetime | None
    dominant_hand: Side | None

    @property
    def video_parts(self) -> tuple[str, ...]:
        """The video's path without its suffix, whichever slashes it was typed with."""
        path = PureWindowsPath(folded(self.row["video"]))
        return (*path.parent.parts, path.stem if path.suffix in VIDEO_SUFFIXES else path.name)


def folded(text: str) -> str:
    """Equal for names that differ only in case, spacing or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_roster(path: Path) -> list[Entry]:
    rows = list(read_table(path, ("video", "person"), MAX_ROSTER_BYTES))
    if not rows:
        raise InputError(f"{path} names no video")
    spellings: dict[tuple[str, str], str] = {}
    entries = []
    for row, date in zip(rows, _dates(rows), strict=True):
        if blank := [column for column in ("video", "person") if not row[column]]:
            raise row.error(f"{blank[0]} is blank")
        person, group, task = (
            spellings.setdefault(
                (column, folded(row[column]).rstrip(".")), " ".join(row[column].split())
            )
            for column in ("person", "group", "task")
        )
        hand = next((read_side(row, column) for column in HAND_COLUMNS if row[column]), None)
        entries.append(Entry(row, person, group, task, date, hand))
    return entries


def _dates(rows: Sequence[Row]) -> list[datetime | None]:
    """Whether the day or the month comes first is read from the whole column, never guessed."""
    readings = {}
    for row in rows:
        if (text := row["date"]) and text not in readings:
            readings[text] = _date(text, DAY_FIRST), _date(text, MONTH_FIRST)
            if not any(readings[text]):
                raise row.error(f"{text!r} is not a date: write it as 2025-03-31")
    orders = [order for order in (0, 1) if all(both[order] for both in readings.values())]
    if len(orders) != 1:
        for row in rows:
            if len(set(readings.get(row["date"], ()))) == 2:
                raise row.error(
                    f"in {row['date']!r}, the day or the month may come first: "
                    "write dates as 2025-03-31"
                )
    return [readings[row["date"]][orders[0]] if row["date"] else None for row in rows]


def _date(text: str, numeric_days: tuple[str, ...]) -> datetime | None:
    if re.fullmatch(r"[3-6][0-9]{4}", text):
        return SPREADSHEET_DAY_0 + timedelta(int(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None)
    words = re.sub(r"[-/.,\s]+", " ", text).strip()
    for day in (*CLEAR_DAYS, *numeric_days):
        for time in TIMES if ":" in words else TIMES[:1]:
            with suppress(ValueError):
                return datetime.strptime(words, day + time)
    return None


def match_results(entries: Sequence[Entry], folders: Sequence[Path]) -> dict[Path, Entry]:
    """An entry belongs to the results folder whose path ends most like its video's."""
    by_name: dict[str, list[Path]] = {}
    for folder in folders:
        by_name.setdefault(folded(folder.resolve().name), []).append(folder)
    matched: dict[Path, Entry] = {}
    for entry in entries:
        parts = entry.video_parts
        likeness = {folder: _shared_ending(parts, folder) for folder in by_name.get(parts[-1], ())}
        best = [folder for folder, shared in likeness.items() if shared == max(likeness.values())]
        if len(best) > 1:
            raise entry.row.error(
                f"{entry.row['video']!r} may mean {best[0]} or {best[1]}: name its folder too"
            )
        for folder in best:
            rival = _shared_ending(matched[folder].video_parts, folder) if folder in matched else 0
            if rival == likeness[folder]:
                raise entry.row.error(f"line {matched[folder].row.line} names {folder} too")
            if rival < likeness[folder]:
                matched[folder] = entry
    return matched


def _shared_ending(parts: Sequence[str], folder: Path) -> int:
    pairs = zip(reversed(parts), reversed(folder.resolve().parts), strict=False)
    return [*(part == folded(own) for part, own in pairs), False].index(False)
