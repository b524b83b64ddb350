"""What it takes to repeat a run: its seed, settings, library versions and data."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Final

from toolsight.stream.errors import OutputError
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json

FORMAT_VERSION: Final = 1
RECORD_NAME: Final = "run.json"
LIBRARIES: Final = (
    "toolsight",
    "numpy",
    "opencv-python-headless",
    "torch",
    "torchvision",
    "timm",
    "ultralytics-opencv-headless",
)


@dataclass(frozen=True)
class _Record:
    seed: int
    settings: dict[str, Any]
    data: dict[str, Any] | None


def hash_files(files: Iterable[Path]) -> str:
    """SHA-256 over the files' contents. Their names, places and order do not matter."""
    digests = []
    for path in files:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def write_run_record(
    folder: Path,
    seed: int,
    settings: Mapping[str, Any],
    data: Iterable[Path] = (),
    *,
    resume: bool = False,
) -> None:
    """Writes `run.json`. `data` is empty for a run that draws its own samples.

    With `resume`, the record stays as it is, and anything but the same run is refused.
    """
    files = list(data)
    record: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "seed": seed,
        "settings": json.loads(json.dumps(dict(settings), default=str)),
        "versions": library_versions(),
        "data": {"files": len(files), "sha256": hash_files(files)} if files else None,
    }
    if resume:
        _require_same_run(folder, _Record(seed, record["settings"], record["data"]))
        return
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / RECORD_NAME, record)


def _require_same_run(folder: Path, now: _Record) -> None:
    earlier = read_config(folder / RECORD_NAME, _Record)
    before, after = ({**run.settings, "seed": run.seed} for run in (earlier, now))
    if changed := [f"{name} {was}" for name, was in before.items() if after.get(name, was) != was]:
        raise OutputError(f"{folder} was started with {', '.join(changed)}: repeat these settings")
    if earlier.data != now.data:
        raise OutputError(f"{folder} was started on other pictures: resume it with those")
