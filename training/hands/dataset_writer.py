"""Writes a YOLO data set in the layout that CVAT calls "Ultralytics YOLO Detection"."""

import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final

import yaml
from PIL import Image

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.text.writing import write_text, writing_to
from toolsight.training.hands.label_rows import Label, label_row
from toolsight.training.hands.layouts import Split

JPEG_QUALITY: Final = 92
FOLDER_OF_SPLIT: Final[dict[Split, str]] = {"train": "train", "valid": "val", "test": "test"}


def class_names(tools: Iterable[str]) -> tuple[str, ...]:
    """`needle_driver` -> `Right_Needle_driver`, `Left_Needle_driver`, as in the bundled model."""
    return tuple(f"{side.capitalize()}_{tool.capitalize()}" for side, tool in class_ids(tools))


def class_ids(tools: Iterable[str]) -> dict[tuple[Side, str], int]:
    """Of each hand and tool, in the order of `class_names`."""
    pairs = ((side, tool) for tool in tools for side in reversed(SIDES))
    return {pair: class_id for class_id, pair in enumerate(pairs)}


class DataSetWriter:
    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        require_empty_folder(folder)
        with writing_to(folder):  # Fails now, rather than after the videos have been searched.
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        self._folder, self._names = folder, names
        self._listed: dict[str, list[str]] = {}

    def add(self, split: Split, name: str, picture: Pixels, labels: Iterable[Label]) -> None:
        subset = FOLDER_OF_SPLIT[split]
        picture_file = f"images/{subset}/{name}.jpg"
        for kind in ("images", "labels"):
            (self._folder / kind / subset).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(self._folder / picture_file, quality=JPEG_QUALITY)
        rows = "".join(f"{label_row(label)}\n" for label in labels)
        write_text(self._folder / "labels" / subset / f"{name}.txt", rows)
        self._listed.setdefault(subset, []).append(picture_file)

    def finish(self, remark: str) -> None:
        """`remark` says where the labels come from."""
        lists = {subset: f"{subset}.txt" for subset in sorted(self._listed)}
        for subset, pictures in self._listed.items():
            # Ultralytics reads a line as relative to its list only if it starts with "./".
            write_text(self._folder / lists[subset], "".join(f"./{p}\n" for p in pictures))
        config = yaml.safe_dump(lists | {"names": dict(enumerate(self._names))}, allow_unicode=True)
        write_text(self._folder / "data.yaml", f"# {remark}\n{config}")

    def archive(self, name: str) -> Path:
        """Packs the finished set into one file inside it, as CVAT imports only archives."""
        files = sorted(path for path in self._folder.rglob("*") if path.is_file())
        with zipfile.ZipFile(self._folder / name, "w") as archive:
            for file in files:
                archive.write(file, file.relative_to(self._folder))
        return self._folder / name
