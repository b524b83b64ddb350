"""Builds a session and its sinks from what a user asks for."""

import os
from collections.abc import Generator, Iterable

from stream.hands.detector import HandDetector
from stream.live.feed_list import Source, list_feeds
from stream.live.messages import Update
from stream.live.session import LiveSession, make_source
from stream.live.settings import Outputs, check_delay
from stream.live.sinks.event_log import EventLog
from stream.live.sinks.json_lines import JsonLines
from stream.live.subscription import Subscription
from stream.settings import DEFAULT_DEVICE, DEFAULT_LIVE_DELAY_S, Device, Smoothing, View

WATCH_CAPACITY = 300


def live_session(
    sources: Iterable[Source],
    smoothing: Smoothing | None = None,
    outputs: Outputs | None = None,
    *,
    health: bool = False,
    detector: HandDetector | None = None,
    model: str | os.PathLike[str] | None = None,
    device: Device = DEFAULT_DEVICE,
) -> LiveSession:
    """A session that is not started yet. Without a detector, it loads `model` on `device`."""
    smoothing = smoothing or Smoothing(delay_s=DEFAULT_LIVE_DELAY_S)
    check_delay(smoothing.delay_s)
    readers = [make_source(feed) for feed in list_feeds(sources)]
    goal = "latency" if len(readers) == 1 else "throughput"
    detector = detector or HandDetector(model, device, goal)  # type: ignore[arg-type]
    session = LiveSession(readers, detector, smoothing, health)
    try:
        _add_sinks(session, outputs or Outputs())
    except BaseException:
        session.stop()
        raise
    return session


def watch(
    *sources: Source,
    delay_s: float = 0.0,
    view: View | None = None,
    pixels: bool = False,
    detector: HandDetector | None = None,
) -> Generator[Update]:
    """Both hands in each frame of live sources. A slow loop loses the oldest updates."""
    feeds = list_feeds(sources, view=view or View())
    wanted = Subscription([delay_s], None, pixels, WATCH_CAPACITY * len(feeds), events=False)
    session = live_session(feeds, Smoothing(delay_s=delay_s), detector=detector)
    session.subscribe(wanted)
    with session:
        yield from wanted


def _add_sinks(session: LiveSession, outputs: Outputs) -> None:
    session.add_sink(EventLog())
    if outputs.jsonl:
        both = Subscription([0, session.smoothing.delay_s], events=False)
        session.add_sink(JsonLines(outputs.jsonl, both))
    if outputs.events:
        session.add_sink(JsonLines(outputs.events, Subscription(delays_s=())))
