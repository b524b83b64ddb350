"""Whether a file is still being recorded or copied."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Final

STILL_RECORDING: Final = "the file is unfinished: it is still being written, or was never closed"
RECENT_S: Final = 60
HEAD_BYTES: Final = 4096
IN_FRAGMENTS: Final = b"mvex"
"""Marks an MP4 whose length is only that of the fragments so far."""

NEVER_CLOSED: Final = re.compile(
    # Matroska of unknown size, with an empty place where its index will be listed. A browser's
    # WebM, which is whole, has no such place.
    rb"\x1a\x45\xdf\xa3.{0,64}\x18\x53\x80\x67\x01\xff{7}\xec"
    # AVI whose size is yet to be filled in.
    rb"|RIFF(\0{4}|\xff{4})AVI ",
    re.DOTALL,
)


def is_unfinished(path: Path, size_before: int, states_length: bool) -> bool:
    """`size_before` is the file's size when reading began."""
    with suppress(OSError), path.open("rb") as file:
        status, head = os.fstat(file.fileno()), file.read(HEAD_BYTES)
        if status.st_size != size_before or NEVER_CLOSED.match(head):
            return True
        if states_length and IN_FRAGMENTS not in head:  # It is whole, even if it is still open.
            return False
        return time.time() - status.st_mtime < RECENT_S and _is_open_for_writing(path)
    return False


def _is_open_for_writing(path: Path) -> bool:
    """A recorder may pause for longer than the analysis takes. Only Linux tells."""
    real = os.path.realpath(path)
    for descriptors in Path("/proc").glob("[0-9]*/fd"):
        if descriptors.parent.name == str(os.getpid()):  # Our caller's temporary file.
            continue
        with suppress(OSError), os.scandir(descriptors) as links:
            for link in links:
                with suppress(OSError):
                    # A descriptor's link has the permissions that the file was opened with.
                    if os.readlink(link) == real and os.lstat(link).st_mode & 0o200:  # noqa: PTH115
                        return True
    return False
