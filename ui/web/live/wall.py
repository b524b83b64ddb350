"""The server's feeds, and the pages that watch them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.camera_memory import camera_key
from toolsight.stream.live.session import LiveSession
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.ui.web.live import example, webcam
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.choices import Choices
from toolsight.ui.web.live.station import Station
from toolsight.ui.web.live.status import overview
from toolsight.ui.web.live.viewer import Viewer


class Wall:
    """A context manager, which runs the session. Without one, it shows the drawn example."""

    def __init__(
        self,
        detector: HandDetector,
        smoothing: Smoothing,
        detection: Detection,
        session: LiveSession | None,
        choices: Choices,
        cases_folder: Path | None,
    ) -> None:
        self.detector, self.smoothing, self.detection = detector, smoothing, detection
        self.cases_folder, self.is_example = cases_folder, session is None
        self.viewers: set[Viewer] = set()
        self.stations: dict[str, Station] = {}
        self._passing_choices, self._running = Choices(), ExitStack()
        if session is None:
            source = example.Example(detection, self._example_is_watched)
            session, choices = LiveSession([source], detector, smoothing), self._passing_choices
        self._session = session
        for feed in session.feeds:
            channel = Channel(feed.name, self.viewers)
            known_as = camera_key(feed.source.settings.origin), feed.name
            self.stations[feed.name] = Station(
                session, feed, channel, choices, known_as, self._load
            )

    def __enter__(self) -> Self:
        self._running.enter_context(running(self._session, list(self.stations.values())))
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def status(self) -> list[dict[str, Any]]:
        return [overview(station) for station in self.stations.values()]

    def models(self) -> dict[str, Path | None]:
        """The taught model of each feed, or None."""
        chosen = {name: station.choice.model for name, station in self.stations.items()}
        return {name: Path(model) if model else None for name, model in chosen.items()}

    def use_model(self, feed: str, model: Path | None) -> None:
        if feed not in self.stations:
            raise InputError(f"There is no feed named {feed}.")
        self.stations[feed].choose(model=model and str(model))

    def webcam_station(self, source: webcam.Webcam, viewer: Viewer, visitor: str) -> Station:
        """In a session of its own, which is not started yet."""
        session = LiveSession([source], self.detector, self.smoothing)
        (feed,), channel = session.feeds, Channel(webcam.KEY, {viewer})
        feed.cases.finder = None
        return Station(
            session, feed, channel, self._passing_choices, (visitor, visitor), self._load
        )

    def _example_is_watched(self) -> bool:
        return bool(self.stations[example.NAME].channel.watchers())

    def _load(self, model: Path) -> HandDetector:
        in_use = (s.detector for s in self.stations.values() if s.choice.model == str(model))
        detector = next(in_use, None) or HandDetector(model, self.detector.device, "latency")
        detector.load()
        return detector


@contextmanager
def running(session: LiveSession, stations: list[Station]) -> Iterator[None]:
    for station in stations:
        station.thread.start()
    try:
        with session:
            yield
    finally:
        for station in stations:
            station.thread.join()
