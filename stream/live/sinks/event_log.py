"""Feeds that come up, go down or show a bad picture, in the log."""

import logging
from collections.abc import Sequence
from typing import Final

from toolsight.stream.live.messages import Event, EventKind, Update
from toolsight.stream.live.sinks.sink import Sink, log
from toolsight.stream.live.sources.replay import NEXT_LAP
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.text.times import utc_text

WORDING: Final[dict[EventKind, tuple[int, str]]] = {
    "feed_up": (logging.INFO, "is up"),
    "feed_down": (logging.WARNING, "is down: {reason}"),
    "feed_frozen": (logging.WARNING, "shows a frozen picture"),
    "feed_black": (logging.WARNING, "shows a black picture"),
    "feed_recovered": (logging.INFO, "shows a picture again"),
    "picture_fault": (logging.WARNING, "has a picture fault: {fault}"),
    "picture_fault_ended": (logging.INFO, "no longer has the picture fault: {fault}"),
    "network_changed": (logging.INFO, "now uses the {network} network"),
    "model_misfit": (logging.WARNING, "shows what the fast network does not know"),
    "model_fits": (logging.INFO, "shows what the fast network knows again"),
    "case_started": (logging.INFO, "has begun a case"),
    "case_ended": (logging.INFO, "has ended its case"),
    "case_saved": (logging.INFO, "has saved the case {case}"),
}


class EventLog(Sink):
    name = "the log"
    patience_s = 0.5

    def __init__(self) -> None:
        self.subscription = Subscription(delays_s=())
        self._between_laps: set[str] = set()

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for event in events:
            if event.details.get("reason") == NEXT_LAP:
                self._between_laps.add(event.feed)
            elif event.kind == "feed_up" and event.feed in self._between_laps:
                self._between_laps.remove(event.feed)
            elif event.kind in WORDING:
                level, words = WORDING[event.kind]
                words = words.format_map(event.details)
                log.log(level, "%s %s %s", utc_text(event.utc_s), event.feed, words)
