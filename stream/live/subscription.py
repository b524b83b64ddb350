"""The bounded queue between a session and one reader of its results."""

import threading
from collections import deque
from collections.abc import Collection, Iterator
from typing import Final, Self

from toolsight.stream.live.look_ahead import MAX_HELD_BYTES, frame_bytes
from toolsight.stream.live.messages import Event, Update
from toolsight.stream.live.settings import check_delay
from toolsight.stream.tracking.records import Fault, Outage

DEFAULT_CAPACITY: Final = 10_000
EVENT_CAPACITY: Final = 10_000


def checked_delays(delays_s: Collection[float]) -> frozenset[float]:
    for delay_s in delays_s:
        check_delay(delay_s)
    return frozenset(map(float, delays_s))


class Subscription:
    """A reader that falls behind loses the oldest updates, and never holds up the session.

    Args:
        delays_s: Each frame gives an update for each of these delays. 0 is causal.
        feed: One feed's name, or None for all.
        pixels: Whether each update holds its frame.
        capacity: How many updates may wait.
        events: Whether it gets the events too.
    """

    def __init__(
        self,
        delays_s: Collection[float] = (0.0,),
        feed: str | None = None,
        pixels: bool = False,
        capacity: int = DEFAULT_CAPACITY,
        events: bool = True,
    ) -> None:
        self.delays_s, self.feed, self.pixels = checked_delays(delays_s), feed, pixels
        self.dropped = 0
        self.closed = False
        self._capacity, self._wants_events = capacity, events
        self._updates: deque[Update] = deque()
        self._events: deque[Event] = deque(maxlen=EVENT_CAPACITY)
        self._changed = threading.Condition(threading.Lock())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Update]:
        """The updates, until the subscription or its session ends."""
        while not self.finished:
            with self._changed:
                self._changed.wait_for(lambda: self._updates or self.closed)
                self._events.clear()
                update = self._updates.popleft() if self._updates else None
            if update:
                yield update

    @property
    def finished(self) -> bool:
        return self.closed and not self.waiting

    @property
    def waiting(self) -> int:
        return len(self._updates) + len(self._events)

    def take(self, timeout_s: float | None = None) -> tuple[list[Update], list[Event]]:
        """All that waits, oldest first. Both are empty after `timeout_s`, or when finished."""
        with self._changed:
            self._changed.wait_for(lambda: self.waiting or self.closed, timeout_s)
            taken = list(self._updates), list(self._events)
            self._updates.clear()
            self._events.clear()
        return taken

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def covers(self, feed: str) -> bool:
        return self.feed in (None, feed) and not self.closed

    def put_update(self, update: Update) -> None:
        if self.closed:
            return
        capacity = self._capacity
        if update.frame and self.pixels:
            capacity = min(capacity, MAX_HELD_BYTES // frame_bytes(update.frame) + 1)
        elif update.frame:
            update = update._replace(frame=None)
        with self._changed:
            self._updates.append(update)
            if len(self._updates) > capacity:
                self._updates.popleft()
                self.dropped += 1
            self._changed.notify()

    def put_record(self, record: Outage | Fault) -> None:
        """For a reader that stores the feed. Others learn of these from the events."""

    def put_event(self, event: Event) -> None:
        if self._wants_events:
            with self._changed:
                self.dropped += len(self._events) == EVENT_CAPACITY
                self._events.append(event)
                self._changed.notify()
