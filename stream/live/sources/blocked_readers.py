"""Readers that outlive their session, because a wait for a camera cannot be cancelled.

FFmpeg calls back into Python while it waits, which crashes once the interpreter has shut down.
"""

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_readers: set[threading.Thread] = set()


@contextmanager
def reading() -> Iterator[None]:
    _readers.add(thread := threading.current_thread())
    try:
        yield
    finally:
        _readers.discard(thread)


def any_left() -> bool:
    """If so, an ordinary exit waits for their timeouts."""
    return bool(_readers)


@atexit.register
def _await_them() -> None:
    for thread in _readers - {threading.current_thread()}:
        thread.join()
