"""The roster: who did which task in each video, and when."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import Final

from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import Side
from toolsight.stream.report.segment_rows import read_side
from toolsight.stream.text.reading import Row, read_table

MAX_ROSTER_BYTES: Final = 4 << 20
HAND_COLUMNS: Final = ("dominant_hand", "handedness", "hand")
CLEAR_DAYS: Final = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
DAY_FIRST: Final = ("%d %m %Y", "%d %m %y")
MONTH_FIRST: Final = ("%m %d %Y", "%m %d %y")
TIMES: Final = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
SPREADSHEET_DAY_0: Final = datetime(1899, 12, 30)

SplitPath = tuple[tuple[str, ...], str]
"""A path's folded parts, and apart from them its video suffix, if any."""


@dataclass(frozen=True)
class Entry:
    row: Row
    person: str
    group: str
    task: str
    date: datetime | None
    dominant_hand: Side | None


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


def match_results(
    entries: Sequence[Entry], folders: Sequence[Path], videos: Mapping[Path, str] | None = None
) -> dict[Path, Entry]:
    """An entry belongs to the results whose folder's or video's path ends most like its own.

    `videos` holds each folder's source, as `a/x.mp4` and `b/x.mp4` give the folders `x` and `x-2`.
    """
    by_name: dict[str, list[tuple[Path, SplitPath]]] = {}
    for folder in folders:
        known = [(tuple(map(folded, folder.resolve().parts)), "")]
        known += [_split_path(videos[folder])] if videos and videos.get(folder) else []
        for path in known:
            by_name.setdefault(path[0][-1], []).append((folder, path))

    claims = []
    for entry in entries:
        wanted = _split_path(entry.row["video"])
        offers = [(_likeness(wanted, path), f) for f, path in by_name.get(wanted[0][-1], ())]
        if offers:
            top = max(likeness for likeness, _ in offers)
            claims.append((top[0], entry, list(dict.fromkeys(f for to, f in offers if to == top))))

    held: dict[Path, tuple[int, Entry]] = {}
    for likeness, entry, best in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if all(folder in held and held[folder][0] > likeness for folder in best):
            continue  # Other lines fit these better, so this line's video has no results.
        if len(best) > 1:
            raise entry.row.error(
                f"{entry.row['video']!r} may mean {best[0]} or {best[1]}: name its folder too"
            )
        if best[0] in held:
            raise entry.row.error(f"line {held[best[0]][1].row.line} names {best[0]} too")
        held[best[0]] = likeness, entry
    return {folder: held[folder][1] for folder in sorted(held, key=lambda f: held[f][1].row.line)}


def _split_path(text: str) -> SplitPath:
    """Whichever slashes it was typed with."""
    path = PureWindowsPath(folded(text))
    suffix = path.suffix if path.suffix in VIDEO_SUFFIXES else ""
    return (*path.parent.parts, path.name.removesuffix(suffix)), suffix


def _likeness(one: SplitPath, other: SplitPath) -> tuple[int, bool]:
    """How many parts they share at their ends, then whether their suffixes agree."""
    pairs = zip(reversed(one[0]), reversed(other[0]), strict=False)
    return [*(a == b for a, b in pairs), False].index(False), one[1] == other[1]
