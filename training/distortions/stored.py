"""A generated set on disk: PNG files, `labels.csv` and `generated.json`."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Final, Literal

import cv2

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.text.reading import Row, canonical_name, read_config, read_table
from toolsight.stream.text.writing import write_json, write_table
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.generator import Region, Sample
from toolsight.training.distortions.samples import Generated, Mislabelled, Samples
from toolsight.training.distortions.settings import (
    DEFAULT_PICTURES,
    MAX_PICTURES,
    MAX_REGIONS,
    MAX_SEED,
    SPLITS,
    Recipe,
    Split,
)
from toolsight.training.distortions.sources import DESCRIPTION_NAME, Sources, split_sources
from toolsight.training.ranges import require_between

LABELS_NAME: Final = "labels.csv"
COLUMNS: Final = ("file", "split", "source", "kind", "x1", "y1", "x2", "y2", "corners")


@dataclass(frozen=True)
class Description:
    format_version: Literal[1]
    seed: int
    recipe: Recipe


def generate_distortions(
    folders: Sequence[Path],
    out: Path,
    count: int = DEFAULT_PICTURES,
    recipe: Recipe | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> dict[Split, int]:
    """Writes a labelled set of distorted pictures, and returns how many each split got.

    Args:
        folders: Clean pictures, at any depth.
        out: A new or empty folder.
        count: Pictures in all. They are shared among the splits as their sources are.
        recipe: What to add. By default, one region of any kind.
        seed: The same seed and pictures give the same set.
        progress: Called with the pictures done and their total.
    """
    require_between("the number of pictures", count, 1, MAX_PICTURES)
    require_between("the seed", seed, 0, MAX_SEED)
    if out.exists() and any(out.iterdir()):
        raise OutputError(f"{out} is not empty: choose another folder")
    if inside := [folder for folder in folders if out.resolve().is_relative_to(folder.resolve())]:
        raise OutputError(f"{out} lies in {inside[0]}, where its pictures would count as clean")
    recipe = recipe or Recipe()
    splits = split_sources(folders)
    total = sum(map(len, splits.values()))
    counts = {split: count * len(files) // total for split, files in splits.items()}
    counts["train"] += count - sum(counts.values())
    sets = {
        split: Generated(Sources(files), recipe, split, seed) for split, files in splits.items()
    }
    mislabelled = Mislabelled(sets["train"], recipe.wrong_label_share, seed)

    def write(split: Split, index: int) -> list[tuple[object, ...]]:
        sample = (mislabelled if split == "train" else sets[split]).sample(index)
        file = f"{split}/{index:06d}.png"
        (out / split).mkdir(parents=True, exist_ok=True)
        picture = cv2.imencode(".png", cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2BGR))[1]
        (out / file).write_bytes(picture.tobytes())
        start = file, split, sets[split].sources.pick(index)[0].name
        return [
            (*start, region.kind, *region.box, " ".join(f"{x} {y}" for x, y in region.corners))
            for region in sample.regions
        ] or [(*start, *[""] * 6)]

    rows: list[tuple[object, ...]] = []
    pool = ThreadPoolExecutor(usable_cores())
    try:
        jobs = [pool.submit(write, split, i) for split in counts for i in range(counts[split])]
        for done, job in enumerate(jobs, 1):
            rows += job.result()
            progress(done, count)
    finally:
        pool.shutdown(cancel_futures=True)
    write_table(out / LABELS_NAME, COLUMNS, rows)
    write_json(out / DESCRIPTION_NAME, asdict(Description(1, seed, recipe)))
    return counts


class Stored:
    def __init__(self, folders: Sequence[Path], splits: Sequence[Split]) -> None:
        self.regions: dict[Path, list[Region]] = {}
        for folder in folders:
            read_config(folder / DESCRIPTION_NAME, Description)
            for row in read_table(folder / LABELS_NAME, ("file", "split", "kind", "corners")):
                if not re.fullmatch(r"(train|valid|test)/\d+\.png", row["file"].lower()):
                    raise row.error(f"{row['file']!r} is not a picture of this set")
                if row["split"].lower() not in SPLITS:
                    raise row.error(f"the split must be one of {', '.join(SPLITS)}")
                if row["split"].lower() in splits:
                    regions = self.regions.setdefault(folder / row["file"].lower(), [])
                    regions += [_region(row)] if row["kind"] else []
                    if len(regions) > MAX_REGIONS:
                        raise row.error(f"a picture may have {MAX_REGIONS} regions at most")
        self.files = list(self.regions)

    def sample(self, index: int) -> Sample:
        file = self.files[index % len(self.files)]
        return Sample(read_picture(file), tuple(self.regions[file]))


def _region(row: Row) -> Region:
    kinds = [kind for kind in KINDS if kind == canonical_name(row["kind"])]
    if not kinds:
        raise row.error(f"the kind must be one of {', '.join(KINDS)}, not {row['kind']!r}")
    if not re.fullmatch(r"(\d{1,5}\s+){7}\d{1,5}", row["corners"]):
        raise row.error("corners must be eight whole numbers: x and y of four pixels")
    numbers = [int(number) for number in row["corners"].split()]
    return Region(kinds[0], tuple(zip(numbers[::2], numbers[1::2], strict=True)))


def are_generated(folders: Sequence[Path]) -> bool:
    """Whether the folders are generated sets rather than clean pictures."""
    generated = [(folder / DESCRIPTION_NAME).exists() for folder in folders]
    if any(generated) != all(generated):
        raise InputError("give either generated sets or folders of clean pictures, not both")
    return all(generated)


def open_samples(
    folders: Sequence[Path],
    splits: Sequence[Split],
    recipe: Recipe,
    seed: int = 0,
    augmented: bool = False,
) -> Samples:
    """A generated set as it is, or else samples made on the fly from clean pictures."""
    samples: Samples
    if are_generated(folders):
        if recipe.one_channel:
            raise SettingsError("a generated set is used as it is: generate it with one channel")
        samples = Stored(folders, splits)
    else:
        by_split = split_sources(folders)
        sources = Sources([file for split in splits for file in by_split[split]])
        samples = Generated(sources, recipe, splits[0], seed, augmented)
    if not samples.files:
        names = ", ".join(map(str, folders))
        raise InputError(f"{names}: too few pictures or patients for a {splits[0]} split")
    if recipe.wrong_label_share and list(splits) == ["train"]:
        count = len(samples.files) if isinstance(samples, Stored) else None
        return Mislabelled(samples, recipe.wrong_label_share, seed, count)
    return samples
