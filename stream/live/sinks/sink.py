"""What a sink is, and the thread that keeps a slow or failing one away from detection."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Final

import av

from toolsight.stream.errors import first_line
from toolsight.stream.live.messages import Event, SinkStatus, Update
from toolsight.stream.live.subscription import Subscription

IDLE_S: Final = 0.25
RETRY_S: Final = 10.0
REPORT_DROPS_EVERY_S: Final = 60.0

log = logging.getLogger("toolsight")


class Sink(ABC):
    name: str
    subscription: Subscription
    patience_s = 20.0
    """How long the session's end waits for it."""
    pause_s = 0.0
    """Between writes. A sink that is in no hurry saves a thread switch for every frame."""
    problem = ""
    """For a sink that copes with its own failures, and counts what they lose in `lost`."""
    lost = 0
    stored_until_utc_s = -math.inf
    """For a sink whose files are read while it writes them. Infinite once it has closed."""

    @abstractmethod
    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        """Also called with nothing, a few times a second. An OSError is followed by `reset`."""

    def reset(self) -> None:  # noqa: B027 (optional)
        """Lets go of what failed. `write` is tried again later, if `can_resume`."""

    def can_resume(self) -> bool:
        return True

    def close(self) -> None:  # noqa: B027 (optional)
        pass


class ErrorLog:
    """A full disk stops many sinks, and is told once."""

    def __init__(self) -> None:
        self._causes: dict[Sink, str] = {}
        self._lock = threading.Lock()

    def begin(self, sink: Sink, cause: str) -> None:
        with self._lock:
            is_new = cause not in self._causes.values()
            self._causes[sink] = cause
        if is_new:
            log.error("%s cannot be written: %s. Detection goes on.", sink.name, cause)

    def end(self, sink: Sink) -> None:
        with self._lock:
            self._causes.pop(sink)
        log.info("%s is being written again", sink.name)


class SinkThread:
    def __init__(self, sink: Sink, error_log: ErrorLog) -> None:
        self._sink, self._error_log = sink, error_log
        self._problem, self._retry_at, self._lost, self._in_hand = "", 0.0, 0, 0
        self._reported, self._reported_at = 0, -math.inf
        self._thread = threading.Thread(target=self._run, name="toolsight-sink", daemon=True)
        self._thread.start()

    def status(self) -> SinkStatus:
        sink = self._sink
        dropped = self._lost + sink.lost + sink.subscription.dropped
        return SinkStatus(sink.name, self._problem or sink.problem, dropped)

    def finish(self, closed_at: float) -> None:
        self._thread.join(max(0, closed_at + self._sink.patience_s - time.monotonic()))
        if self._thread.is_alive():
            self._lost += self._in_hand + self._sink.subscription.waiting

    def _run(self) -> None:
        subscription = self._sink.subscription
        while not subscription.finished:
            self._write(*subscription.take(IDLE_S))
            self._report_drops()
            if self._sink.pause_s and not subscription.closed:
                time.sleep(self._sink.pause_s)
        if not self._attempt(self._sink.close):
            self._lost += 1
        self._sink.stored_until_utc_s = math.inf

    def _write(self, updates: list[Update], events: list[Event]) -> None:
        self._in_hand = len(updates) + len(events)
        # A write that has nothing to do would pass for a recovery.
        if self._problem and not (updates if self._sink.subscription.delays_s else events):
            self._lost, self._in_hand = self._lost + self._in_hand, 0
            return
        if self._problem and (time.monotonic() < self._retry_at or not self._sink.can_resume()):
            self._lost += self._in_hand
        elif not self._attempt(lambda: self._sink.write(updates, events)):
            self._lost += self._in_hand or 1
        elif self._problem:
            self._problem = ""
            self._error_log.end(self._sink)
        self._in_hand = 0

    def _attempt(self, work: Callable[[], None]) -> bool:
        try:
            work()
        except Exception as error:  # Whatever a sink does, the feeds and the other sinks go on.
            expected = isinstance(error, OSError | av.FFmpegError)
            self._problem = first_line(error) if expected else repr(error)
            self._retry_at = time.monotonic() + RETRY_S
            self._error_log.begin(self._sink, self._problem)
            self._sink.reset()
            return False
        return True

    def _report_drops(self) -> None:
        dropped, now = self._sink.subscription.dropped + self._sink.lost, time.monotonic()
        is_due = now - self._reported_at >= REPORT_DROPS_EVERY_S
        if dropped > self._reported and is_due and not self._sink.subscription.closed:
            log.warning("%s cannot keep up: %d results dropped so far", self._sink.name, dropped)
            self._reported, self._reported_at = dropped, now
