"""The bounded queue between one reader and the pipeline."""

import threading
from collections import deque
from typing import Final

from toolsight.stream.video.frame import Frame

LIVE_CAPACITY: Final = 12
"""TCP delivers frames in bursts, which a shorter queue would drop."""
FILE_CAPACITY: Final = 6
FILE_BURST: Final = 3
"""Waking the other side for every frame of a file would cost a thread switch each."""


class FrameQueue:
    """A file's reader waits for room. Live, the oldest frame makes way."""

    def __init__(self, live: bool, news: threading.Event) -> None:
        """`news` is set when there is something to take."""
        self.dropped = 0
        self.error: BaseException | None = None
        self._frames: deque[Frame] = deque()
        self._live, self._news = live, news
        self._ended = self._closed = False
        self._has_room = threading.Condition(threading.Lock())

    @property
    def drained(self) -> bool:
        return self._ended and not self._frames

    def put(self, frame: Frame) -> bool:
        """False once the queue is closed."""
        with self._has_room:
            while len(self._frames) >= FILE_CAPACITY and not (self._live or self._closed):
                self._has_room.wait()
            self._frames.append(frame)
            if len(self._frames) > LIVE_CAPACITY:
                self._frames.popleft()
                self.dropped += 1
            if self._live or len(self._frames) == FILE_BURST:
                self._news.set()
        return not self._closed

    def take(self, most: int) -> list[Frame]:
        if most <= 0 or not self._frames:
            return []
        with self._has_room:
            taken = [self._frames.popleft() for _ in range(min(most, len(self._frames)))]
            if len(self._frames) < FILE_BURST:
                self._has_room.notify()
        return taken

    def end(self, error: BaseException | None = None) -> None:
        """The reader has no more."""
        self.error, self._ended = error, True
        self._news.set()

    def close(self) -> None:
        """Nobody wants any more."""
        with self._has_room:
            self._closed = True
            self._has_room.notify()
