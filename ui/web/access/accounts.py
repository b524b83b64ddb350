"""Who has logged in."""

import hmac
import logging
import secrets
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Final
from urllib.parse import quote, unquote

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json
from toolsight.ui.web.access.users import Users, name_key, tidy

IDLE_LIMIT_S: Final = 12 * 3600
KEPT_IDLE_LIMIT_S: Final = 30 * 24 * 3600
SAVE_EVERY_S: Final = 3600
FAILURES_A_MINUTE: Final = 10

log = logging.getLogger("toolsight")


@dataclass
class Login:
    used_at: float
    kept: bool
    """It outlasts a restart, as a wall display's must."""

    @property
    def is_recent(self) -> bool:
        return time.time() - self.used_at < (KEPT_IDLE_LIMIT_S if self.kept else IDLE_LIMIT_S)


class Accounts:
    """Used on the event loop alone.

    A login is filed under a hash of its token and its user's password. So it ends with that
    password, and the file of kept logins gives away neither.
    """

    def __init__(self, users: Users, kept_file: Path) -> None:
        self._users, self._kept_file = users, kept_file
        self._logins: dict[str, Login] = {}
        with suppress(InputError):
            self._logins = read_config(kept_file, dict[str, Login])
        self._saved_at = 0.0
        self._failures: deque[tuple[float, str]] = deque()

    def must_wait(self, address: str) -> bool:
        while self._failures and self._failures[0][0] < time.monotonic() - 60:
            self._failures.popleft()
        return sum(address == known for _, known in self._failures) >= FAILURES_A_MINUTE

    def log_in(self, name: str, password: str, address: str, kept: bool) -> str | None:
        """A new login's token, or None."""
        wanted = self._users.password_of(name) or secrets.token_hex()
        if not hmac.compare_digest(tidy(password).encode(), wanted.encode()):
            self._failures.append((time.monotonic(), address))
            return None
        self._logins = {key: login for key, login in self._logins.items() if login.is_recent}
        token = f"{secrets.token_urlsafe()}.{quote(name_key(name), safe='')}"
        self._logins[_key(token, wanted)] = Login(time.time(), kept)
        if kept:
            self._save()
        return token

    def log_out(self, token: str) -> None:
        if (login := self._logins.pop(self._key_of(token), None)) and login.kept:
            self._save()

    def admits(self, token: str, in_use: bool = True) -> bool:
        """A page that only asks whether the server is there is not `in_use`."""
        login = self._logins.get(self._key_of(token))
        if not (login and login.is_recent):
            return False
        if in_use:
            login.used_at = time.time()
            if login.kept and login.used_at > self._saved_at + SAVE_EVERY_S:
                self._save()
        return True

    def _key_of(self, token: str) -> str:
        password = self._users.password_of(user_of(token))
        return _key(token, password) if password else ""

    def _save(self) -> None:
        self._saved_at = time.time()
        kept = {key: asdict(login) for key, login in self._logins.items() if login.kept}
        try:
            self._kept_file.parent.mkdir(parents=True, exist_ok=True)
            write_json(self._kept_file, kept)
        except (OSError, ToolsightError) as error:
            log.warning("logins cannot be kept over a restart: %s", error)


def user_of(token: str) -> str:
    return unquote(token.partition(".")[2])


def _key(token: str, password: str) -> str:
    return hmac.new(token.encode(), password.encode(errors="replace"), "sha256").hexdigest()
