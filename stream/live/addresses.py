"""URLs as people type them, kept so that a password cannot be printed by accident."""

import os
import re
from dataclasses import dataclass, field
from typing import Final
from urllib.parse import quote, unquote

from toolsight.stream.errors import SettingsError

MAX_URL_LENGTH: Final = 4000
SCHEME: Final = re.compile(r"([A-Za-z][A-Za-z0-9]{1,11})://")
VARIABLE: Final = re.compile(r"\$\{(\w+)\}")
PLACE: Final = re.compile(r"(\[[0-9A-Za-z:.%]+\]|[\w.-]*)(?::([0-9]{1,5}))?([/?#].*)?")
MAY_HOLD_A_PATH: Final = re.compile(r"(^[^:]*:\d{2,5}|@[\w-]+[.:][\w.:-]+|@localhost)/|/.*\?.*=")
"""Matches a login that reads as well as a host, followed by a path with an `@` in it."""


@dataclass(frozen=True)
class Url:
    """Prints as scheme, host and port. Some cameras take their password in the path."""

    scheme: str
    host: str
    port: int | None = None
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    rest: str = field(default="", repr=False)
    """The path and the query."""

    def __str__(self) -> str:
        return f"{self.scheme}://{self._place}"

    def with_secrets(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@"
        return f"{self.scheme}://{login * bool(self.user or self.password)}{self._place}{self.rest}"

    @property
    def _place(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port is None else f"{host}:{self.port}"


def parse_url(text: str) -> Url | None:
    """None without a scheme. `${NAME}` is read from the environment. No error quotes the text."""
    text = text.strip()
    if VARIABLE.fullmatch(text):
        return _parse(expand(text).strip(), variables=False)
    return _parse(text, variables=True)


def expand(text: str) -> str:
    return VARIABLE.sub(lambda found: _variable(found[1]), text)


def _variable(name: str) -> str:
    if name not in os.environ:
        raise SettingsError(f"the environment variable {name} is not set")
    return os.environ[name]


def _parse(text: str, variables: bool) -> Url | None:
    if not (found := SCHEME.match(text)):
        return None
    scheme, text = found[1].lower(), text[found.end() :]
    if len(text) > MAX_URL_LENGTH or not text.isprintable():
        raise SettingsError(f"an address must be one line of at most {MAX_URL_LENGTH} characters")
    login, _, place = text.rpartition("@")
    # SRT has no login, and a user's name has no slash: such an `@` belongs to the path.
    if scheme == "srt" or re.match(r"(\[.*\])?[^:]*[/?]", login):
        login, place = "", text
    elif MAY_HOLD_A_PATH.search(login):
        raise SettingsError(
            f"it is unclear where the password ends in this {scheme} address: "
            "write an @ that does not precede the host as %40, and a / in the password as %2F"
        )
    user, _, password = login.partition(":")
    if variables:
        # A variable's value is literal, while typed text may be percent-encoded.
        user, password = (
            VARIABLE.sub(lambda found: _variable(found[1]).replace("%", "%25"), part)
            for part in (user, password)
        )
        place = expand(place)
    parts = PLACE.fullmatch(place)
    if not parts or int(parts[2] or 0) > 65535 or not (parts[1] or parts[2]):
        raise SettingsError(
            f"this {scheme} address has no valid host and port: "
            f"write {scheme}://user:password@host:port/path"
        )
    port = int(parts[2]) if parts[2] else None
    return Url(scheme, parts[1].strip("[]"), port, unquote(user), unquote(password), parts[3] or "")
