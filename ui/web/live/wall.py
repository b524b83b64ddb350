"""The server's feeds, and the pages that watch them."""

import logging
import threading
from functools import partial
from typing import Any, Final, Self

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.example import NAME, play_example
from toolsight.ui.web.live.tracks import Tracks
from toolsight.ui.web.live.viewer import Viewer

BACKLOG: Final = 4
STATES: Final = {"up": "live", "down": "reconnecting"}

log = logging.getLogger("toolsight")


class Wall:
    """A context manager, which runs the session. Without one, it shows the drawn example."""

    def __init__(
        self, detector: HandDetector, smoothing: Smoothing, session: LiveSession | None
    ) -> None:
        self.detector, self.smoothing, self._session = detector, smoothing, session
        self.viewers: set[Viewer] = set()
        self._stopped = threading.Event()
        names = [feed.name for feed in session.status()] if session else [NAME]
        self.channels = [
            Channel(number, name, Tracks(smoothing.method, detector.tools), self.viewers)
            for number, name in enumerate(names)
        ]
        example = partial(play_example, detector=detector, stopped=self._stopped)
        work = partial(self._relay, session) if session else example
        self._threads = [
            threading.Thread(target=work, args=[c], daemon=True) for c in self.channels
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        if self._session:
            self._session.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        if self._session:
            self._session.stop()
        for thread in self._threads:
            thread.join()

    def status(self) -> list[dict[str, Any]]:
        """Without the feeds' addresses."""
        feeds: list[dict[str, Any]] = [
            {
                "state": STATES.get(feed.condition, feed.condition),
                "reason": feed.reason,
                "dropped": feed.dropped,
                "alerts": feed.alerts,
            }
            for feed in (self._session.status() if self._session else ())
        ] or [{"state": "live", "reason": "", "dropped": 0, "alerts": ()}]
        return [
            feed
            | {"name": channel.name, "dropped": feed["dropped"] + channel.dropped}
            | {"viewers": len(channel.watchers()), "encoded": channel.encoded}
            for channel, feed in zip(self.channels, feeds, strict=True)
        ]

    @property
    def is_example(self) -> bool:
        return self._session is None

    def _relay(self, session: LiveSession, channel: Channel) -> None:
        """On a thread of its own, so that the feeds' sinks never wait for a picture."""
        wanted = Subscription([0], channel.name, pixels=True, capacity=BACKLOG, events=False)
        with session.subscribe(wanted):
            for update in wanted:
                channel.dropped = wanted.dropped
                if update.frame:
                    channel.publish(update.frame, update.observation)
        try:
            session.wait()
        except Exception as error:  # The other tabs go on.
            log.error("%s has stopped: %s", channel.name, error)
