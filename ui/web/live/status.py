"""How a feed is doing, in the form that the page and the API show."""

import time
from pathlib import Path
from typing import Any, Final

from toolsight.stream.distortions.kinds import ADVICE, title_of
from toolsight.stream.live.messages import FeedStatus, LiveCase
from toolsight.stream.report.wording import hex_colour, tool_name
from toolsight.ui.web.live.station import Station

STILL_AFTER_S: Final = 1.4
"""Long before a picture counts as frozen, it may be too old to be called live."""
MISFIT: Final = {
    "fast": "The model does not fit this camera, so it misses hands and mistakes tools. "
    "Teach a model on a recording from this camera.",
    "general": "The fast network does not know this camera, so the general one stands in. "
    "It often mistakes tools: teach a model on a recording from this camera.",
}
UNGUARDED: Final = (
    "This camera's position cannot be watched, because its picture keeps moving or is too plain. "
    "If the camera moves, the picture stays visible, and the masks may miss what they should hide."
)


def status_of(station: Station) -> FeedStatus:
    return station.feed.status(station.session.dropped(station.feed.source))


def overview(station: Station) -> dict[str, Any]:
    """Without the feed's address."""
    status, channel = status_of(station), station.channel
    return {
        "name": channel.key,
        "state": _state(status, station),
        "reason": status.reason,
        "alerts": status.alerts,
        "network": status.network,
        "fits": status.fits,
        "in_case": status.case is not None,
        "dropped": status.dropped + channel.dropped,
        "viewers": len(channel.watchers()),
        "encoded": channel.encoded,
    }


def details(station: Station, prefix: str) -> dict[str, Any]:
    """For the feed that a page shows large. The library knows its cases by `prefix` and folder."""
    status, choice, geometry = status_of(station), station.choice, station.feed.source.geometry
    view = choice.over(station.given)
    notes = [f"{title_of(kind)}. {text}" for kind, text in ADVICE.items() if kind in status.faults]
    if status.fits is False and status.network:
        notes.append(MISFIT[status.network])
    notes += [UNGUARDED] * station.feed.watch.unguarded + station.feed.watch.notes
    return {
        "notes": notes + _troubles(station),
        "withheld": status.withheld,
        "moved": "moved" in status.faults,
        "model": Path(choice.model).name if choice.model else "",
        "mirror": view.mirror,
        "hands_only": view.hands_only,
        "always_hands_only": station.given.hands_only,
        "can_crop": station.given.crop is None,
        "is_drawn_on": bool(choice.masks or choice.crop),
        "picture_wh": geometry and geometry.picture_wh,
        "region": geometry and geometry.region,
        "has_cases": station.has_cases,
        "case": _case(status.case, station, prefix),
        "last_case": _case(status.last_case, station, prefix),
    }


def tool_looks(stations: list[Station]) -> list[dict[str, str]]:
    tools = dict.fromkeys(tool for station in stations for tool in station.detector.tools)
    return [{"name": tool, "title": tool_name(tool), "colour": hex_colour(tool)} for tool in tools]


def _state(status: FeedStatus, station: Station) -> str:
    if status.condition != "up":
        return "reconnecting" if status.condition == "down" else status.condition
    if status.withheld:
        return "hidden"
    return "still picture" if station.feed.watch.unchanged_s >= STILL_AFTER_S else "live"


def _troubles(station: Station) -> list[str]:
    """An error's text may name the server's folders, so it stays in the log."""
    failing = (sink.name for sink in station.session.sink_status() if sink.problem)
    own = (name for name in failing if name.endswith(f" of {station.feed.name}"))
    return [f"Saving {name} fails. The server's log says why." for name in own]


def _case(case: LiveCase | None, station: Station, prefix: str) -> dict[str, Any] | None:
    if case is None:
        return None
    return {
        "id": case.id,
        "details": dict(case.details),
        "marked": case.marked,
        "seconds": max(0, (case.end_utc_s or time.time()) - case.start_utc_s),
        "saving": any(case.id == other.id for other in station.feed.cases.unsaved()),
        "folder": case.folder and prefix + case.folder.name,
    }
