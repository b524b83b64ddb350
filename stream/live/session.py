"""Live feeds through one detector, for as many readers as want the results."""

import atexit
import itertools
import secrets
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Final, Self

from toolsight.stream.errors import SettingsError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.feed import Feed
from toolsight.stream.live.messages import Event, FeedStatus, LiveCase, PendingEvent, SinkStatus
from toolsight.stream.live.settings import check_delay
from toolsight.stream.live.sinks.sink import ErrorLog, Sink, SinkThread
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.live.subscription import Subscription, checked_delays
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.settings.view import View

TICK_S: Final = 0.05


class LiveSession:
    """A context manager that runs once, on threads of its own. Any thread may call any method.

    `live_session` makes one, with its sinks.

    Args:
        sources: One for each feed.
        detector: Serves every feed.
        smoothing: The method, and the delay of the states that files and events use.
        health: Also check a frame a second for damaged regions.
    """

    def __init__(
        self,
        sources: Sequence[LiveSource],
        detector: HandDetector,
        smoothing: Smoothing,
        health: bool = False,
    ) -> None:
        check_delay(smoothing.delay_s)
        self.sources, self.detector = sources, detector
        self.smoothing, self.health = smoothing, health
        self.run_id = secrets.token_hex(4)
        self.at_end = ExitStack()
        """Closed last, when the session ends."""
        self.ticked_at = time.monotonic()
        """When the session's thread last showed life."""
        self.feeds = [
            Feed(s, smoothing, detector, health, self.run_id, partial(self._announce, s))
            for s in sources
        ]
        for source in sources:
            source.peers = sources
        detection = [source.settings.detection for source in sources]
        self._pipeline = Pipeline(sources, detector, live=True, detection=detection)
        self._subscriptions: tuple[Subscription, ...] = ()
        self._served: tuple[Subscription, ...] | None = None
        self._sinks: list[SinkThread] = []
        self._error_log, self._sequence = ErrorLog(), itertools.count(1)
        self._lock, self._stop, self._ended = threading.Lock(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="toolsight-live", daemon=True)
        self._open = True
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        with self._lock:
            if self._thread.ident is None:
                atexit.register(self.stop)
                self._thread.start()

    def stop(self) -> None:
        """Returns when all files are whole."""
        self._stop.set()
        self.start()
        self.wait()

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the session ended within `timeout_s`: by `stop`, or as every file was played."""
        ended = self._ended.wait(timeout_s)
        if ended and self._error:
            raise self._error
        return ended

    def subscribe(self, subscription: Subscription) -> Subscription:
        """Serves `subscription` from the next frame on, until it is closed."""
        if subscription.feed is not None:
            self._feed(subscription.feed)
        with self._lock:
            self._subscriptions += (subscription,)
            if not self._open:
                subscription.close()
        return subscription

    def set_delays(self, subscription: Subscription, delays_s: Collection[float]) -> None:
        """Gives `subscription` these `delays_s`, from the next frame on."""
        with self._lock:
            subscription.delays_s, self._served = checked_delays(delays_s), None

    def start_case(self, feed: str, /, **details: str) -> LiveCase:
        """Begins a case that lasts until `end_case`, and ends one that is open.

        Args:
            feed: The feed's name.
            details: Such as `name`, `person`, `group` and `task`.
        """
        return self._feed(feed).cases.start(details)

    def end_case(self, feed: str, /, **details: str) -> LiveCase:
        """Ends the open case of `feed`, marked or found. `details` are as for `start_case`."""
        return self._feed(feed).cases.end(details)

    def name_case(self, feed: str, /, **details: str) -> LiveCase:
        """Adds `details` to the open case of `feed`, or else to its last one."""
        return self._feed(feed).cases.name(details)

    def confirm_view(self, feed: str) -> None:
        """A person has checked the picture and the masks of `feed`: this is its new normal."""
        self._feed(feed).watch.confirm()

    def set_view(self, feed: str, view: View) -> None:
        """Gives `feed` the masks and crop of `view` for the rest of this run."""
        self._feed(feed).source.set_view(view)

    def use_detector(self, feed: str, detector: HandDetector | None) -> None:
        """Gives `feed` another `detector` for the rest of this run. None is the session's own."""
        self._pipeline.use_detector(self.feeds.index(self._feed(feed)), detector or self.detector)

    def add_sink(self, sink: Sink) -> None:
        """Runs it on a thread of its own, until its subscription is closed."""
        self.subscribe(sink.subscription)
        self._sinks.append(SinkThread(sink, self._error_log))

    def status(self) -> list[FeedStatus]:
        return [feed.status(self.dropped(feed.source)) for feed in self.feeds]

    def dropped(self, source: LiveSource) -> int:
        return self._pipeline.dropped[self.sources.index(source)] + source.skipped

    def sink_status(self) -> list[SinkStatus]:
        return [sink.status() for sink in self._sinks]

    @property
    def failures(self) -> list[str]:
        """What the run has lost so far: a feed that gave nothing, or results that were dropped."""
        feeds = [f"{feed.name} gave no frame" for feed in self.status() if not feed.frames]
        files = [f"{s.settings.name}: {problem}" for s in self.sources for problem in s.problems]
        sinks = [f"{s.name} dropped {s.dropped} results" for s in self.sink_status() if s.dropped]
        return feeds + files + sinks

    def _feed(self, name: str) -> Feed:
        for feed in self.feeds:
            if feed.name == name:
                return feed
        raise SettingsError(f"there is no feed named {name!r}")

    def _run(self) -> None:
        try:
            with self.at_end, ExitStack() as ending:
                if not self._stop.is_set():
                    ending.enter_context(self._pipeline)
                # Sinks finish their files while the pipeline waits for its readers.
                self.at_end.callback(self._await_sinks)
                ending.callback(self._close_subscriptions)
                self._serve()
                self._follow()
        except BaseException as error:
            self._error = error
        finally:
            atexit.unregister(self.stop)
            self._ended.set()

    def _follow(self) -> None:
        while not (self._stop.is_set() or self._pipeline.finished):
            results = self._pipeline.poll(TICK_S)
            if self._served is not self._subscriptions:
                self._serve()
            detectors, lookers = self._pipeline.detectors, self._pipeline.feeds
            for number, frame, record in results:
                feed, looker = self.feeds[number], lookers[number]
                feed.push(frame, record, detectors[number])
                feed.watch.note_network(looker.network, looker.fits, looker.notes, frame.time_s)
            if time.monotonic() - self.ticked_at >= TICK_S or self._pipeline.finished:
                self._tick()
        for feed in self.feeds:
            feed.close()

    def _tick(self) -> None:
        self.ticked_at = time.monotonic()
        for feed in self.feeds:
            feed.tick()
        if any(subscription.closed for subscription in self._subscriptions):
            self._serve()

    def _serve(self) -> None:
        with self._lock:
            served = self._served = self._subscriptions = tuple(
                subscription for subscription in self._subscriptions if not subscription.closed
            )
        for feed in self.feeds:
            feed.serve(served)

    def _announce(self, source: LiveSource, pending: PendingEvent) -> None:
        (kind, time_s, details, record), name = pending, source.settings.name
        with self._lock:  # Cases are started from other threads, and events must stay in order.
            readers = [reader for reader in self._subscriptions if reader.covers(name)]
            for reader in readers:
                if record:
                    reader.put_record(record)
            if kind:
                number, utc_s = next(self._sequence), source.utc_s(time_s)
                for reader in readers:
                    reader.put_event(Event(self.run_id, number, name, kind, time_s, utc_s, details))

    def _close_subscriptions(self) -> None:
        with self._lock:
            self._open = False
        for subscription in self._subscriptions:
            subscription.close()
        self.ticked_at = time.monotonic()

    def _await_sinks(self) -> None:
        for sink in self._sinks:
            sink.finish(self.ticked_at)
