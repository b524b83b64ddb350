"""One feed as the pages know it: its pictures, and what a person may change about it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.live.feed import Feed
from toolsight.stream.live.session import LiveSession
from toolsight.ui.web.live.channel import Channel
from toolsight.ui.web.live.choices import Choice, Choices

log = logging.getLogger("toolsight")


class Station:
    def __init__(
        self,
        session: LiveSession,
        feed: Feed,
        channel: Channel,
        choices: Choices,
        known_as: tuple[str, str],
        load: Callable[[Path], HandDetector],
    ) -> None:
        """Made before the session starts. `known_as` is its camera and name among the choices."""
        self.session, self.feed, self.channel = session, feed, channel
        self.given, self.detector = feed.source.settings.view, session.detector
        self.choice = Choice()
        self.thread = threading.Thread(target=channel.relay, args=[session, feed.name], daemon=True)
        self.prepare_cases: Callable[[], None] | None = None
        """For a feed that gets its files only when its first case starts."""
        self._choices, self._known_as, self._load = choices, known_as, load
        self._lock = threading.Lock()
        self._restore(choices.of(*known_as))

    @property
    def has_cases(self) -> bool:
        return self.feed.cases.is_saved or self.prepare_cases is not None

    def choose(self, **changes: Any) -> None:
        """Changes fields of its `Choice`."""
        with self._lock:
            choice = replace(self.choice, **changes)
            # A new view would count as the camera's new position.
            if self.feed.watch.withheld and choice.over(self.given) != self.choice.over(self.given):
                raise InputError("Put the camera back, or confirm its position, first.")
            self._apply(choice)
            self._choices.keep(*self._known_as, choice)

    def start_case(self, details: dict[str, str]) -> None:
        if self.prepare_cases and not self.feed.cases.is_saved:
            self.prepare_cases()
        if not self.has_cases:
            raise InputError("This server keeps no cases. It needs --results DIR for that.")
        self.session.start_case(self.feed.name, **details)

    def _restore(self, choice: Choice) -> None:
        try:
            self._apply(replace(choice, model=None))
        except ToolsightError as error:
            kept_in = " and ".join(str(file) for file in self._choices.files if file.is_file())
            raise InputError(
                f"{self.feed.name}: what was drawn on the Live tab no longer fits ({error}). "
                f"Take it out of {kept_in}"
            ) from error
        try:
            self._apply(choice)
        except ToolsightError as error:
            log.warning("%s is back on the server's own model: %s", self.feed.name, error)

    def _apply(self, choice: Choice) -> None:
        name, view = self.feed.name, choice.over(self.given)
        if choice.model != self.choice.model:
            detector = self._load(Path(choice.model)) if choice.model else self.session.detector
            self.session.use_detector(name, detector)
            self.detector = detector
        if view != self.choice.over(self.given):
            self.session.set_view(name, view)
        self.choice = choice
