"""How a source's picture is read, and which part of it is used."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Final, NamedTuple

from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import SettingsError
from toolsight.stream.settings.values import store

Region = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright, square-pixel picture."""

MAX_FPS: Final = 1000
FORMS: Final = (
    "give x1,y1,x2,y2 with 0 <= x1 < x2 and 0 <= y1 < y2, in pixels (0,0,120,80), "
    "in pixels of a picture (0,0,120,80@640x360) or in fractions (0,0,0.2,0.25)"
)


class Area(NamedTuple):
    """A region that knows the picture that it was drawn on, and scales with it."""

    box: Box
    """In pixels of that picture, or in fractions of it."""
    picture_wh: tuple[int, int]

    def __str__(self) -> str:
        return f"{region_text(self.box)}@{self.picture_wh[0]}x{self.picture_wh[1]}"


AnyRegion = Box | Area
"""A plain box holds pixels of its source's first picture, or fractions if no edge is over 1."""


@dataclass(frozen=True)
class View:
    """Which part of a source's picture is used, for detection and for every output.

    A region is `(x1, y1, x2, y2)` in pixels or in fractions of the picture, an `Area`, or the
    text that the command line takes, such as `"0,0,120,80@640x360"`.
    """

    mirror: bool = False
    """For a camera that flips its picture without saying so. Set wrongly, it swaps the hands."""
    crop: AnyRegion | None = None
    """Only this region is kept. Reported boxes stay in pixels of the whole picture."""
    masks: tuple[AnyRegion, ...] = ()
    """Regions that are painted over, such as a face or a monitor."""
    hands_only: bool = False
    """Every output is blurred, but for the hands and the field between them."""
    track: int | None = None
    """Which video track to read, from 1. None takes the one that a player would show."""
    fps: float | None = None
    """The frame rate of a file that holds no times, such as raw MJPEG or H.264."""

    def __post_init__(self) -> None:
        masks = [self.masks] if isinstance(self.masks, str | Area) else self.masks
        store(self, mirror=bool(self.mirror), hands_only=bool(self.hands_only))
        store(self, masks=tuple(dict.fromkeys(map(parse_region, masks))))
        store(self, crop=None if self.crop is None else parse_region(self.crop))
        store(self, track=_track(self.track), fps=_fps(self.fps))

    @property
    def regions(self) -> tuple[AnyRegion, ...]:
        """The masks and the crop."""
        return (*self.masks, self.crop) if self.crop else self.masks

    @property
    def hides(self) -> bool:
        """Whether any of the source's pixels must be kept out of sight."""
        return bool(self.regions) or self.hands_only

    def with_masks(self, regions: Iterable[Any]) -> "View":
        """This view with `regions` masked as well."""
        return replace(self, masks=(*self.masks, *regions))

    def to_json(self) -> dict[str, Any]:
        """Plain values, which `from_json` reads."""
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        return stored | {
            "crop": self.crop and _to_json(self.crop),
            "masks": [_to_json(mask) for mask in self.masks],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "View":
        """Keys of `stored` that are not a view's are ignored."""
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})


def parse_region(given: Any) -> AnyRegion:
    """From text or numbers. Pixels grow to whole ones, so that a hand's box may serve."""
    with suppress(TypeError, ValueError, OverflowError):
        edges, picture_wh = _split(given) if isinstance(given, str) else (given, None)
        if len(edges := tuple(edges)) == 2:
            edges, picture_wh = edges
        x1, y1, x2, y2 = map(float, edges)
        if not (0 <= x1 < x2 and 0 <= y1 < y2):
            raise ValueError
        box: Box = x1, y1, x2, y2
        if not in_fractions(box):
            box = math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)
        if picture_wh is None:
            return box
        width, height = map(int, picture_wh)
        if x1 < width and y1 < height:
            return Area(box, (width, height))
    raise SettingsError(f"{given!r} is not a region: {FORMS}")


def in_fractions(box: Box) -> bool:
    return max(box) <= 1


def region_text(region: AnyRegion) -> str:
    """As it is typed."""
    return str(region) if isinstance(region, Area) else ",".join(map(str, region))


def _split(text: str) -> tuple[list[float], list[str] | None]:
    numbers, at, size = text.partition("@")
    words = re.split(r"\s*,\s*", numbers.strip().strip("[]()").strip())
    if any(word.endswith("%") for word in words):
        edges = [float(word.removesuffix("%")) / 100 for word in words]
        is_clear = max(edges) <= 1 and all(w.endswith("%") or not float(w) for w in words)
    else:
        edges = [float(word) for word in words]
        # 0,0,0.5,80 is more likely a slip than a mask of one pixel's width.
        is_clear = max(edges) <= 1 or all(edge.is_integer() for edge in edges)
    if len(edges) != 4 or not is_clear:
        raise ValueError
    return edges, re.split("[xX\N{MULTIPLICATION SIGN}]", size) if at else None


def _to_json(region: AnyRegion) -> str | list[float]:
    return str(region) if isinstance(region, Area) else list(region)


def _track(given: Any) -> int | None:
    if given is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if 1 <= int(given) == float(given):
            return int(given)
    raise SettingsError(f"the track must be a whole number from 1, not {given!r}")


def _fps(given: Any) -> float | None:
    if given is None:
        return None
    with suppress(TypeError, ValueError):
        if 0 < float(given) <= MAX_FPS:
            return float(given)
    raise SettingsError(f"fps must be above 0 and at most {MAX_FPS}, not {given!r}")
