"""Builds a session and its sinks from what a user asks for."""

import os
import time
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Final

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.feed_list import Source, list_feeds
from toolsight.stream.live.messages import Update, utc_in_name
from toolsight.stream.live.session import LiveSession, make_source
from toolsight.stream.live.settings import Outputs, check_delay
from toolsight.stream.live.sinks.event_log import EventLog
from toolsight.stream.live.sinks.json_lines import JsonLines
from toolsight.stream.live.sinks.recording import Recording
from toolsight.stream.live.sinks.results import LiveResults
from toolsight.stream.live.sinks.retention import Retention
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.settings.smoothing import DEFAULT_LIVE_DELAY_S, Smoothing
from toolsight.stream.settings.view import View

WATCH_CAPACITY: Final = 300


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
    goal: Goal = "latency" if len(readers) == 1 else "throughput"
    detector = detector or HandDetector(model, device, goal)
    session = LiveSession(readers, detector, smoothing, health)
    try:
        add_sinks(session, outputs or Outputs())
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


def add_sinks(session: LiveSession, outputs: Outputs) -> None:
    session.add_sink(EventLog())
    if outputs.metrics:
        from toolsight.stream.live.monitoring import monitoring

        session.at_end.enter_context(monitoring(outputs.metrics, session))
    # One sink for each file, or two threads' lines could mingle.
    for path in dict.fromkeys(filter(None, [outputs.jsonl, outputs.events])):
        delays_s = [0, session.smoothing.delay_s] if path == outputs.jsonl else []
        session.add_sink(JsonLines(path, Subscription(delays_s, events=path == outputs.events)))
    if outputs.mqtt:
        from toolsight.stream.live.sinks.mqtt import Mqtt

        session.add_sink(Mqtt(outputs.mqtt, outputs.ca_file, session))
    if outputs.out:
        _add_files(session, outputs.out, outputs)


def _add_files(session: LiveSession, out: Path, outputs: Outputs) -> None:
    events = out / f"events-{utc_in_name(time.time())}-{session.run_id}.jsonl"
    session.add_sink(JsonLines(events, Subscription(delays_s=())))
    names = [source.settings.name for source in session.sources]
    retention = Retention(out, names, outputs.keep_hours, outputs.keep_gb)
    for source in session.sources:
        session.add_sink(LiveResults(out, session, source))
        if outputs.video:
            segment_s = 60 * outputs.segment_minutes
            session.add_sink(Recording(out, session, source, segment_s, retention))
