"""The check that a setting lies within its limits."""

from toolsight.stream.errors import SettingsError


def require_between(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise SettingsError(f"{name} must be from {least:,} to {most:,}, not {value}")
