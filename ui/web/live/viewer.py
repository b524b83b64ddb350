"""What waits to be sent to one page. A page that falls behind loses its own frames."""

import asyncio
import json
import math
import struct
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

UNCONFIRMED_FRAMES: Final = 4
"""For each feed. It carries 30 frames a second over a round trip of 130 ms."""
WAITING_FRAMES: Final = 2
DELAYS_S: Final = tuple(quarter / 4 for quarter in range(1, 13))
"""The choices for the look-ahead. A page holds that many seconds of pictures."""
LONGEST_WAIT_S: Final = 0.5
CLOCK_READINGS: Final = 20


class Packet(NamedTuple):
    feed: str
    decoded_at: float
    content: bytes


def pack(header: dict[str, Any], jpeg: bytes = b"") -> bytes:
    """The header's length, the header, the picture."""
    text = json.dumps(header, separators=(",", ":")).encode()
    return struct.pack(">I", len(text)) + text + jpeg


@dataclass(frozen=True)
class ViewRequest:
    """What a page asks for."""

    feeds: frozenset[str] = frozenset()
    focus: str | None = None
    """The feed that is shown large, with a look-ahead."""
    delay: float = DELAYS_S[0]


class Viewer:
    """Other threads may read `view_request` and call `offer` and `starves`."""

    def __init__(self) -> None:
        self.view_request = ViewRequest()
        self.woken = asyncio.Event()
        self.skipped: Counter[str] = Counter()
        self.latency_ms: dict[str, float] = {}
        """From the decoded frame to the page's word that it has drawn it, smoothed."""
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[str, deque[Packet]] = defaultdict(lambda: deque(maxlen=WAITING_FRAMES))
        self._unconfirmed: dict[str, deque[float]] = defaultdict(deque)
        self._offered_at: dict[str, float] = {}
        self._offsets_s: deque[float] = deque(maxlen=CLOCK_READINGS)

    @property
    def clock_offset_s(self) -> float | None:
        """The page's clock less ours. Time on the way makes it too small, never too large."""
        return max(self._offsets_s, default=None)

    def read_clock(self, page_s: float) -> None:
        self._offsets_s.append(page_s - time.monotonic())

    def starves(self, feed: str) -> bool:
        return time.monotonic() - self._offered_at.get(feed, -math.inf) > LONGEST_WAIT_S

    def offer(self, packet: Packet) -> None:
        self._offered_at[packet.feed] = time.monotonic()
        with suppress(RuntimeError):  # The server has just stopped.
            self._loop.call_soon_threadsafe(self._enqueue, packet)

    def due(self) -> Iterator[bytes]:
        for feed, waiting in list(self._waiting.items()):
            while waiting and len(self._unconfirmed[feed]) < UNCONFIRMED_FRAMES:
                packet = waiting.popleft()
                self._unconfirmed[feed].append(packet.decoded_at)
                yield packet.content

    def confirm(self, feed: str) -> None:
        if unconfirmed := self._unconfirmed.get(feed):
            latency_ms = 1000 * (time.monotonic() - unconfirmed.popleft())
            self.latency_ms[feed] = 0.9 * self.latency_ms.get(feed, latency_ms) + 0.1 * latency_ms
            if self._waiting[feed]:
                self.woken.set()

    def _enqueue(self, packet: Packet) -> None:
        self.skipped[packet.feed] += len(self._waiting[packet.feed]) == WAITING_FRAMES
        self._waiting[packet.feed].append(packet)
        self.woken.set()
