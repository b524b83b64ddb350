"""A whole run of `toolsight train`: check, record, fit, save and export."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from pydantic_core import to_jsonable_python

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.models.folder import Precision
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.reading import read_config
from toolsight.training.hands.recipe import GENERAL, Recipe
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.run_record import RECORD_NAME, hash_files, write_run_record

if TYPE_CHECKING:
    from toolsight.training.loop import Figures

PLACES: Final = frozenset({"data", "unlabelled", "negatives", "backgrounds", "hands"})
"""Settings that may change on resuming, since the data's hash is compared instead."""

log = logging.getLogger("toolsight.train")


@dataclass(frozen=True)
class TrainedModel:
    folder: Path
    """Goes to `--model`, `--start` and `--teacher`."""
    history: "Sequence[Figures]"
    agreement: dict[Precision, float]
    """Of each exported file with the network. Empty for a DINOv2 teacher, which is not exported."""


def train_hands(
    recipe: Recipe,
    out: str | Path,
    *,
    device: Device = DEFAULT_DEVICE,
    resume: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> TrainedModel:
    """Trains a hand detector, and exports it.

    Args:
        recipe: The data, the network and the schedule.
        out: A new or empty folder, which becomes the model.
        device: "auto", "cuda" or "cpu".
        resume: Go on with the stopped run in `out`. Its recipe and data must be the same.
        threads: For training on a CPU. Default: all cores.
        progress: Called with the amount done and the total. An exception from it cancels.
    """
    out, training_data = Path(out), TrainingData(recipe)
    training_data.warn()
    network, history = train_network(recipe, training_data, out, device, resume, threads, progress)
    from toolsight.training.hands.exporting import calibration_samples, export_trained
    from toolsight.training.hands.networks import is_yolo, load_trained

    if recipe.network == GENERAL:
        from toolsight.training.general.run import export_head

        return TrainedModel(out, history, {"fp32": export_head(out)})
    if not is_yolo(network):
        return TrainedModel(out, history, {})
    log.info("exporting")
    # From the saved weights, so that `toolsight export` would give the same model.
    network = load_trained(str(out))
    files = [*training_data.pictures(), *training_data.unlabelled]
    samples = calibration_samples(files, network.input_wh)
    return TrainedModel(out, history, export_trained(network, samples, out))


def train_network(
    recipe: Recipe,
    training_data: TrainingData,
    out: Path,
    device: Device = DEFAULT_DEVICE,
    resume: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> "tuple[Any, list[Figures]]":
    """All but the export."""
    if threads is not None and threads < 1:
        raise SettingsError("--threads must be 1 or more")
    settings = to_jsonable_python(asdict(recipe))
    if resume:
        _require_same_run(out, settings, training_data)
    # A run that stopped before its first checkpoint leaves only its record.
    elif out.exists() and (not out.is_dir() or {p.name for p in out.iterdir()} - {RECORD_NAME}):
        raise OutputError(f"{out} is not empty: choose a new folder, or pass --resume to go on")

    # Importing torch takes seconds, which a wrong call should not wait for.
    from toolsight.training.hands.checkpoints import WEIGHTS_NAME
    from toolsight.training.hands.fitting import fit
    from toolsight.training.hands.networks import save_trained
    from toolsight.training.loop import CHECKPOINT_NAME, training_device

    where = training_device(device)
    log.info("training on %s, with %d stills", where.type, len(training_data.pictures()))
    if not resume:
        write_run_record(out, recipe.seed, settings, training_data.files())
    resume = resume and (out / CHECKPOINT_NAME).exists()
    if recipe.network == GENERAL:
        from toolsight.training.general.run import train_head

        return train_head(recipe, training_data, out, where, resume, threads, progress)
    network, history = fit(recipe, training_data, out, where, resume, threads, progress)
    save_trained(network, out / WEIGHTS_NAME)
    return network, history


@dataclass(frozen=True)
class _Record:
    settings: dict[str, Any]
    data: dict[str, Any]


def _require_same_run(out: Path, settings: dict[str, Any], training_data: TrainingData) -> None:
    if not (out / RECORD_NAME).is_file():
        raise InputError(f"{out} holds no run to resume")
    record = read_config(out / RECORD_NAME, _Record)
    for name, value in settings.items():
        if name not in PLACES and (earlier := record.settings.get(name)) != value:
            raise SettingsError(
                f"{out} was started with {name} = {earlier}, not {value}: repeat its command, "
                "or pass it as --start of a new run"
            )
    if record.data.get("sha256") != hash_files(training_data.files()):
        raise InputError(
            f"the data changed since {out} was started: pass it as --start of a new run"
        )
