"""What scenes are made of: labelled pictures, and hands cut out of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.text.reading import read_table
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.class_list import Pair
from toolsight.training.hands.dataset import Still

MIN_GLOVE_PIXELS: Final = 1200
MIN_CUFF_PIXELS: Final = 25
CUFF_DARKNESS: Final = 45
MARGIN: Final = 6
SKIN_YCRCB: Final = np.array([[30, 135, 85], [255, 180, 135]], np.uint8)
HANDS_TABLE: Final = "labels.csv"
EDGES: Final = ("x1", "y1", "x2", "y2")


class Outline(NamedTuple):
    """A hand with its tool. What nobody labelled is None."""

    side: Side | None
    tool: str | None
    points: Array

    def mirrored(self) -> "Outline":
        return self._replace(side=self.side and SIDES[1 - SIDES.index(self.side)])


class Photo(NamedTuple):
    picture: Pixels
    hands: list[Outline]
    gloves: Array | None = None
    """255 on each glove."""


class Cutout(NamedTuple):
    hand: Outline
    picture: Pixels
    glove: Array
    with_tool: Array
    middle: Array
    wrist: Array
    tip: Array | None
    size: float
    """The root of the glove's area."""


def read_still(still: Still, pairs: Sequence[Pair]) -> tuple[Photo, list[Cutout]]:
    """`masks/NAME.png` beside `images/` marks box k with 2k + 2 (glove) and 2k + 1 (tool, cuff)."""
    picture = read_picture(still.picture)
    size = np.tile(picture.shape[1::-1], 2)
    boxes = [(pairs[class_id], np.array(box) * size) for class_id, box in still.labels]
    folders = (folder for folder in still.picture.parents if folder.name == "images")
    root = next(folders, still.picture.parent)
    if not (file := root.with_name("masks") / f"{still.picture.stem}.png").is_file():
        return Photo(picture, [Outline(*pair, _ellipse(box)) for pair, box in boxes]), []
    mask = read_picture(file)[..., 0]
    if mask.shape != picture.shape[:2]:
        raise InputError(f"{file} is not of its picture's size")
    hands: list[Outline] = []
    cutouts: list[Cutout] = []
    for number, (pair, box) in enumerate(boxes):
        glove, held = mask == 2 * number + 2, mask == 2 * number + 1
        if glove.sum() < MIN_GLOVE_PIXELS:
            hands.append(Outline(*pair, _ellipse(box)))
            continue
        hull = cv2.convexHull(_points(glove))[:, 0].astype(float)
        tip = None if pair[1] == EMPTY else _tool_tip(box, hull, _points(glove | held))
        hands.append(Outline(*pair, hull if tip is None else np.vstack([hull, tip])))
        if box[:2].min() > 3 and (box[2:] < size[:2] - 3).all():
            cutouts += _cut_out(picture, glove, held, box, hands[-1], tip)
    return Photo(picture, hands, _opaque((mask > 0) & (mask % 2 == 0))), cutouts


def read_hand_photos(folder: Path) -> list[Photo]:
    """Any hands, by `labels.csv`: file, hand (left, right or blank), x1, y1, x2, y2 in pixels."""
    hands = defaultdict(list)
    for row in read_table(folder / HANDS_TABLE, ("file", "hand", *EDGES)):
        box = np.array([row.number(edge) for edge in EDGES])
        if (box[2:] <= box[:2]).any():
            raise row.error("the box has no area")
        side = next((side for side in SIDES if side == row["hand"].lower()), None)
        hands[row["file"]].append(Outline(side, None, _ellipse(box)))
    if not hands:
        raise InputError(f"{folder / HANDS_TABLE} lists no hand")
    photos = (Photo(read_picture(folder / name), outlines) for name, outlines in hands.items())
    return [photo._replace(gloves=_skin(photo)) for photo in photos]


def _skin(photo: Photo) -> Array | None:
    """Of bare hands, so that they can be given gloves."""
    inside: Array = np.zeros(photo.picture.shape[:2], np.uint8)
    for hand in photo.hands:
        (x1, y1), (x2, y2) = np.array([hand.points.min(0), hand.points.max(0)], int).clip(0)
        inside[y1 : y2 + 1, x1 : x2 + 1] = 255
    colours = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2YCrCb)
    skin = cv2.medianBlur(cv2.inRange(colours, *SKIN_YCRCB), 5)
    # Where nearly all of a box passes for skin, so does what lies behind the hand.
    if not 0.3 < cv2.mean(skin, inside)[0] / 255 < 0.8:
        return None
    return cv2.bitwise_and(skin, cv2.blur(_opaque(_grown(inside > 0, 25)), (25, 25)))


def _tool_tip(box: Array, hull: Array, marked: Array) -> Array | None:
    """Thin tools are seldom whole in a mask, but they are why the box exceeds the glove."""
    gaps = np.array([hull.min(0) - box[:2], box[2:] - hull.max(0)])
    if gaps.max() <= 10:
        return None
    tip = box.reshape(2, 2)[gaps.argmax(0), [0, 1]]
    if gaps.max(0).min() <= 8:
        axis = int(gaps.max(0).argmax())
        tip[1 - axis] = marked[np.abs(marked[:, axis] - tip[axis]).argmin(), 1 - axis]
    return np.asarray(tip)


def _cut_out(
    picture: Pixels, glove: Array, held: Array, box: Array, hand: Outline, tip: Array | None
) -> Iterator[Cutout]:
    """Only where a dark cuff above the glove shows which way the arm goes."""
    x1, y1, x2, y2 = (box + MARGIN * np.array([-1, -1, 1, 1])).clip(0).astype(int)
    picture, glove, held = (part[y1:y2, x1:x2] for part in (picture, glove, held))
    dark, middle = ~glove & (picture.max(2) < CUFF_DARKNESS), _points(glove).mean(0)
    cuff = _grown(glove, 9) & dark
    cuff[int(middle[1]) :] = False
    if cuff.sum() >= MIN_CUFF_PIXELS:
        yield Cutout(
            hand._replace(points=hand.points - (x1, y1)),
            picture.copy(),
            _opaque(glove),
            _opaque(glove | held & ~(dark & _grown(cuff, 41))),
            middle,
            np.median(_points(cuff), 0),
            None if tip is None else tip - (x1, y1),
            float(glove.sum() ** 0.5),
        )


def _ellipse(box: Array) -> Array:
    """A hand does not fill its corners, so this stays tight when the picture is turned."""
    angles = np.arange(12) * np.pi / 6
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray((box[:2] + box[2:] + (box[2:] - box[:2]) * circle) / 2)


def _points(mask: Array) -> Array:
    return np.argwhere(mask)[:, ::-1].astype(np.int32)


def _grown(mask: Array, pixels: int) -> Array:
    return np.asarray(cv2.dilate(_opaque(mask), np.ones((pixels, pixels), np.uint8)) > 0)


def _opaque(mask: Array) -> Array:
    return mask.astype(np.uint8) * np.uint8(255)
