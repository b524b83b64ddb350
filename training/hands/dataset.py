"""A YOLO data set, read and checked. Nothing here needs torch."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.training.hands.label_rows import Form, read_labels
from toolsight.training.hands.label_rows import Label as Label
from toolsight.training.hands.layouts import Layout, Split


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
    forms: Counter[Form] = Counter()
    stills = {}
    for picture, file in label_files.items():
        labels = file and read_labels(file, len(layout.names), layout.key_point_values, forms)
        stills[picture] = Still(picture, labels or (), file)
    splits = {
        split: tuple(stills[picture] for picture in pictures)
        for split, pictures in layout.pictures.items()
    }
    warnings = [*_absent_classes(layout.names, splits), *_shared_videos(splits)]
    warnings += [
        f"the subset {name!r} is used as {split}" for name, split in layout.guessed.items()
    ]
    if forms["outline"]:
        warnings.append(
            f"{forms['outline']} rows are read as outlines, each as the box around it: "
            "if they hold key points, add kpt_shape to data.yaml"
        )
    if unused := layout.label_files_besides(filter(None, label_files.values())):
        warnings.append(
            f"{len(unused)} label files are left out, since their pictures are in no split, "
            f"missing, or of an unknown kind: {_some([file.name for file in unused])}"
        )
    if without_file:
        warnings.append(
            f"{len(without_file)} of {len(stills)} pictures have no label file and count as "
            f"showing no hand: {_some([picture.name for picture in without_file])}"
        )
    return DataSet(layout.root, layout.names, splits, tuple(warnings))


def video_of(picture: Path) -> str | None:
    """`P016_balloon1_1329.jpg` -> `P016_balloon1`; None where the name tells no video."""
    stem = re.sub(r"[_.](jpe?g|png|bmp)\.rf\.\w+$", "", picture.stem, flags=re.IGNORECASE)
    video = re.sub(r"[-_ ]*(frame|img|image)?[-_ ]*$", "", stem.rstrip("0123456789"), flags=re.I)
    return video if video and stem[-1].isdigit() else None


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
