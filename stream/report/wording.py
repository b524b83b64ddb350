"""Times, numbers and tools as people read them, on a page or in a terminal."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Final

from toolsight.stream.hands.colours import tool_colour

MISSING: Final = "\N{EN DASH}"


def clock(seconds: float | None) -> str:
    """A moment, as a player shows it: `1:05`, or `2:01:05` from an hour on."""
    if seconds is None:
        return MISSING
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def duration(seconds: float | None) -> str:
    """`4.2 s`, `1 min 05 s` or `2 h 01 min`."""
    if seconds is None:
        return MISSING
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        return "{} min {:02} s".format(*divmod(round(seconds), 60))
    return "{} h {:02} min".format(*divmod(round(seconds / 60), 60))


def number(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def count(value: float | None) -> str:
    """A median of counts may lie between two."""
    return number(value, 1).removesuffix(".0")


def plural(amount: int, noun: str, nouns: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else nouns or f'{noun}s'}"


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def tool_name(tool: str | None) -> str:
    return (tool or "unknown").replace("_", " ")


def networks_used(shares: Mapping[str, float]) -> str:
    """`the fast network`, or both with their shares of the time."""
    if len(shares) == 1:
        return f"the {next(iter(shares))} network"
    return " and ".join(f"the {name} network ({percent(share)})" for name, share in shares.items())


def file_stem(name: str) -> str:
    """A name that a person typed, made safe to name a file by."""
    return "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", name)))[:50] or "unnamed"


def hex_colour(tool: str | None) -> str:
    return "#" + bytes(tool_colour(tool)).hex()


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A plain table, without the columns that are blank."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = zip(*columns, strict=True)
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
