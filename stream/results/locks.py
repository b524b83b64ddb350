"""Locks between threads and processes, which the system frees when their holder dies."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from toolsight.stream.errors import OutputError

CHANGING: Final = ".lock"
"""Held for a moment: to store an edit, or to move new files into place."""
WRITING: Final = ".writing"
"""Held for as long as a run records into a folder, or rebuilds it."""


class BusyError(OutputError):
    """Another run is at work in the folder."""


@contextmanager
def locked(folder: Path, name: str, wait: bool = True) -> Iterator[None]:
    file = os.open(folder / name, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        while not _try_lock(file):
            if not wait:
                raise BusyError(f"{folder} is unfinished, and is still being written to")
            time.sleep(0.002)
        yield
    finally:
        os.close(file)


def _try_lock(file: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Some network disks have no locks at all, which must not make them unusable.
        return error.errno in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
    return True
