"""The TOML file that names feeds and holds their settings."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.live.addresses import Url, expand
from toolsight.stream.live.settings import MAX_FEEDS, FeedSettings, Origin, parse_origin, tidy_name
from toolsight.stream.text.reading import canonical_name, read_config


def _several(value: Any) -> Any:
    """One region or one feed needs no list around it."""
    is_list = isinstance(value, list) and not (value and isinstance(value[0], int | float))
    return value if is_list else [value]


class _Table(BaseModel):
    # A misspelt `mask` must not pass as no mask.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        folded = {canonical_name(key): value for key, value in table.items()}
        if len(folded) < len(table):
            raise ValueError("a key is given twice")
        return folded


class _Feed(_Table):
    source: str = Field(validation_alias=AliasChoices("source", "url"))
    name: str = ""
    user: str | None = Field(None, validation_alias=AliasChoices("user", "username"))
    password: str | None = None
    mirror: bool | None = None
    crop: Any = None
    mask: Annotated[list[Any], BeforeValidator(_several)] = Field(
        [], validation_alias=AliasChoices("mask", "masks")
    )
    hands_only: bool | None = None
    track: int | None = None
    network: Annotated[str, AfterValidator(canonical_name)] | None = None
    looks: float | str | None = None
    timeout: float | None = None
    loop: bool | None = None
    ca_file: Path | None = None
    ffmpeg: dict[str, str] = {}


class _File(_Table):
    format_version: Literal[1] = 1
    feed: Annotated[list[_Feed], BeforeValidator(_several)] = Field(
        validation_alias=AliasChoices("feed", "feeds"), max_length=MAX_FEEDS
    )


def read_feeds(
    path: Path, shared: FeedSettings, name_of: Callable[[Origin], str]
) -> list[tuple[FeedSettings, bool]]:
    """Each feed, and whether the file names it. Paths count from the file's folder."""
    feeds = []
    for number, entry in enumerate(read_config(path, _File).feed, 1):
        try:
            origin = _with_login(parse_origin(entry.source, path.parent), entry)
            view = replace(shared.view, **_given(entry, "mirror", "crop", "hands_only", "track"))
            feed = FeedSettings(
                tidy_name(entry.name) or name_of(origin),
                origin,
                view.with_masks(entry.mask),
                shared.timeout_s if entry.timeout is None else entry.timeout,
                shared.loop if entry.loop is None else entry.loop,
                path.parent / entry.ca_file if entry.ca_file else shared.ca_file,
                {**shared.ffmpeg, **entry.ffmpeg},
                replace(shared.detection, **_given(entry, "network", "looks")),
            )
        except ToolsightError as error:
            raise InputError(f"{path}, feed {number}: {error}") from None
        feeds.append((feed, bool(entry.name.strip())))
    return feeds


def _given(entry: _Feed, *keys: str) -> dict[str, Any]:
    return entry.model_dump(include={*keys}, exclude_none=True)


def _with_login(origin: Origin, entry: _Feed) -> Origin:
    if entry.user is None and entry.password is None:
        return origin
    if not isinstance(origin, Url):
        raise InputError("only a URL takes a user and a password")
    user, password = expand(entry.user or ""), expand(entry.password or "")
    return replace(origin, user=user or origin.user, password=password or origin.password)
