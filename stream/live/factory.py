"""Builds a session and its sinks from what a user asks for."""

import os
import time
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Final

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.feed_folder import FOR_CASES, FeedFolder
from toolsight.stream.live.feed_list import Source, list_feeds
from toolsight.stream.live.messages import Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import Outputs, check_delay
from toolsight.stream.live.sinks.case_files import CaseFiles
from toolsight.stream.live.sinks.event_log import EventLog
from toolsight.stream.live.sinks.json_lines import JsonLines
from toolsight.stream.live.sinks.recording import Recording
from toolsight.stream.live.sinks.results import LiveResults
from toolsight.stream.live.sinks.retention import Retention
from toolsight.stream.live.sinks.sink import Sink
from toolsight.stream.live.sources.camera import Camera
from toolsight.stream.live.sources.replay import Replay
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.results.recordings import ANNOTATED, RECORDINGS, stamp
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Detection, Device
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
    detection: Detection | None = None,
) -> LiveSession:
    """A session that is not started yet.

    Args:
        sources: URLs, cameras' numbers, video files, feeds files, or `FeedSettings`.
        smoothing: Of the look-ahead state, which files and events use. Its delay is 1 s by default.
        outputs: Where results go. By default, only to subscriptions.
        health: Also look for damaged regions, with the distortion network.
        detector: One that is loaded already. Without it, `model` is loaded on `device`.
        model: A model folder or ONNX file. None is the bundled model.
        device: "auto", "cuda" or "cpu".
        detection: The network and the rate of looks, for the feeds that do not set their own.
    """
    smoothing, outputs = smoothing or Smoothing(delay_s=DEFAULT_LIVE_DELAY_S), outputs or Outputs()
    check_delay(smoothing.delay_s)
    feeds = list_feeds(sources, detection=detection or Detection())
    if detection:
        feeds = [
            replace(f, detection=detection) if f.detection == Detection() else f for f in feeds
        ]
    readers = [(Replay if feed.is_replay else Camera)(feed, outputs.out) for feed in feeds]
    goal: Goal = "latency" if len(readers) == 1 else "throughput"
    detector = detector or HandDetector(model, device, goal)
    if any(feed.detection.network != "fast" for feed in feeds):
        detector.load()
    session = LiveSession(readers, detector, smoothing, health)
    try:
        add_sinks(session, outputs)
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
    detection: Detection | None = None,
) -> Generator[Update]:
    """Both hands in each frame of live sources. A slow loop loses the oldest updates.

    Args:
        sources: URLs, cameras' numbers, video files, feeds files, or `FeedSettings`.
        delay_s: How far each state looks ahead, and so how late it comes.
        view: Masks, crop and mirror.
        pixels: Whether each update holds its frame.
        detector: One that is loaded already. None loads the bundled model.
        detection: The network and the rate of looks.
    """
    feeds = list_feeds(sources, view=view or View(), detection=detection or Detection())
    wanted = Subscription([delay_s], None, pixels, WATCH_CAPACITY * len(feeds), events=False)
    session = live_session(feeds, Smoothing(delay_s=delay_s), detector=detector)
    session.subscribe(wanted)
    with session:
        yield from wanted


def add_sinks(session: LiveSession, outputs: Outputs) -> None:
    session.add_sink(EventLog())
    if not outputs.find_cases:
        for feed in session.feeds:
            feed.cases.finder = None
    if outputs.metrics:
        from toolsight.stream.live.http_server import serving

        session.at_end.enter_context(serving(outputs.metrics, session, outputs.token))
    # One sink for each file, or two threads' lines could mingle.
    for path in dict.fromkeys(filter(None, [outputs.jsonl, outputs.events])):
        delays_s = [0, session.smoothing.delay_s] if path == outputs.jsonl else []
        session.add_sink(JsonLines(path, Subscription(delays_s, events=path == outputs.events)))
    if outputs.mqtt:
        from toolsight.stream.live.sinks.mqtt import Mqtt

        session.add_sink(Mqtt(outputs.mqtt, outputs, session))
    if outputs.out:
        _add_files(session, outputs.out, outputs)


def _add_files(session: LiveSession, out: Path, outputs: Outputs) -> None:
    if outputs.keep_results:
        events = out / f"events-{stamp(time.time(), session.run_id)}.jsonl"
        session.add_sink(JsonLines(events, Subscription(delays_s=())))
    folders = [FeedFolder(out, source.settings, session.run_id) for source in session.sources]
    retention = Retention(folders, outputs)
    footage = RECORDINGS if outputs.record == "always" else FOR_CASES
    kinds = [footage] * outputs.video + [ANNOTATED] * outputs.annotate
    for feed, folder in zip(session.feeds, folders, strict=True):
        sinks: list[Sink] = [LiveResults(feed, folder, session, outputs.keep_results)]
        sinks += [Recording(kind, feed, folder, outputs, retention) for kind in kinds]
        for sink in *sinks, CaseFiles(feed, folder, outputs, sinks):
            session.add_sink(sink)
