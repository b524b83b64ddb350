"""The pictures that a lesson is made of."""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple, TypeVar

import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.hands.states import Side
from toolsight.stream.video.frame import Frame

LARGEST_WH: Final = (768, 768)
CHECK_EVERY: Final = 5
"""One picture in this many is kept back, to check on."""

Origin = Literal["boxes", "timeline", "video"]
"""Who says what a picture shows: a person's boxes, a person's timeline, or the general network."""
Item = TypeVar("Item")


class Mark(NamedTuple):
    side: Side
    tool: str
    box: Box | None
    """In fractions of the picture. None for a hand that a timeline names but nobody has found."""
    checked: bool = True
    """A person gave the tool."""


class Shot(NamedTuple):
    picture: Pixels
    """Cropped and masked, and turned back if its camera mirrors."""
    marks: tuple[Mark, ...]
    origin: Origin
    held_out: bool
    where: str
    """For messages."""

    @classmethod
    def of(
        cls, frame: Frame, marks: Sequence[Mark], origin: Origin, held_out: bool, name: str
    ) -> "Shot":
        """From boxes in pixels of the whole picture."""
        picture, mirror = frame.unblurred().to_rgb(LARGEST_WH), frame.geometry.view.mirror
        placed = []
        for mark in marks:
            if mark.box is None:
                placed.append(mark)
                continue
            x1, y1, x2, y2 = np.clip(frame.geometry.to_output(mark.box, (1, 1)), 0, 1).tolist()
            if x1 < x2 and y1 < y2:  # A later crop may have cut it off.
                box = (1 - x2, y1, 1 - x1, y2) if mirror else (x1, y1, x2, y2)
                placed.append(mark._replace(box=box))
        picture = np.asarray(cv2.flip(picture, 1), np.uint8) if mirror else picture
        return cls(picture, tuple(placed), origin, held_out, f"{name} at {frame.time_s:.1f} s")


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Up to `most`, evenly."""
    count = min(most, len(items))
    return [items[int((place + 0.5) * len(items) / count)] for place in range(count)]
