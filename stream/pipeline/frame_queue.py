"""The bounded queue between the readers and the detector."""

import threading
from collections import deque

from toolsight.stream.video.frame import Frame


class FrameQueue:
    """A lane per feed, served in turn, so that feeds share the detector and its drops fairly."""

    def __init__(self, feeds: int, capacity: int, drop_oldest: bool) -> None:
        self.dropped = [0] * feeds
        self._lanes: list[deque[Frame]] = [deque() for _ in range(feeds)]
        self._turns: deque[int] = deque()
        self._capacity, self._drop_oldest = capacity, drop_oldest
        self._writers, self._waiting, self._wanted, self._closed = feeds, 0, 1, False
        lock = threading.Lock()
        self._has_frames, self._has_room = threading.Condition(lock), threading.Condition(lock)

    def put(self, feed: int, frame: Frame) -> bool:
        """False once the queue is closed."""
        lane = self._lanes[feed]
        with self._has_room:
            while len(lane) >= self._capacity and not (self._drop_oldest or self._closed):
                self._has_room.wait()
            if self._closed:
                return False
            if not lane:
                self._turns.append(feed)
            lane.append(frame)
            if len(lane) > self._capacity:
                lane.popleft()
                self.dropped[feed] += 1
            else:
                self._waiting += 1
            if self._waiting >= self._wanted:
                self._has_frames.notify()
            return True

    def take(self, count: int) -> list[tuple[int, Frame]]:
        """Up to `count` frames with their feeds; none when all is over.

        A file waits for a full batch. Live, no frame waits for another.
        """
        batch: list[tuple[int, Frame]] = []
        with self._has_frames:
            self._wanted = 1 if self._drop_oldest else min(count, self._capacity)
            while self._waiting < self._wanted and self._writers and not self._closed:
                self._has_frames.wait()
            while self._turns and len(batch) < count and not self._closed:
                feed = self._turns.popleft()
                batch.append((feed, self._lanes[feed].popleft()))
                if self._lanes[feed]:
                    self._turns.append(feed)
            self._waiting -= len(batch)
            # Waking a reader for every frame would cost a thread switch each.
            if self._waiting <= self._capacity * len(self._lanes) // 2 or self._waiting < count:
                self._has_room.notify_all()
        return batch

    def finish_writing(self) -> None:
        with self._has_frames:
            self._writers -= 1
            self._has_frames.notify_all()

    def close(self) -> None:
        with self._has_frames:
            self._closed = True
            self._has_frames.notify_all()
            self._has_room.notify_all()
