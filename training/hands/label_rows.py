"""The rows of a YOLO label file, in the forms that labelling tools export."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import Final, Literal, NamedTuple

from toolsight.stream.common.boxes import Box, area
from toolsight.stream.errors import InputError
from toolsight.stream.text.reading import read_text

MAX_LABEL_BYTES: Final = 1 << 20
EDGE_TOLERANCE: Final = 0.01
"""Labelling tools round, so a fraction may lie this far outside 0..1."""
CORNER_TOLERANCE: Final = 0.5
"""The corners of a turned box may lie well outside the picture."""

Form = Literal["box", "outline"]


class Label(NamedTuple):
    class_id: int
    box: Box
    """x1, y1, x2, y2 as fractions of the upright picture."""


def read_labels(
    file: Path, class_count: int, key_point_values: int = 0, forms: Counter[Form] | None = None
) -> tuple[Label, ...]:
    """`key_point_values` follow each box, by the set's `kpt_shape`. `forms` counts the rows."""
    labels, forms = [], Counter() if forms is None else forms
    for number, line in enumerate(read_text(file, MAX_LABEL_BYTES).splitlines(), 1):
        if row := line.partition("#")[0].strip(" \t,;\xa0"):
            try:
                label, form = _parse_row(row, class_count, key_point_values)
            except ValueError as error:
                raise InputError(f"{file}, line {number}: {error}") from None
            labels.append(label)
            forms[form] += 1
    return tuple(dict.fromkeys(labels))


def label_row(label: Label) -> str:
    """The inverse of reading a row."""
    x1, y1, x2, y2 = label.box
    return f"{label.class_id} {(x1 + x2) / 2:.6f} {(y1 + y2) / 2:.6f} {x2 - x1:.6f} {y2 - y1:.6f}"


def _parse_row(row: str, class_count: int, key_point_values: int) -> tuple[Label, Form]:
    cells = re.split(r",?\s+|;\s*", row)
    cells = cells if len(cells) > 1 else row.split(",")
    if len(cells) < 5:
        raise ValueError(f"a row is `class x y width height`, but this has {len(cells)} values")
    class_id, *values = map(_number, cells)
    if not class_id.is_integer() or not 0 <= class_id < class_count:
        raise ValueError(f"the class must be a whole number from 0 to {class_count - 1}")
    form = _form(values, cells[-1].isdigit(), key_point_values)
    values, extras = _without_extras(values, form, key_point_values)
    if not all(0 <= extra <= 1 or (extra > 0 and extra.is_integer()) for extra in extras):
        raise ValueError("the last value is neither a confidence nor a track: is it an angle?")
    tolerance = CORNER_TOLERANCE if len(values) == 8 else EDGE_TOLERANCE
    if not all(-tolerance <= value <= 1 + tolerance for value in values):
        raise ValueError("positions and sizes must be fractions of the picture, from 0 to 1")
    if form == "box":
        corners = _corners(values)
    else:
        corners = (min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2]))
    x1, y1, x2, y2 = (min(max(value, 0.0), 1.0) for value in corners)
    if x2 <= x1 or area((x1, y1, x2, y2)) <= 0:
        raise ValueError("the box has no area")
    return Label(int(class_id), (x1, y1, x2, y2)), form


def _form(values: list[float], ends_in_whole_number: bool, key_point_values: int) -> Form:
    if key_point_values or len(values) <= 5 or _ends_in_key_points(values):
        return "box"
    # A confidence and a track, or else a triangle.
    return "box" if len(values) == 6 and ends_in_whole_number and values[-1] else "outline"


def _ends_in_key_points(values: list[float]) -> bool:
    """Each is x, y and a visibility of 0, 1 or 2. A track may follow."""
    x1, y1, x2, y2 = _corners(values)
    points = list(zip(values[4::3], values[5::3], values[6::3], strict=False))
    if (
        not points
        or (len(values) - 4) % 3 == 2
        or any(seen not in (0, 1, 2) for *_, seen in points)
    ):
        return False
    # An outline along the picture's edge holds zeros and ones too, but never a 2.
    inside = all(not seen or (x1 <= x <= x2 and y1 <= y <= y2) for x, y, seen in points)
    return any(seen == 2 for *_, seen in points) or (inside and len(points) > 2)


def _without_extras(
    values: list[float], form: Form, key_point_values: int
) -> tuple[list[float], list[float]]:
    """The box or outline, and the confidence or track number that ends the row."""
    if form == "outline":
        end = len(values) // 2 * 2
        return values[:end], values[end:]
    if key_point_values and len(values) > 6 and not 4 <= len(values) - key_point_values <= 6:
        raise ValueError(f"by kpt_shape a row has {5 + key_point_values} values")
    return values[:4], values[4:] if len(values) <= 6 and not key_point_values else []


def _corners(values: list[float]) -> Box:
    x, y, width, height = values[:4]
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _number(cell: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{cell[:40]!r} is not a number")
    return value
