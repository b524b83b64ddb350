"""Events to the summary's list of what was wrong with a feed, and from when to when."""

from typing import Any, Final

from toolsight.stream.live.messages import Event

BEGUN_BY: Final = {"feed_down": "outage", "feed_frozen": "frozen", "feed_black": "black"}
MAX_LISTED: Final = 500
"""The summary is written every second. The run's events file holds them all."""


class FeedProblems:
    def __init__(self, start_s: float) -> None:
        self.listed: list[dict[str, Any]] = []
        self._start_s = start_s
        self._lasting: dict[object, dict[str, Any]] = {}

    def note(self, event: Event) -> bool:
        """Whether the list may have changed."""
        if event.time_s is None or not event.kind.startswith(("feed_", "picture_")):
            return False
        time_s, details = max(round(event.time_s, 4), self._start_s), dict(event.details)
        fault = details.pop("fault", None)
        # A feed is in one condition at a time, but may have several faults in its picture.
        key = (fault, *details["box"]) if fault else "condition"
        kind = fault if event.kind == "picture_fault" else BEGUN_BY.get(event.kind)
        if key in self._lasting:
            if self._lasting[key]["kind"] == kind:
                return False
            self._lasting.pop(key)["end"] = time_s
        if kind and len(self.listed) < MAX_LISTED:
            self._lasting[key] = {"kind": kind, "start": time_s, "end": None, **details}
            self.listed.append(self._lasting[key])
        return True
