"""Files that are whole or absent, and table cells that stay text."""

import csv
import errno
import json
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from toolsight.stream.errors import OutputError, first_line


def spreadsheet_text(text: str) -> str:
    """Guards text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns a full disk, a read-only folder or a file in the way into an `OutputError`."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{folder} cannot be written: {first_line(error)}") from error


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of names, would survive a power cut."""
    try:
        handle = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    except PermissionError:  # Windows opens no folder.
        return
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network disks cannot.
            raise
    finally:
        os.close(handle)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that becomes `path` only if the block succeeds."""
    scratch = path.with_name(f".{os.getpid()}-{threading.get_native_id()}.{path.name}")
    try:
        yield scratch
        sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def json_text(content: object) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def write_json(path: Path, content: object) -> None:
    write_text(path, json_text(content))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Pass numbers as numbers: text that starts with a minus sign is guarded."""
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        for row in (header, *rows):
            writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in row)
