"""The training loop of every network that Ultralytics does not train."""

import math
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils._pytree import tree_map_only

from toolsight.stream.common.plots import draw_lines, new_figure, save_figure
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import (
    DeviceError,
    ModelError,
    OutputError,
    SettingsError,
    ToolsightError,
    first_line,
)
from toolsight.stream.settings.detection import Device
from toolsight.stream.text.writing import replacing, write_table

FORMAT_VERSION: Final = 1
CHECKPOINT_NAME: Final = "checkpoint.pt"
WARM_UP_SHARE: Final = 0.03

Batch = TypeVar("Batch")
Network = TypeVar("Network", bound=nn.Module)
Figures = dict[str, float]
"""One check of a run: `step`, `seconds`, `train_loss`, and what the validation returned."""


def warm_cosine(done: float) -> float:
    return min(1.0, 0.01 + done / WARM_UP_SHARE) * (1 + math.cos(math.pi * done)) / 2


@dataclass(frozen=True)
class Schedule:
    """A run ends after `steps` or after `seconds`, whichever comes first."""

    steps: int | None = None
    seconds: float | None = None
    """Validation and saving count; the time between a stop and its resumption does not."""
    checks: int = 10
    """How often the run is validated and its figures recorded, evenly spaced."""
    save_every: int = 1
    """In checks. The last one is always saved."""
    rate: Callable[[float], float] = warm_cosine
    """From the share of the run that is done to a factor on the optimizer's learning rates."""

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.steps, self.seconds) if limit is not None]
        if not limits or not all(0 < limit < math.inf for limit in limits):
            raise SettingsError("training needs a positive number of steps or of seconds")

    def reached(self, step: int, seconds: float, parts: int = 1) -> float:
        """How many of `parts` equal parts of the run are done."""
        by_steps = step * parts / self.steps if self.steps else 0.0
        by_time = seconds * parts / self.seconds if self.seconds else 0.0
        return min(parts, max(by_steps, by_time))


def training_device(device: Device = "auto") -> torch.device:
    if device != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if device == "cuda":
        raise DeviceError("PyTorch finds no CUDA device: check the driver, or use --device cpu")
    return torch.device("cpu")


def require_run_folder(out: Path, resume: bool) -> None:
    """`train` checks this itself; call it first where other files go into `out` before that."""
    if resume and not (out / CHECKPOINT_NAME).is_file():
        raise ModelError(f"{out} holds no {CHECKPOINT_NAME} to resume from")
    if not resume and (out / CHECKPOINT_NAME).exists():
        raise OutputError(f"{out} holds an earlier run: pass --resume, or choose another folder")
    out.mkdir(parents=True, exist_ok=True)


def read_checkpoint(path: Path) -> dict[str, Any]:
    """From a checkpoint or its run's folder. `weights` is the state dict to use or export."""
    file = path / CHECKPOINT_NAME if path.is_dir() else path
    try:
        stored = torch.load(file, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, KeyError, pickle.UnpicklingError) as error:
        raise ModelError(f"{file} cannot be read as a checkpoint: {first_line(error)}") from error
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        raise ModelError(f"{file} is not a checkpoint of this version of toolsight")
    return stored


def train(
    network: Network,
    optimizer: Optimizer | Sequence[Optimizer],
    batches: Callable[[int], Iterable[Batch]],
    loss: Callable[[Network, Batch], Tensor],
    schedule: Schedule,
    out: Path | None,
    *,
    validate: Callable[[Network], Mapping[str, float]] | None = None,
    resume: bool = False,
    mixed_precision: bool = True,
    clip_norm: float | None = None,
    average_decay: float | None = None,
    on_check: Callable[[Figures], object] | None = None,
    progress: Progress = no_progress,
) -> list[Figures]:
    """Trains `network` where it lies, with checkpoint.pt, history.csv and curves.png in `out`.

    `batches(step)` yields the batches from that step on, and is called again when it runs out.
    Their tensors are moved to the network's device. On CUDA, `mixed_precision` runs `loss` in
    bfloat16. With `average_decay`, a moving average of the weights is validated and kept.
    """
    if out:
        require_run_folder(out, resume)
    device = next(network.parameters()).device
    on_gpu = device.type == "cuda"
    bfloat16 = mixed_precision and on_gpu and torch.cuda.is_bf16_supported(False)
    run = _Run(network, optimizer, average_decay)
    if out and resume:
        run.restore(out)
    step, seconds = run.position()
    started = time.monotonic() - seconds
    checked = int(schedule.reached(step, seconds, schedule.checks))
    losses: list[Tensor] = []
    source: Iterator[Batch] = iter(())

    while checked < schedule.checks:
        if (batch := next(source, None)) is None:
            source = iter(batches(step))
            if (batch := next(source, None)) is None:
                raise SettingsError("there are too few samples for one batch")
        batch = tree_map_only(Tensor, lambda part: part.to(device, non_blocking=on_gpu), batch)
        if not losses:
            network.train()
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            value = loss(network, batch)
        run.descend(value, schedule.rate(schedule.reached(step, seconds)), clip_norm)
        # Kept on the device: reading each loss would make the CPU wait for the GPU.
        losses.append(value.detach())
        step, seconds = step + 1, time.monotonic() - started
        progress(schedule.reached(step, seconds), 1.0)

        if (due := int(schedule.reached(step, seconds, schedule.checks))) > checked:
            train_loss = torch.stack(losses).float().mean().item()
            if not math.isfinite(train_loss):
                raise ToolsightError(f"the loss is {train_loss} at step {step}: lower the rate")
            figures = {"step": step, "seconds": seconds, "train_loss": train_loss}
            if validate:
                with torch.no_grad():
                    figures |= {name: float(v) for name, v in validate(run.kept.eval()).items()}
            run.history.append(figures)
            if out and (
                due == schedule.checks
                or due // schedule.save_every > checked // schedule.save_every
            ):
                run.save(out)
            if on_check:
                on_check(figures)
            checked, losses = due, []

    network.load_state_dict(run.kept.state_dict())
    network.eval()
    return run.history


class _Run:
    """All that changes during training, and so all that a checkpoint holds."""

    def __init__(
        self, network: nn.Module, optimizer: Optimizer | Sequence[Optimizer], decay: float | None
    ) -> None:
        self.network = network
        self.optimizers = [optimizer] if isinstance(optimizer, Optimizer) else list(optimizer)
        self.full_rates = [group["lr"] for group in self._groups()]
        self.history: list[Figures] = []
        self.average = None
        if decay:
            blend = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
            self.average = AveragedModel(network, multi_avg_fn=blend, use_buffers=True)
        self.kept: Any = self.average.module if self.average else network

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def position(self) -> tuple[int, float]:
        last = self.history[-1] if self.history else {"step": 0, "seconds": 0.0}
        return int(last["step"]), last["seconds"]

    def descend(self, loss: Tensor, rate_factor: float, clip_norm: float | None) -> None:
        for group, rate in zip(self._groups(), self.full_rates, strict=True):
            group["lr"] = rate * rate_factor
        loss.backward()  # type: ignore[no-untyped-call]
        if clip_norm:
            nn.utils.clip_grad_norm_(self.network.parameters(), clip_norm)
        for optimizer in self.optimizers:
            optimizer.step()
            optimizer.zero_grad()
        if self.average:
            self.average.update_parameters(self.network)

    def save(self, out: Path) -> None:
        stored = {
            "format_version": FORMAT_VERSION,
            "weights": self.kept.state_dict(),
            "trained": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "random": torch.get_rng_state(),
            "history": self.history,
        }
        with replacing(out / CHECKPOINT_NAME) as scratch, scratch.open("wb") as file:
            torch.save(stored, file)
        names = list(self.history[-1])
        write_table(out / "history.csv", names, (list(row.values()) for row in self.history))
        plot_curves(self.history, out / "curves.png")

    def restore(self, out: Path) -> None:
        stored = read_checkpoint(out)
        try:
            self.kept.load_state_dict(stored["weights"])
            self.network.load_state_dict(stored["trained"])
            for optimizer, state in zip(self.optimizers, stored["optimizers"], strict=True):
                optimizer.load_state_dict(state)
        except (RuntimeError, ValueError, KeyError) as error:
            raise ModelError(f"{out} holds a run of another network or optimizer") from error
        if self.average:
            self.average.n_averaged.fill_(1)
        torch.set_rng_state(stored["random"])
        self.history = stored["history"]


def plot_curves(history: Sequence[Figures], path: Path) -> None:
    """The figures whose names end in `loss` share a panel; the scores share another."""
    steps = [row["step"] for row in history]
    groups: dict[str, dict[str, tuple[list[float], list[float]]]] = {}
    for name in [name for name in history[-1] if name not in {"step", "seconds"}]:
        line = steps, [row.get(name, math.nan) for row in history]
        kind = "loss" if name.endswith("loss") else "score"
        groups.setdefault(kind, {})[name.replace("_", " ")] = line
    figure, panels = new_figure(len(groups))
    for panel, (kind, lines) in zip(panels, groups.items(), strict=True):
        draw_lines(panel, lines, "step", kind if len(lines) > 1 else next(iter(lines)))
    save_figure(figure, path)
