"""A data set on disk: a folder per split, each with its pictures and a table of their circles."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Final

from PIL import Image

from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.text.reading import read_table
from toolsight.stream.text.writing import write_table
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import DEFAULT_SEED, SPLITS, CircleRecipe
from toolsight.training.run_record import write_run_record

LABELS_NAME: Final = "labels.csv"
COLUMNS: Final = ("file", "row", "col", "radius")


def write_circle_dataset(
    out: Path,
    recipe: CircleRecipe,
    counts: Mapping[str, int] = SPLITS,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> None:
    """Writes a folder of PNG files and a `labels.csv` for each split.

    Args:
        out: A new or empty folder.
        recipe: The size, the noise and the radii.
        counts: Pictures for "train", "validation" and "test".
        seed: Seeds the random numbers. Each split has a stream of its own.
        progress: Called with the pictures done and their total.
    """
    if unknown := set(counts) - set(SPLITS):
        raise SettingsError(f"unknown split {min(unknown)!r}: choose from {tuple(SPLITS)}")
    splits = {
        split: generate_circles(recipe, counts[split], seed, stream)
        for stream, split in enumerate(SPLITS)
        if counts.get(split)
    }
    if out.exists() and any(out.iterdir()):
        raise OutputError(f"{out} is not empty: choose another folder")
    done = 0
    for split, samples in splits.items():
        (out / split).mkdir(parents=True)
        rows = []
        for index, (picture, circle) in enumerate(samples):
            name = f"{index:06d}.png"
            Image.fromarray(picture).save(out / split / name, compress_level=1)
            rows.append((name, circle.row, circle.col, circle.radius))
            progress(done := done + 1, sum(counts.values()))
        write_table(out / split / LABELS_NAME, COLUMNS, rows)
    write_run_record(out, seed, asdict(recipe) | {"counts": dict(counts)})


def read_labels(folder: Path) -> dict[Path, Circle]:
    """The circle of each picture in one split."""
    labels: dict[Path, Circle] = {}
    for row in read_table(folder / LABELS_NAME, COLUMNS):
        circle = Circle(*(row.number(column) for column in COLUMNS[1:]))
        if not row["file"]:
            raise row.error("the file name is missing")
        if circle.radius <= 0:
            raise row.error(f"the radius must be above 0, not {row['radius']}")
        if (file := folder / row["file"]) in labels:
            raise row.error(f"{row['file']} is listed twice, but a picture has one circle")
        labels[file] = circle
    if not labels:
        raise InputError(f"{folder / LABELS_NAME} lists no pictures")
    return labels


def scored_labels(data: Path) -> dict[Path, Circle]:
    """Of a data set's test split, or of `data` itself where that is a split."""
    whole_set = (data / "test").is_dir() and not (data / LABELS_NAME).exists()
    return read_labels(data / "test" if whole_set else data)
