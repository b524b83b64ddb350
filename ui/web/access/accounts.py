"""Who may log in, and who has."""

import hmac
import secrets
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from toolsight.stream.errors import SettingsError
from toolsight.stream.text.reading import read_text

IDLE_LIMIT_S: Final = 12 * 3600
FAILURES_A_MINUTE: Final = 10


def read_passwords(login: str | None, users: Path | None) -> dict[str, str]:
    """From one NAME:PASSWORD, and from a file with one on each line."""
    lines = {"the login": login} if login else {}
    if users:
        numbered = enumerate(read_text(users).splitlines(), 1)
        listed = {f"{users}, line {number}": line for number, line in numbered if line.strip()}
        if not listed:
            raise SettingsError(f"{users} names no user")
        lines |= listed
    passwords: dict[str, str] = {}
    for place, line in lines.items():
        name, _, password = (part.strip() for part in line.partition(":"))
        if not (name and password):
            raise SettingsError(f"{place} is not NAME:PASSWORD")
        if passwords.setdefault(name.casefold(), password) != password:
            raise SettingsError(f"{place} gives {name} a second password")
    return passwords


class Accounts:
    """Used on the event loop alone. A restart logs everyone out."""

    def __init__(self, passwords: Mapping[str, str]) -> None:
        self._passwords = passwords
        self._last_used: dict[str, float] = {}
        self._failures: deque[tuple[float, str]] = deque()

    def must_wait(self, address: str) -> bool:
        while self._failures and self._failures[0][0] < time.monotonic() - 60:
            self._failures.popleft()
        return sum(address == known for _, known in self._failures) >= FAILURES_A_MINUTE

    def log_in(self, name: str, password: str, address: str) -> str | None:
        """A new session's token, or None."""
        wanted = self._passwords.get(name.strip().casefold()) or secrets.token_hex()
        if not hmac.compare_digest(password.encode(), wanted.encode()):
            self._failures.append((time.monotonic(), address))
            return None
        self._last_used = {key: at for key, at in self._last_used.items() if _is_recent(at)}
        token = secrets.token_urlsafe()
        self._last_used[token] = time.monotonic()
        return token

    def log_out(self, token: str) -> None:
        self._last_used.pop(token, None)

    def admits(self, token: str) -> bool:
        if not self._passwords:
            return True
        if token not in self._last_used or not _is_recent(self._last_used[token]):
            return False
        self._last_used[token] = time.monotonic()
        return True


def _is_recent(moment: float) -> bool:
    return time.monotonic() - moment < IDLE_LIMIT_S
