"""What a person may ask of a feed on the Live tab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal

from toolsight.stream.errors import InputError
from toolsight.ui.web.live.station import Station

MAX_MASKS: Final = 50


@dataclass(frozen=True)
class Command:
    feed: str
    action: Literal[
        "start_case",
        "name_case",
        "end_case",
        "confirm_view",
        "model",
        "mirror",
        "hands_only",
        "draw",
        "clear_drawn",
    ]
    details: dict[str, str] = field(default_factory=dict)
    case: str | None = None
    """The case that the page meant. Another page may have ended it, or begun the next."""
    on: bool = False
    model: str = ""
    masks: tuple[str, ...] = ()
    crop: str | None = None


def carry_out(command: Command, station: Station, models: Callable[[], Mapping[str, Path]]) -> None:
    """`models` gives the taught models that this visitor may choose, by name."""
    session, feed = station.session, station.feed
    match command.action:
        case "start_case":
            if feed.cases.open and feed.cases.open.marked:
                raise InputError("A case has been started on this feed already.")
            station.start_case(command.details)
        case "name_case" | "end_case":
            if (meant := feed.cases.open or feed.cases.last) is None or meant.id != command.case:
                raise InputError("That case is over. It can be named in the Library.")
            act = session.name_case if command.action == "name_case" else session.end_case
            act(feed.name, **command.details)
        case "confirm_view":
            session.confirm_view(feed.name)
        case "model":
            if (folder := models().get(command.model)) is None and command.model:
                raise InputError(f"The model {command.model} is no longer here.")
            station.choose(model=folder and str(folder))
        case "mirror" | "hands_only":
            station.choose(**{command.action: command.on})
        case "draw":
            if len(masks := (*station.choice.masks, *command.masks)) > MAX_MASKS:
                raise InputError(f"A feed has at most {MAX_MASKS} drawn masks.")
            station.choose(masks=masks, crop=command.crop or station.choice.crop)
        case "clear_drawn":
            station.choose(masks=(), crop=None)
