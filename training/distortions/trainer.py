"""Trains the distortion detector and exports it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Final, Literal

import torch
from torch.optim import AdamW, Optimizer

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.kinds import KINDS
from toolsight.stream.errors import ModelError, OutputError
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.reading import read_config
from toolsight.training import loop
from toolsight.training.distortions.batches import streamed_batches
from toolsight.training.distortions.evaluation import CHUNK, score, scoring_chunks
from toolsight.training.distortions.loss import Batch, scaled, ssd_loss
from toolsight.training.distortions.network import Decoder, Ssd
from toolsight.training.distortions.samples import Packed
from toolsight.training.distortions.settings import Recipe, Training
from toolsight.training.distortions.stored import open_samples
from toolsight.training.muon import Muon
from toolsight.training.run_record import RECORD_NAME, write_run_record

TRAINING_RECIPE: Final = Recipe((*KINDS, "distortion"), clean_share=0.15, regions=2, varied=True)
"""Distortion is the hardest kind, so it comes twice as often."""
MODEL_FOLDER: Final = "model"
RATE: Final = 4e-3
VGG_RATE: Final = 1e-4
"""VGG16 has no normalisation layers, and diverges at the others' rate."""
WEIGHT_DECAY: Final = 0.05
VALIDATION_PICTURES: Final = 400


@dataclass(frozen=True)
class _RunRecord:
    format_version: Literal[1]
    settings: Training


def train_distortions(
    folders: Sequence[Path],
    out: Path,
    training: Training | None = None,
    device: Device = DEFAULT_DEVICE,
    *,
    start_from: Path | None = None,
    resume: bool = False,
    export: bool = True,
    workers: int | None = None,
    on_check: Callable[[loop.Figures], object] | None = None,
    progress: Progress = no_progress,
) -> list[loop.Figures]:
    """Trains SSD300, and returns the figures of each check.

    Args:
        folders: Clean pictures, or generated sets.
        out: The run's folder. The model goes to `out/model`.
        training: The backbone, length and so on. By default, the bundled model's backbone.
        device: "auto" takes a GPU where there is one.
        start_from: An earlier run, whose weights are fine-tuned.
        resume: Go on from the checkpoint in `out`, with the same `training`.
        export: Write the ONNX model at the end.
        workers: Processes that generate pictures. By default, a core each on a GPU, else none.
        on_check: Called with the figures of each check.
        progress: Called with the share that is done, and 1.
    """
    training = training or Training()
    schedule = loop.Schedule(training.steps, training.minutes and training.minutes * 60)
    place = loop.training_device(device)
    recipe = replace(
        TRAINING_RECIPE,
        one_channel=training.one_channel,
        wrong_label_share=training.wrong_label_share,
    )
    samples = open_samples(folders, ["train"], recipe, training.seed, augmented=True)
    valid = open_samples(folders, ["valid"], Recipe(one_channel=training.one_channel))
    loop.require_run_folder(out, resume)
    if resume and (earlier := read_config(out / RECORD_NAME, _RunRecord).settings) != training:
        raise OutputError(f"{out} was started with {earlier}: repeat these settings")
    network = new_network(training, place, blank=resume or start_from is not None)
    if not resume:
        if start_from:
            try:
                network.load_state_dict(loop.read_checkpoint(start_from)["weights"])
            except RuntimeError as error:
                raise ModelError(
                    f"{start_from} is no run of SSD300 on {training.backbone}"
                ) from error
        settings = asdict(training) | {"start_from": start_from}
        write_run_record(out, training.seed, settings, samples.files)
    if workers is None:
        workers = min(16, usable_cores() - 1) if place.type == "cuda" else 0
    batches = partial(streamed_batches, samples, training.batch, training.seed, place, workers)
    validation = list(scoring_chunks(valid, VALIDATION_PICTURES))
    history = fit(network, batches, validation, schedule, out, resume, on_check, progress)
    if export:
        from toolsight.training.distortions.exporting import export_network

        export_network(network, samples, out / MODEL_FOLDER, overwrite=resume)
    return history


def new_network(training: Training, device: torch.device, blank: bool = False) -> Ssd:
    """`blank` spares the download where other weights will be loaded anyway."""
    torch.manual_seed(training.seed)
    torch.backends.cudnn.benchmark = True
    network = Ssd(training.backbone, training.pretrained and not blank)
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def fit(
    network: Ssd,
    batches: Callable[[int], Iterable[Batch]],
    validation: Sequence[Packed],
    schedule: loop.Schedule,
    out: Path,
    resume: bool = False,
    on_check: Callable[[loop.Figures], object] | None = None,
    progress: Progress = no_progress,
) -> list[loop.Figures]:
    def validate(current: Ssd) -> loop.Figures:
        scores = score(partial(predict, current), validation)
        precision = scores.precision
        figures = {"map50": precision.map50, "map50_95": precision.map50_95}
        if scores.clean_pictures:
            figures["false_alarm_share"] = scores.false_alarms / scores.clean_pictures
        return figures | {f"ap50_{kind}": ap for kind, ap in precision.ap50.items()}

    return loop.train(
        network,
        _optimizers(network),
        batches,
        ssd_loss,
        schedule,
        out,
        validate=validate,
        resume=resume,
        clip_norm=10,
        on_check=on_check,
        progress=progress,
    )


@torch.no_grad()
def predict(network: Ssd, pictures: Pixels) -> Floats:
    decoder, device = Decoder(network), network.default_boxes.device
    parts = torch.split(
        torch.from_numpy(pictures).to(device), CHUNK if device.type == "cuda" else 8
    )
    return torch.cat([decoder(*network(scaled(part))) for part in parts]).cpu().numpy()


def _optimizers(network: Ssd) -> list[Optimizer]:
    if network.backbone == "vgg16":
        return [AdamW(network.parameters(), VGG_RATE, weight_decay=WEIGHT_DECAY)]
    hidden, outer, plain = [], [], []
    for name, weight in network.named_parameters():
        if weight.ndim < 2:
            plain.append(weight)
        elif name.startswith("features.") and weight.shape[1] > 3 and weight.shape[2] > 1:
            hidden.append(weight)
        else:
            outer.append(weight)
    groups: list[dict[str, Any]] = [{"params": outer}, {"params": plain, "weight_decay": 0.0}]
    return [
        Muon(hidden, RATE, WEIGHT_DECAY),
        AdamW(groups, RATE, (0.9, 0.99), weight_decay=WEIGHT_DECAY),
    ]
