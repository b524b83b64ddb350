"""Sources as given on a command line, to named feeds."""

import itertools
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolsight.stream.errors import SettingsError
from toolsight.stream.live.addresses import SCHEME, VARIABLE, Url
from toolsight.stream.live.settings import (
    MAX_FEEDS,
    NOT_IN_FILE_NAMES,
    FeedSettings,
    LocalCamera,
    Origin,
    parse_origin,
    tidy_name,
)

Source = str | int | os.PathLike[str] | FeedSettings
"""A URL, a camera's number, a video file, `NAME=` before any of these, or a TOML feeds file."""


def list_feeds(sources: Iterable[Source], **shared: Any) -> list[FeedSettings]:
    """The settings of each feed, under a name of its own. No camera is opened.

    Args:
        sources: URLs, camera numbers, files, feeds files or `FeedSettings`. `NAME=` may come first.
        shared: Fields of `FeedSettings`, for the feeds that do not set their own.
    """
    found = [feed for source in sources for feed in _feeds_of(source, shared)]
    if not 0 < len(found) <= MAX_FEEDS:
        raise SettingsError(f"give 1 to {MAX_FEEDS} feeds, not {len(found)}")
    taken: set[str] = set()
    for feed, named in found:
        # Without regard to case, as names become folders on Windows and macOS too.
        if named and feed.file_name.casefold() in taken:
            raise SettingsError(f"two feeds are named {feed.name}")
        taken.update([feed.file_name.casefold()] * named)
    return [feed if named else _with_free_name(feed, taken) for feed, named in found]


def _feeds_of(source: Source, shared: dict[str, Any]) -> list[tuple[FeedSettings, bool]]:
    """Each with whether the user chose its name."""
    if isinstance(source, FeedSettings):
        return [(source, True)]
    name, rest = _split_name(str(source))
    origin = parse_origin(rest)
    if isinstance(origin, Path) and origin.suffix.lower() == ".toml":
        from toolsight.stream.live.feeds_file import read_feeds

        return read_feeds(origin, FeedSettings("feed", origin, **shared), _name_of)
    return [(FeedSettings(name or _name_of(origin), origin, **shared), bool(name))]


def _split_name(text: str) -> tuple[str, str]:
    """`Room 1 = rtsp://host` -> both sides. Addresses and paths may hold an `=` of their own."""
    name, equals, rest = (part.strip() for part in text.partition("="))
    if not equals or "://" in name or os.path.isfile(text):  # noqa: PTH113
        return "", text
    is_camera = SCHEME.match(rest) or VARIABLE.match(rest) or re.match(r"\d+$|camera:|/dev/", rest)
    if is_camera or os.path.isfile(rest) or not NOT_IN_FILE_NAMES.search(name):  # noqa: PTH113
        return tidy_name(name), rest
    return "", text


def _name_of(origin: Origin) -> str:
    """Never from a URL's path, which may be a secret."""
    if isinstance(origin, Url):
        text = origin.host or f"{origin.scheme}-{origin.port}"
    elif isinstance(origin, LocalCamera):
        text = f"camera-{Path(origin.wanted).name}"
    else:
        text = origin.stem
    return re.sub(r"[^\w.]+", "-", tidy_name(text))[:40].strip(".-") or "feed"


def _with_free_name(feed: FeedSettings, taken: set[str]) -> FeedSettings:
    names = itertools.chain([feed.name], (f"{feed.name}-{n}" for n in itertools.count(2)))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return replace(feed, name=name)
