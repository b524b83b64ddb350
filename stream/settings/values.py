"""Turns what callers bring into the plain values that settings hold."""

from typing import Any

from toolsight.stream.errors import SettingsError


def store(frozen: object, **fields: object) -> None:
    """Callers bring lists, generators and NumPy numbers; settings are hashed, reread and saved."""
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)


def seconds(given: Any, name: str) -> float:
    try:
        return float(given)
    except (TypeError, ValueError):
        raise SettingsError(f"the {name} must be a number of seconds, not {given!r}") from None
