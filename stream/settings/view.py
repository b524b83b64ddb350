"""Which part of a picture is used."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.values import store

Region = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright, square-pixel picture."""


def _region(given: Any) -> Region:
    """Grown to whole pixels, so that a hand's box may serve as one."""
    with suppress(TypeError, ValueError, OverflowError):
        x1, y1, x2, y2 = given
        if 0 <= x1 < x2 and 0 <= y1 < y2:
            return math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)
    raise SettingsError(
        f"{given} is not a region: give x1,y1,x2,y2 with 0 <= x1 < x2 and 0 <= y1 < y2"
    )


@dataclass(frozen=True)
class View:
    """Which part of a camera's picture is used, for detection and for every output."""

    mirror: bool = False
    """For a camera that flips its picture without saying so. Set wrongly, it swaps the hands."""
    crop: Region | None = None
    """Only this region is kept. Reported boxes stay in pixels of the whole picture."""
    masks: tuple[Region, ...] = ()
    """Regions that are painted over, such as a face or a monitor."""

    def __post_init__(self) -> None:
        store(self, mirror=bool(self.mirror), masks=tuple(map(_region, self.masks)))
        store(self, crop=None if self.crop is None else _region(self.crop))


def parse_region(text: str) -> Region:
    try:
        x1, y1, x2, y2 = (int(number) for number in text.split(","))
    except ValueError:
        raise SettingsError(f"{text!r} is not a region: give x1,y1,x2,y2 in whole pixels") from None
    return x1, y1, x2, y2
