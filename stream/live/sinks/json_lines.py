"""States or events as lines of JSON, in a file or on standard output."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from toolsight.stream.errors import OutputError, first_line
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.settings import STANDARD_OUTPUT, STANDARD_OUTPUT_NAME
from toolsight.stream.live.sinks.disk import cut_after_last, has_room
from toolsight.stream.live.sinks.sink import Sink
from toolsight.stream.live.subscription import Subscription


class JsonLines(Sink):
    """Adds to a file that earlier runs wrote, and refuses any other."""

    patience_s = 0.7
    """A pipe that nobody reads would block for ever."""

    def __init__(self, path: Path, subscription: Subscription) -> None:
        self.subscription, self._path = subscription, path
        self.name = STANDARD_OUTPUT_NAME if path == STANDARD_OUTPUT else str(path)
        self._mid_line = False
        try:
            # Unbuffered: Python cannot exit while a blocked thread holds a buffer's lock.
            self._descriptor = os.dup(1) if path == STANDARD_OUTPUT else self._open()
        except OSError as error:
            raise OutputError(f"{path} cannot be written: {first_line(error)}") from error

    def _open(self) -> int:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if self._path.is_file() and self._path.stat().st_size:
            with self._path.open("rb") as earlier:
                if not earlier.read(16).startswith((b'{"feed":', b'{"event":')):
                    raise OutputError(f"{self._path} holds something else: choose another file")
                earlier.seek(-1, os.SEEK_END)
                self._mid_line = earlier.read() != b"\n"
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        return os.open(self._path, flags, 0o666)

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        if lines := [json.dumps(item.to_json()) for items in (updates, events) for item in items]:
            data = ("\n" * self._mid_line + "\n".join(lines) + "\n").encode()
            try:
                while data:
                    written = os.write(self._descriptor, data)
                    self._mid_line, data = data[written - 1] != ord("\n"), data[written:]
            except BrokenPipeError:
                if self._path != STANDARD_OUTPUT:  # A named pipe may get another reader.
                    raise
                self.problem = "its reader has gone"
                self.subscription.close()

    def reset(self) -> None:
        """Takes back the half line that a full disk has left."""
        if self._mid_line and self._path != STANDARD_OUTPUT and self._path.is_file():
            with suppress(OSError):
                cut_after_last(self._path, rb"\n")
                self._mid_line = False

    def can_resume(self) -> bool:
        return not self._path.is_file() or has_room(self._path)

    def close(self) -> None:
        os.close(self._descriptor)
