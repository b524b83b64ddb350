"""Boxes, labels and the timeline strip of an annotated frame."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.hands.colours import Rgb, tool_colour
from toolsight.stream.hands.states import Hand, HandState
from toolsight.stream.settings.view import Region
from toolsight.stream.video.canvas import Canvas, to_yuv
from toolsight.stream.video.frame import LARGEST_VIDEO_WH, Frame
from toolsight.stream.video.geometry import Size

STRIP_SECONDS: Final = 20
PANEL: Final = (24, 26, 31)
ALERT: Final = (200, 30, 45)


class Annotator:
    """Draws a feed's frames, in order: its strip shows the last `STRIP_SECONDS`."""

    def __init__(self, limit_wh: Size = LARGEST_VIDEO_WH, strip: bool = True) -> None:
        self._limit_wh, self._with_strip = limit_wh, strip
        self._strip: _Strip | None = None

    def draw(self, frame: Frame, state: HandState, alerts: Sequence[str] = ()) -> Canvas:
        canvas = frame.showing(state.hands).shown(self._limit_wh)
        unit = max(2, 2 * round(max(canvas.size_wh) / 640))
        seen = [
            (hand, frame.geometry.to_output(hand.box, canvas.size_wh))
            for hand in state.hands
            if hand.box
        ]
        for hand, box in seen:
            _draw_box(canvas, hand, box, unit)
        taken = [
            _draw_label(canvas, alert, [(2 * unit, (2 + 11 * row) * unit)], ALERT, unit)
            for row, alert in enumerate(alerts)
        ]
        width, height = canvas.size_wh
        if self._with_strip and width >= 120 * unit and height >= 60 * unit:
            if self._strip is None or not self._strip.fits(canvas):
                self._strip = _Strip(canvas, unit, state.time_s)
            self._strip.draw(canvas, state)
            taken.append((0, height - 20 * unit, width, height))
        for hand, box in seen:
            corners, colour = _corners_for(box, 10 * unit, height), tool_colour(hand.tool)
            taken.append(_draw_label(canvas, _caption(hand), corners, colour, unit, taken))
        return canvas


def tool_title(tool: str | None) -> str:
    return (tool or "unknown").replace("_", " ")


def _draw_box(canvas: Canvas, hand: Hand, box: Box, unit: int) -> None:
    x1, y1, x2, y2 = (2 * round(edge / 2) for edge in box)
    colour = tool_colour(hand.tool)
    estimated = not hand.seen
    dash = 5 * unit if estimated else max(x2 - x1, y2 - y1, 1)
    for x in range(x1, x2, 2 * dash):
        canvas.fill((x, y1, min(x + dash, x2), y1 + unit), colour)
        canvas.fill((x, y2 - unit, min(x + dash, x2), y2), colour)
    for y in range(y1, y2, 2 * dash):
        canvas.fill((x1, y, x1 + unit, min(y + dash, y2)), colour)
        canvas.fill((x2 - unit, y, x2, min(y + dash, y2)), colour)


def _caption(hand: Hand) -> str:
    certainty = f"{hand.confidence:.2f}" if hand.seen else "(estimated)"
    return f"{hand.side.title()}: {tool_title(hand.tool)} {certainty}"


def _corners_for(box: Box, label_height: int, height: int) -> list[tuple[int, int]]:
    """Where a box's label may go, best first: above it, just inside, then the nearest row."""
    x, y = 2 * round(box[0] / 2), 2 * round(box[1] / 2)
    rows = range(y % label_height - label_height, height, label_height)
    return [(x, row) for row in sorted(rows, key=lambda row: abs(row - y + 0.6 * label_height))]


def _draw_label(
    canvas: Canvas,
    text: str,
    corners: Sequence[tuple[int, int]],
    colour: Rgb,
    unit: int,
    avoid: Sequence[Region] = (),
) -> Region:
    """At the first corner where it covers nothing to `avoid`, moved into the picture."""
    width, height = canvas.size_wh
    luma = _lettering(text, to_yuv(colour, canvas.colourspace)[0], unit)[:height, :width]

    def placed(corner: tuple[int, int]) -> Region:
        x = max(0, min(corner[0], width - luma.shape[1]))
        y = max(0, min(corner[1], height - luma.shape[0]))
        return x, y, x + luma.shape[1], y + luma.shape[0]

    free = (at for at in map(placed, corners) if not any(iou(at, other) for other in avoid))
    x, y, *_ = region = next(free, None) or placed(corners[0])
    canvas.fill(region, colour)
    canvas.planes[0][y : region[3], x : region[2]] = luma
    return region


@lru_cache(maxsize=1024)
def _lettering(text: str, ground: int, unit: int) -> Pixels:
    font, scale, weight = cv2.FONT_HERSHEY_SIMPLEX, 0.25 * unit, max(1, unit // 2)
    (width, _), _ = cv2.getTextSize(text, font, scale, weight)
    luma = np.full((10 * unit, width // 2 * 2 + 4 * unit), ground, np.uint8)
    ink = 16 if ground > 150 else 235
    cv2.putText(luma, text, (2 * unit, round(7.3 * unit)), font, scale, ink, weight, cv2.LINE_AA)
    return luma


class _Strip:
    """A row per hand along the bottom: its past flows left from the name of its present tool."""

    def __init__(self, canvas: Canvas, unit: int, time_s: float) -> None:
        self._unit, self._form = unit, (canvas.size_wh, canvas.colourspace)
        self._width = canvas.size_wh[0] - 80 * unit
        self._past = Canvas((self._width, 20 * unit), canvas.colourspace)
        self._past.fill((0, 0, *self._past.size_wh), PANEL)
        self._position = self._position_at(time_s)

    def fits(self, canvas: Canvas) -> bool:
        return self._form == (canvas.size_wh, canvas.colourspace)

    def _position_at(self, time_s: float) -> int:
        return int(time_s * self._width / STRIP_SECONDS) // 2 * 2

    def draw(self, canvas: Canvas, state: HandState) -> None:
        unit, width = self._unit, self._width
        position = self._position_at(state.time_s)
        if (shift := min(position - self._position, width)) > 0:
            for plane, step in zip(self._past.planes, (shift, shift // 2, shift // 2), strict=True):
                plane[:, :-step] = plane[:, step:]
            self._past.fill((width - shift, 0, width, 20 * unit), PANEL)
            # After an outage, only the last half second is taken to show this state.
            left = width - min(shift, width // (2 * STRIP_SECONDS))
            for row, hand in enumerate(state.hands):
                region = left, (10 * row + 1) * unit, width, (10 * row + 9) * unit
                self._past.fill(region, tool_colour(hand.tool))
        self._position = position
        top = canvas.size_wh[1] - 20 * unit
        canvas.fill((width, top, *canvas.size_wh), PANEL)
        for plane, past in zip(canvas.planes, self._past.planes, strict=True):
            plane[-past.shape[0] :, : past.shape[1]] = past
        for row, hand in enumerate(state.hands):
            text = f"{hand.side.title()}: {tool_title(hand.tool)}"
            _draw_label(canvas, text, [(width, top + 10 * row * unit)], PANEL, unit)
