"""Who may log in: one NAME:PASSWORD, and a file with one on each line."""

import logging
import re
import time
import unicodedata
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.text.reading import read_text

MIN_PASSWORD_LENGTH: Final = 8
COMMENT_MARKS: Final = ("#", ";", "//")
READ_EVERY_S: Final = 1.0

log = logging.getLogger("toolsight")


def name_key(name: str) -> str:
    return tidy(name).casefold()


def tidy(text: str) -> str:
    """One spelling for accents, whichever keyboard or editor wrote them."""
    return unicodedata.normalize("NFC", text).strip()


class Users:
    """Follows the file, so that a user who is taken out of it needs no restart to be gone."""

    def __init__(self, login: str | None, file: Path | None) -> None:
        self._login, self._file = login, file
        self._passwords, self._problems = self._read()
        if self._problems:
            raise SettingsError(self._problems[0])
        self._read_at = time.monotonic()

    def password_of(self, name: str) -> str | None:
        if self._file and time.monotonic() > self._read_at + READ_EVERY_S:
            # A line that has gone wrong locks out its own user, and nobody else.
            self._passwords, problems = self._read()
            for problem in problems:
                if problem not in self._problems:
                    log.warning("%s", problem)
            self._problems, self._read_at = problems, time.monotonic()
        return self._passwords.get(name_key(name))

    def _read(self) -> tuple[dict[str, str], list[str]]:
        lines = {"the login": self._login} if self._login else {}
        problems: list[str] = []
        if self._file:
            try:
                lines |= _listed(self._file)
            except InputError as error:
                problems.append(str(error))
        passwords: dict[str, str] = {}
        for place, line in lines.items():
            name, _, password = map(tidy, line.partition(":"))
            if problem := _problem_with(name, password, in_file=line is not self._login):
                problems.append(f"{place} {problem}")
            elif passwords.setdefault(name_key(name), password) != password:
                problems.append(f"{place} gives {name} a second password")
        return passwords, problems


def _listed(file: Path) -> dict[str, str]:
    lines = {
        f"{file}, line {number}": line
        for number, line in enumerate(map(tidy, read_text(file).split("\n")), 1)
        if line and not line.startswith(COMMENT_MARKS)
    }
    if not lines:
        raise InputError(f"{file} names no user")
    return lines


def _problem_with(name: str, password: str, in_file: bool) -> str | None:
    if not (name and password):
        return "is not NAME:PASSWORD"
    # Any other mark was most likely meant to switch the account off.
    if not re.match(r"\w", name):
        return "has a name that does not begin with a letter or digit; a comment begins with #"
    if in_file and re.search(r"\s#", password):
        return "has a # after a space: a comment needs a line of its own"
    if len(password) < MIN_PASSWORD_LENGTH:
        return f"has a password that is shorter than {MIN_PASSWORD_LENGTH} characters"
    return None
