"""After a full disk: mending what it cut short, and whether it is worth trying again."""

import os
import re
import shutil
from pathlib import Path
from typing import Final

ROOM_BYTES: Final = 16 << 20
TAIL_BYTES: Final = 4096


def cut_after_last(path: Path, ending: bytes) -> None:
    """`ending` is a pattern for the end of a whole record."""
    with path.open("r+b") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        ends = [found.end() for found in re.finditer(ending, file.read())]
        if ends or not start:
            file.truncate(start + max(ends, default=0))


def has_room(path: Path) -> bool:
    try:
        return shutil.disk_usage(path).free >= ROOM_BYTES
    except OSError:
        return False
