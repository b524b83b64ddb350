"""Whether a disk that was full is worth trying again."""

import shutil
from pathlib import Path
from typing import Final

ROOM_BYTES: Final = 16 << 20


def has_room(path: Path) -> bool:
    try:
        return shutil.disk_usage(path).free >= ROOM_BYTES
    except OSError:
        return False
