"""Several files replaced in one step, whatever kills the process or the machine.

One rename moves the new files into the folder as `PENDING`, and from then on they count. They go
to their places one by one, and whoever opens the folder next finishes what a kill interrupted.
"""

import itertools
import json
import logging
import shutil
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final

from toolsight.stream.results import names
from toolsight.stream.text.writing import replacing, sync

PENDING: Final = ".pending"
PLAN: Final = ".plan"


def checksum(path: Path) -> int | None:
    """None for a file that is not there."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        total = 0
        while block := file.read(1 << 20):
            total = zlib.crc32(block, total)
        return total
    return None


def sync_all(folder: Path) -> None:
    for path in (*folder.iterdir(), folder):
        sync(path)


def commit(
    new: Path, folder: Path, remove: Collection[str], replaces: Mapping[str, int | None]
) -> None:
    """Hold the folder's `CHANGING` lock.

    `replaces` has the checksums of files that people edit: one that changes meanwhile stays.
    """
    (new / PLAN).write_text(json.dumps([list(remove), dict(replaces)]), encoding="utf-8")
    sync_all(new)
    if not finish_commit(folder):  # What another program holds open is still waiting.
        for waiting in (folder / PENDING).iterdir():
            if not (new / waiting.name).exists():
                link_or_copy(waiting, new / waiting.name)
        shutil.rmtree(folder / PENDING)
    new.rename(folder / PENDING)
    sync(folder)
    if not finish_commit(folder):
        logging.getLogger("toolsight").warning(
            "%s: another program holds a file open; it is replaced when toolsight next opens it",
            folder,
        )


def finish_commit(folder: Path) -> bool:
    """Whether every file is in place. Hold the folder's `CHANGING` lock."""
    pending, whole = folder / PENDING, True
    if not pending.is_dir():
        return True
    remove, replaces = [], {}
    with suppress(FileNotFoundError):
        remove, replaces = json.loads((pending / PLAN).read_bytes())
    # An old video goes first, since it may show what a new mask hides.
    for name in remove:
        (folder / name).unlink(missing_ok=True)
    files = [file for file in pending.iterdir() if not file.name.startswith(".")]
    for file in sorted(files, key=lambda file: file.name not in names.VIDEOS):
        place = folder / file.name
        if file.name in replaces and checksum(place) not in (replaces[file.name], None):
            file.unlink()
            continue
        try:
            file.replace(place)
        except PermissionError:  # On Windows, a spreadsheet has it open.
            whole = False
    sync(folder)
    if whole:
        shutil.rmtree(pending)
    return whole


def set_aside(path: Path) -> Path:
    """Keeps a copy of whatever a user typed into a table, as `NAME.earlier-N.csv`."""
    for number in itertools.count(1):
        copy = path.with_stem(f"{path.stem}.earlier-{number}")
        if not copy.exists():
            with replacing(copy) as scratch:
                shutil.copyfile(path, scratch)
        if checksum(copy) == checksum(path):
            break
    return copy


def link_or_copy(existing: Path, new: Path) -> None:
    """Only for files that are never written to again."""
    try:
        new.hardlink_to(existing)
    except OSError:  # Another disk, or one without links.
        shutil.copyfile(existing, new)
