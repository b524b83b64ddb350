"""A YOLO data set, read and checked. Nothing here needs torch."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box, area
from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.text.reading import read_text
from toolsight.training.hands.layouts import Layout, Split

MAX_LABEL_BYTES: Final = 1 << 20
EDGE_TOLERANCE: Final = 0.01
"""Labelling tools round, so a fraction may lie this far outside 0..1."""


class Label(NamedTuple):
    class_id: int
    box: Box
    """x1, y1, x2, y2 as fractions of the upright picture."""


class Still(NamedTuple):
    picture: Path
    labels: tuple[Label, ...]
    """Empty for a picture without hands."""
    label_file: Path | None = None


@dataclass(frozen=True)
class DataSet:
    root: Path
    names: tuple[str, ...]
    splits: Mapping[Split, tuple[Still, ...]]
    """Only the splits that hold pictures."""
    warnings: tuple[str, ...]


def read_dataset(path: Path) -> DataSet:
    """Takes the folder or its data.yaml. A bad row raises `InputError`, by file and line."""
    layout = Layout(path)
    if not layout.pictures:
        raise InputError(
            f"{path} has no split with pictures: is `train:` set, and were the images exported?"
        )
    label_files = {
        picture: layout.label_file(picture)
        for pictures in layout.pictures.values()
        for picture in pictures
    }
    without_file = [picture for picture, file in label_files.items() if file is None]
    if len(without_file) == len(label_files):
        raise InputError(f"{path}: no picture has a label file, under labels/ or beside it")
    stills = {
        picture: Still(picture, read_labels(file, len(layout.names)) if file else (), file)
        for picture, file in label_files.items()
    }
    splits = {
        split: tuple(stills[picture] for picture in pictures)
        for split, pictures in layout.pictures.items()
    }
    warnings = [*_absent_classes(layout.names, splits), *_shared_videos(splits)]
    if without_file:
        warnings.append(
            f"{len(without_file)} of {len(stills)} pictures have no label file and count as "
            f"showing no hand: {_some([picture.name for picture in without_file])}"
        )
    return DataSet(layout.root, layout.names, splits, tuple(warnings))


def read_labels(file: Path, class_count: int) -> tuple[Label, ...]:
    labels = []
    for number, line in enumerate(read_text(file, MAX_LABEL_BYTES).splitlines(), 1):
        if row := line.partition("#")[0].strip(" \t,;\xa0"):
            try:
                labels.append(_parse_row(row, class_count))
            except ValueError as error:
                raise InputError(f"{file}, line {number}: {error}") from None
    return tuple(dict.fromkeys(labels))


def label_row(label: Label) -> str:
    """The inverse of reading a row."""
    x1, y1, x2, y2 = label.box
    return f"{label.class_id} {(x1 + x2) / 2:.6f} {(y1 + y2) / 2:.6f} {x2 - x1:.6f} {y2 - y1:.6f}"


def video_of(picture: Path) -> str | None:
    """`P016_balloon1_1329.jpg` -> `P016_balloon1`; None where the name tells no video."""
    stem = re.sub(r"[_.](jpe?g|png|bmp)\.rf\.\w+$", "", picture.stem, flags=re.IGNORECASE)
    video = re.sub(r"[-_ ]*(frame|img|image)?[-_ ]*$", "", stem.rstrip("0123456789"), flags=re.I)
    return video if video and stem[-1].isdigit() else None


def _parse_row(row: str, class_count: int) -> Label:
    cells = re.split(r",?\s+|;\s*", row)
    cells = cells if len(cells) > 1 else row.split(",")
    if len(cells) < 5 or len(cells) % 2 == 0:
        raise ValueError(f"a row is `class x y width height`, but this has {len(cells)} values")
    class_id, *values = map(_number, cells)
    if not class_id.is_integer() or not 0 <= class_id < class_count:
        raise ValueError(f"the class must be a whole number from 0 to {class_count - 1}")
    if not all(-EDGE_TOLERANCE <= value <= 1 + EDGE_TOLERANCE for value in values):
        raise ValueError("positions and sizes must be fractions of the picture, from 0 to 1")
    if len(values) == 4:
        x, y, width, height = values
        corners = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    else:  # An outline, as segmentation exports hold.
        corners = (min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2]))
    x1, y1, x2, y2 = (min(max(value, 0.0), 1.0) for value in corners)
    if x2 <= x1 or area((x1, y1, x2, y2)) <= 0:
        raise ValueError("the box has no area")
    return Label(int(class_id), (x1, y1, x2, y2))


def _number(cell: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{cell[:40]!r} is not a number")
    return value


def _absent_classes(names: tuple[str, ...], splits: Mapping[Split, tuple[Still, ...]]) -> list[str]:
    seen = {label.class_id for still in splits.get("train", ()) for label in still.labels}
    absent = [name for class_id, name in enumerate(names) if class_id not in seen]
    tools = {pair[1] for class_id in seen if (pair := split_class_name(names[class_id]))}
    twinned = [name for name in absent if (pair := split_class_name(name)) and pair[1] in tools]
    remarks = (
        (twinned, "only mirrored pictures of the other hand can teach that"),
        ([name for name in absent if name not in twinned], "a model will not learn that here"),
    )
    return [
        f"train has no box of {_some(missing)}: {remark}"
        for missing, remark in remarks
        if missing and "train" in splits
    ]


def _shared_videos(splits: Mapping[Split, tuple[Still, ...]]) -> list[str]:
    sources = {
        split: {video_of(still.picture) or str(still.picture) for still in stills}
        for split, stills in splits.items()
    }
    return [
        f"{first} and {second} share footage, so figures on {second} flatter: {_some(shared)}"
        for first, second in combinations(sorted(sources, key=("train", "valid", "test").index), 2)
        if (shared := sorted(sources[first] & sources[second]))
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
