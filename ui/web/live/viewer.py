"""What waits to be sent to one page. A page that falls behind loses its own frames."""

import asyncio
import json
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


class Packet(NamedTuple):
    feed: int
    decoded_at: float
    content: bytes


def pack(header: dict[str, Any], jpeg: bytes = b"") -> bytes:
    """The header's length, the header, the picture."""
    text = json.dumps(header, separators=(",", ":")).encode()
    return struct.pack(">I", len(text)) + text + jpeg


@dataclass(frozen=True)
class ViewRequest:
    """What a page asks for."""

    feeds: frozenset[int] = frozenset()
    focus: int | None = None
    """The feed that is shown large, with a look-ahead."""
    delay: float = 0.0
    mirror: bool = False
    """Of the page's own webcam."""


class Viewer:
    """Other threads may read `view_request` and call `offer`."""

    def __init__(self) -> None:
        self.view_request = ViewRequest()
        self.woken = asyncio.Event()
        self.skipped: Counter[int] = Counter()
        self.latency_ms: dict[int, float] = {}
        """From the decoded frame to the page's word that it has drawn it, smoothed."""
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[int, deque[Packet]] = defaultdict(lambda: deque(maxlen=WAITING_FRAMES))
        self._unconfirmed: dict[int, deque[float]] = defaultdict(deque)

    def offer(self, packet: Packet) -> None:
        with suppress(RuntimeError):  # The server has just stopped.
            self._loop.call_soon_threadsafe(self._enqueue, packet)

    def due(self) -> Iterator[bytes]:
        for feed, waiting in list(self._waiting.items()):
            while waiting and len(self._unconfirmed[feed]) < UNCONFIRMED_FRAMES:
                packet = waiting.popleft()
                self._unconfirmed[feed].append(packet.decoded_at)
                yield packet.content

    def confirm(self, feed: int) -> None:
        if unconfirmed := self._unconfirmed.get(feed):
            latency_ms = 1000 * (time.monotonic() - unconfirmed.popleft())
            self.latency_ms[feed] = 0.9 * self.latency_ms.get(feed, latency_ms) + 0.1 * latency_ms
            if self._waiting[feed]:
                self.woken.set()

    def _enqueue(self, packet: Packet) -> None:
        self.skipped[packet.feed] += len(self._waiting[packet.feed]) == WAITING_FRAMES
        self._waiting[packet.feed].append(packet)
        self.woken.set()
