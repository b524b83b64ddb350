"""Picks the device, the engine and the precision."""

import logging
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Final, get_args

from toolsight.stream.errors import (
    DeviceError,
    ModelError,
    SettingsError,
    ToolsightError,
    first_line,
)
from toolsight.stream.models.folder import ModelInfo, Task, bundled_folder, choose_file
from toolsight.stream.runtimes import machine
from toolsight.stream.runtimes.contract import Goal, Runtime
from toolsight.stream.runtimes.forks import ForkSafe, engines_are_inherited
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device

CUDA_BATCH: Final = 32
MAX_MODEL_BYTES: Final = 2 << 30
"""ONNX's own limit for one file."""

log = logging.getLogger("toolsight")


def load_runtime(
    model: str | os.PathLike[str] | None,
    task: Task,
    device: Device = DEFAULT_DEVICE,
    goal: Goal = "latency",
) -> Runtime:
    """`model` is a model folder, an ONNX file, or None for the task's bundled model."""
    if device not in get_args(Device):
        raise SettingsError(f"unknown device {device!r}: choose from {get_args(Device)}")
    path = bundled_folder(task) if model is None else Path(model)
    runtime = _on_gpu(path, device, goal) or cpu_runtime(choose_file(path, "cpu"), goal)
    info = ModelInfo.from_metadata(runtime.signature.metadata)
    if info is None and task != "hands":
        raise ModelError(f"{path} is not a toolsight model for {task}")
    if info is not None and info.task != task:
        raise ModelError(f"{path} is a model for {info.task}, not for {task}")
    log.info("%s model on %s", task, runtime.description)
    return runtime


def model_info(runtime: Runtime) -> ModelInfo:
    """The description of a model that toolsight exported."""
    info = ModelInfo.from_metadata(runtime.signature.metadata)
    if info is None:
        raise ModelError(f"{runtime.signature.file} was not exported by toolsight")
    return info


def load_backbone(file: Path, device: Device, goal: Goal) -> Runtime:
    """On a CPU, ONNX Runtime runs this transformer faster than OpenVINO, and loads it sooner."""
    return _on_gpu(file, device, "latency") or cpu_runtime(file, goal, openvino=False)


def load_head(file: Path) -> Runtime:
    """The general network's head, which is too small to be worth a GPU or threads of its own."""
    return cpu_runtime(file, "throughput", openvino=False)


def cpu_runtime(file: Path, goal: Goal, openvino: bool = True) -> Runtime:
    cores = machine.usable_cores()
    # One single-thread inference per core beats sharing each inference among the cores.
    lanes, threads = {"throughput": (cores, 1), "latency": (1, min(cores, 4))}.get(goal, (1, 1))
    if file.stat().st_size > MAX_MODEL_BYTES:
        raise ModelError(f"{file} is too large to be an ONNX model")
    try:
        if openvino and find_spec("openvino") and not engines_are_inherited():
            from toolsight.stream.runtimes.openvino_cpu import OpenVinoRuntime

            return ForkSafe(OpenVinoRuntime(file, lanes, threads))
        from toolsight.stream.runtimes.onnx_runtime import SessionRuntime

        return ForkSafe(SessionRuntime(file, lanes, threads))
    except ImportError as error:
        raise DeviceError(f"{first_line(error)}: run `toolsight doctor`") from error
    except Exception as error:  # The engines' errors share no base class.
        raise ModelError(f"{file} is not an ONNX model that can be run") from error


def _on_gpu(model: Path, device: Device, goal: Goal) -> Runtime | None:
    if device == "cpu":
        return None
    if engines_are_inherited():
        if device == "cuda":
            raise DeviceError("a forked process cannot use the GPU: start it with 'spawn'")
        return None
    if (card := machine.nvidia_card()) is None:
        if device == "cuda":
            raise DeviceError("--device cuda needs an NVIDIA card and its driver; none was found")
        return None
    file = choose_file(model, "cuda")
    try:
        from toolsight.stream.runtimes.cuda import cuda_runtime

        runtime = ForkSafe(cuda_runtime(file, CUDA_BATCH if goal == "throughput" else 1))
    except Exception as error:
        cpu_runtime(file, "background")  # Blames the file instead, if it runs nowhere.
        cause = str(error) if isinstance(error, ToolsightError) else first_line(error)
        problem = f"the {card} cannot be used ({cause}){machine.gpu_cure(cause)}"
        if device == "cuda":
            raise DeviceError(problem) from error
        log.warning(problem)
        return None
    runtime.description = f"cuda ({card}, ONNX Runtime, {file.name})"
    return runtime
