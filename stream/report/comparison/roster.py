"""The roster: a table of who did which task in each video, and when."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.figures.details import RATING, checked_details, rating_value
from toolsight.stream.settings.analysis import parse_time
from toolsight.stream.text.reading import Row, read_table
from toolsight.stream.tracking.series import Interval

MAX_ROSTER_BYTES: Final = 4 << 20
HAND_COLUMNS: Final = ("dominant_hand", "handedness", "hand")
PLACE_COLUMNS: Final = ("video", "start", "end", "case", "moved_to", "")
RATING_SCALES: Final = ("osats", "grs", "goals", "gears")
CLEAR_DAYS: Final = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
DAY_FIRST: Final = ("%d %m %Y", "%d %m %y")
MONTH_FIRST: Final = ("%m %d %Y", "%m %d %y")
TIMES: Final = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
SPREADSHEET_DAY_0: Final = datetime(1899, 12, 30)


@dataclass(frozen=True)
class Entry:
    row: Row
    values: dict[str, str]
    """As a `CaseDetails` edit holds them."""
    span: Interval | None = None
    """A case of its own; an end that is left blank is infinite."""
    case_number: int | None = None


def read_roster(path: Path) -> tuple[list[Entry], list[str]]:
    """The lines that can be used, and an error for each of the others.

    A line with a bad date is used without it.
    """
    rows = list(read_table(path, ("video", "person"), MAX_ROSTER_BYTES))
    if not rows:
        raise InputError(f"{path} names no video")
    dates, problems = _dates(rows)
    entries = []
    for row in rows:
        try:
            entries.append(_entry(row, dates.get(row["date"])))
        except InputError as error:
            problems.append(str(error))
    return entries, problems


def _entry(row: Row, date: datetime | None) -> Entry:
    if blank := [column for column in ("video", "person") if not row[column]]:
        raise row.error(f"{blank[0]} is blank")
    typed = {
        _key(column, text): text
        for column, text in row.cells.items()
        if text and column not in (*PLACE_COLUMNS, "date")
    }
    if date:
        typed["date"] = date.isoformat()
    number = None
    if numbered := re.fullmatch(r"([0-9]{1,9})([.,]0+)?", row["case"]):
        number = int(numbered[1])
    elif row["case"]:
        typed.setdefault("name", row["case"])
    try:
        return Entry(row, checked_details(typed), _span(row), number)
    except (InputError, SettingsError) as error:
        raise row.error(str(error)) from None


def _key(column: str, text: str) -> str:
    if column in HAND_COLUMNS:
        return "dominant_hand"
    scale = column.removeprefix("rating_")
    is_rating = scale != column or scale.partition("_")[0] in RATING_SCALES
    if is_rating and rating_value(text) is not None:
        return RATING + (scale.upper() if scale in RATING_SCALES else scale)
    return column


def _span(row: Row) -> Interval | None:
    if not row["start"] and not row["end"]:
        return None
    start_s = parse_time(row["start"].replace(",", ".")) if row["start"] else 0.0
    end_s = parse_time(row["end"].replace(",", ".")) if row["end"] else math.inf
    if not 0 <= start_s < end_s:
        raise InputError("the end must come after the start")
    return Interval(start_s, end_s)


def _dates(rows: Sequence[Row]) -> tuple[dict[str, datetime | None], list[str]]:
    """By their text. Whether the day or the month comes first is read from all, never guessed."""
    first_rows = {row["date"]: row for row in reversed(rows) if row["date"]}
    readings = {text: (_date(text, DAY_FIRST), _date(text, MONTH_FIRST)) for text in first_rows}
    valid = [both for both in readings.values() if any(both)]
    orders = [order for order in (0, 1) if all(both[order] for both in valid)]
    dates, problems = {}, []
    for text, row in sorted(first_rows.items(), key=lambda entry: entry[1].line):
        both = readings[text]
        if not any(both):
            problems.append(str(row.error(f"{text!r} is not a date: write it as 2025-03-31")))
        elif len(orders) != 1 and both[0] != both[1]:
            cause = f"in {text!r}, the day or the month may come first: write dates as 2025-03-31"
            problems.append(str(row.error(cause)))
        else:
            dates[text] = both[orders[0]] if orders else both[0]
    return dates, problems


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
