"""Keeps a new data set or evaluation from mixing with, or replacing, an earlier one."""

from pathlib import Path

from toolsight.stream.errors import OutputError


def require_empty_folder(folder: Path) -> None:
    """The folder need not exist."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} is not an empty folder: choose another")
