"""Where a YOLO data set keeps its class names, pictures and label files.

Understood: data.yaml (Ultralytics, Roboflow, CVAT), split lists beside a names file (Darknet,
CVAT's YOLO 1.1), split folders beside a names file, and images/ with labels/ and no split.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Final, Literal

from toolsight.stream.common.files import PICTURE_SUFFIXES, files_in
from toolsight.stream.errors import InputError
from toolsight.stream.text.reading import MAX_CONFIG_BYTES, read_text
from toolsight.training.hands.data_yaml import (
    checked_names,
    class_names_in,
    key_point_values_in,
    read_config,
)

Split = Literal["train", "valid", "test"]
SPLIT_OF_WORD: Final[dict[str, Split]] = {
    "train": "train",
    "training": "train",
    "val": "valid",
    "valid": "valid",
    "validation": "valid",
    "test": "test",
}
NAMES_FILES: Final = ("classes.names", "obj.names", "classes.txt", "_darknet.labels")
NOT_SUBSETS: Final = frozenset({"path", "names", "nc", "download", "license", "backup"})


class Layout:
    """Names are matched whatever their case, as on the systems where data sets are made."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such data set")
        if path.suffix.lower() == ".zip" and path.is_file():
            raise InputError(f"{path} is an archive: unpack it and give the folder")
        self._listings: dict[Path, dict[str, Path]] = {}
        self.root = (path if path.is_dir() else path.parent).absolute()
        self.pictures: dict[Split, list[Path]] = {}
        self.guessed: dict[str, Split] = {}
        """Subsets under names of their own, as CVAT allows, and the split that each went to."""
        self.key_point_values = 0
        if config := self._config_file(path):
            self.names = self._read_config(config)
        else:
            self.names = self._read_names()
            self._find_splits()

    def label_file(self, picture: Path) -> Path | None:
        """Under labels/ in place of the last images/, or else beside the picture."""
        name = f"{picture.stem}.txt"
        for folder in picture.parents:
            if folder.name.casefold() == "images":
                within = picture.parent.relative_to(folder).parts
                if found := self._entry(folder.parent, "labels", *within, name):
                    return found
                break
        return self._entry(picture.parent, name)

    def label_files_besides(self, used: Iterable[Path]) -> list[Path]:
        """Those that lie in the set's label folders, yet belong to none of its pictures."""
        places = [self.root, *self._listing(self.root).values()]
        folders = {self._entry(place, "labels") for place in places}
        folders |= {place for place in places if place.name.startswith("obj_")}
        found = {file for folder in folders if folder for file in files_in(folder, {".txt"})}
        return sorted(file for file in found - set(used) if file.name.lower() not in NAMES_FILES)

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listings:
            entries = sorted(folder.iterdir()) if os.path.isdir(folder) else []  # noqa: PTH112
            self._listings[folder] = {e.name.casefold(): e for e in entries} | {
                e.name: e for e in entries
            }
        return self._listings[folder]

    def _entry(self, folder: Path, *parts: str) -> Path | None:
        for part in parts:
            listing = self._listing(folder)
            found = folder.parent if part == ".." else listing.get(part)
            if (found := found or listing.get(part.casefold())) is None:
                return None
            folder = found
        return folder

    def _locate(self, written: str, bases: Iterable[Path]) -> Path | None:
        """Exports hold paths from where they were made (`../train`, `data/obj`, `C:\\set`), so
        leading folders are dropped until the rest is found. A copy inside the set comes first."""
        path = PurePosixPath(written.strip().strip('"').replace("\\", "/"))
        parts, bases = path.parts[-32:], tuple(bases)
        if path.is_absolute() and os.path.exists(path):  # noqa: PTH110 (Path raises on long names)
            return Path(path)
        # A missing valid/images must not turn into images, which would be another split.
        fewest = 2 if path.name.casefold() == "images" else 1
        for start in range(max(len(parts) - fewest + 1, 1)):
            for base in bases:
                if ".." not in parts[start:] and (found := self._entry(base, *parts[start:])):
                    return found
            if start == 0 and ".." in parts:
                inside = [part for part in parts if part != ".."]
                if found := self._entry(self.root, *inside) or self._entry(self.root, *parts):
                    return found
        return None

    def _config_file(self, path: Path) -> Path | None:
        if path.is_file():
            return path if _is_config(path) else None
        configs = sorted(filter(_is_config, set(self._listing(path).values())))
        if usual := self._entry(path, "data.yaml"):
            return usual
        if len(configs) > 1:
            raise InputError(f"{path} holds {configs[0].name} and {configs[1].name}: give one")
        return configs[0] if configs else None

    def _read_config(self, file: Path) -> tuple[str, ...]:
        content = read_config(file)
        names = class_names_in(file, content)
        self.key_point_values = key_point_values_in(file, content)
        base = content.get("path")
        named_root = self._locate(base, [self.root]) if isinstance(base, str) else None
        bases = [named_root, self.root] if named_root else [self.root]
        for key, value in content.items():
            if key in SPLIT_OF_WORD and value not in ("", "null", "~"):
                for entry in value if isinstance(value, list) else [value]:
                    if not isinstance(entry, str):
                        raise InputError(f"{file}: {key} must name folders or lists of pictures")
                    if source := self._locate(entry, bases):
                        self._add(SPLIT_OF_WORD[key], source, bases)
                    elif "roboflow" not in content:  # Roboflow lists its empty splits too.
                        raise InputError(f"{file}: {key} names {entry!r}, which does not exist")
            elif key not in NOT_SUBSETS and isinstance(value, str) and _names_a_subset(key, value):
                self._add_subset(key, self._locate(value, bases), bases)
        return names

    def _read_names(self) -> tuple[str, ...]:
        for within in ((), ("labels",), ("train",)):
            for name in NAMES_FILES:
                if file := self._entry(self.root, *within, name):
                    # Skipping a blank line in the middle would renumber the classes after it.
                    lines = read_text(file, MAX_CONFIG_BYTES).strip().splitlines()
                    return checked_names(file, lines)
        raise InputError(
            f"{self.root} is not a YOLO data set: it holds neither data.yaml nor {NAMES_FILES[0]}"
        )

    def _find_splits(self) -> None:
        for word, split in SPLIT_OF_WORD.items():
            for parts in ((f"{word}.txt",), ("images", word), (word,)):
                if source := self._entry(self.root, *parts):
                    self._add(split, source, [self.root])
                    break
        for folder in sorted(set(self._listing(self.root).values())):
            subset = re.fullmatch(r"obj_(.+)_data", folder.name)  # CVAT's YOLO 1.1
            if subset and SPLIT_OF_WORD.get(subset[1].casefold()) not in self.pictures:
                self._add_subset(subset[1], folder, [self.root])
        if not self.pictures:
            self._add("train", self._entry(self.root, "images") or self.root, [self.root])

    def _add_subset(self, name: str, source: Path | None, bases: list[Path]) -> None:
        """`Test 2` is kept from training; `round2` and `default` are for it."""
        words = re.findall(r"[a-z]+", name.casefold())
        named = [SPLIT_OF_WORD[word] for word in words if word in SPLIT_OF_WORD]
        split: Split = named[0] if named else "train"
        before = len(self.pictures.get(split, ()))
        if source:
            self._add(split, source, bases)
        if len(self.pictures.get(split, ())) > before:
            self.guessed[name] = split

    def _add(self, split: Split, source: Path, bases: list[Path]) -> None:
        if source.is_dir():
            found = files_in(source, PICTURE_SUFFIXES)
        else:
            found = self._read_list(source, [source.parent, *bases])
        if found:
            self.pictures[split] = list(dict.fromkeys([*self.pictures.get(split, ()), *found]))

    def _read_list(self, file: Path, bases: list[Path]) -> list[Path]:
        bases = [*bases, *filter(None, (self._entry(base, "images") for base in bases))]
        pictures = []
        for number, line in enumerate(read_text(file).splitlines(), 1):
            if line.strip() and not line.lstrip().startswith("#"):
                picture = self._locate(line, bases)
                if picture is None or not picture.is_file():
                    raise InputError(f"{file}, line {number}: no such picture: {line[:200]!r}")
                pictures.append(picture)
        return pictures


def _is_config(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")


def _names_a_subset(key: str, value: str) -> bool:
    """As in `round2: round2.txt`, and unlike `notes: readme.txt`."""
    path = PurePosixPath(value.replace("\\", "/").casefold())
    return key in (path.stem, *path.parts) and (path.suffix == ".txt" or "images" in path.parts)
