"""The clean pictures that distortions are put on, and their split into train, valid and test."""

import hashlib
import logging
import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Final
from unicodedata import normalize

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.errors import InputError
from toolsight.stream.text.reading import read_table
from toolsight.stream.video.pictures import picture_files, read_picture
from toolsight.training.distortions.generator import fitted
from toolsight.training.distortions.settings import SPLITS, Split

GROUPS_NAME: Final = "groups.csv"
DESCRIPTION_NAME: Final = "generated.json"
"""Marks a folder as a generated set."""
TEST_SHARE: Final = 0.15
VALID_SHARE: Final = 0.1
CACHED_PICTURES: Final = 1024

log = logging.getLogger("toolsight")


def split_sources(folders: Sequence[Path]) -> dict[Split, list[Path]]:
    """By a hash of the patient, or else of the content, so that no seed or new name moves one."""
    splits: dict[Split, list[Path]] = {split: [] for split in SPLITS}
    for folder in folders:
        files = _pictures_in(folder)
        listed = _listed_groups(folder, files)
        places = {file: _place(listed.get(file) or _own_group(file)) for file in files}
        order = sorted(set(places.values()))
        # A small folder still gets something in each split, with training served first.
        test = min(max(1, bisect(order, TEST_SHARE)), max(0, len(order) - 2) or len(order) - 1)
        held_out = min(max(test + 1, bisect(order, TEST_SHARE + VALID_SHARE)), len(order) - 1)
        for file, place in places.items():
            rank = bisect(order, place) - 1
            splits["test" if rank < test else "valid" if rank < held_out else "train"].append(file)
    return splits


def _pictures_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files = picture_files(folder)
    for parent in {parent for file in files for parent in file.parents[:2]}:
        if (parent / DESCRIPTION_NAME).exists():
            raise InputError(
                f"{parent} is a generated set, whose pictures are not clean: give that folder,"
                " alone, to train, evaluate or study"
            )
    # A PASCAL VOC tree also holds segmentation masks, which are not photos.
    photos = [file for file in files if "JPEGImages" in file.relative_to(folder).parts]
    if not files:
        raise InputError(f"{folder} holds no pictures")
    return photos or files


def _listed_groups(folder: Path, files: Sequence[Path]) -> dict[Path, bytes]:
    tables = [table for table in folder.glob("*") if table.name.lower() == GROUPS_NAME]
    if not tables:
        return {}
    groups: dict[str, str] = {}
    for row in read_table(tables[0], ("image", "group")):
        name = row["image"].replace("\\", "/").casefold()
        # Patient 12 is 12.0 once pandas has seen an empty cell in the column.
        group = re.sub(r"^(\d+)[.,]0+$", r"\1", normalize("NFKC", row["group"]).casefold())
        if not group or groups.setdefault(name, group) != group:
            raise row.error(f"{row['image']} must have one group")
    listed = {}
    for file in files:
        names = file.relative_to(folder).as_posix(), file.name, file.stem
        if not (known := [groups[name.casefold()] for name in names if name.casefold() in groups]):
            # Treated as a patient of its own, it could put one patient into training and test.
            raise InputError(f"{tables[0]} gives no group for {file.name}")
        listed[file] = known[0].encode()
    return listed


def _own_group(file: Path) -> bytes:
    with file.open("rb") as content:
        head = content.read(1 << 18)
    if head[128:132] == b"DICM":
        import pydicom

        try:
            tags = pydicom.dcmread(file, specific_tags=["PatientID"])
            return str(tags.get("PatientID") or "").encode() or head
        except Exception:  # A damaged file is reported when its pixels are read.
            return head
    return head


def _place(group: bytes) -> float:
    return int.from_bytes(hashlib.sha256(group).digest()[:6]) / 2**48


class Sources:
    """Reads pictures on demand, shrunk for the generator. One that cannot be read is skipped."""

    def __init__(self, files: Sequence[Path]) -> None:
        # Mixed, so that any run of neighbours draws on every folder.
        self.files = sorted(files, key=lambda file: _place(file.name.encode(errors="replace")))
        self._unreadable: set[Path] = set()
        self._cached = lru_cache(CACHED_PICTURES)(lambda file: fitted(read_picture(file), file))

    def __reduce__(self) -> tuple[type["Sources"], tuple[list[Path]]]:
        return Sources, (self.files,)

    def pick(self, index: int) -> tuple[Path, Pixels]:
        """Any index is valid: they wrap around. The pixels are shared, so leave them alone."""
        for step in range(len(self.files)):
            file = self.files[(index + step) % len(self.files)]
            if file not in self._unreadable:
                try:
                    return file, self._cached(file)
                except InputError as error:
                    self._unreadable.add(file)
                    log.warning("skipped %s", error)
        raise InputError(f"none of the {len(self.files)} pictures of this split can be used")
