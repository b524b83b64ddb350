"""ONNX Runtime on an NVIDIA GPU."""

import logging
from functools import partial
from pathlib import Path
from typing import Any, Final

import numpy as np
import onnxruntime

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import DeviceError, first_line
from toolsight.stream.models.folder import METADATA_KEY
from toolsight.stream.runtimes.batches import in_fixed_batches
from toolsight.stream.runtimes.contract import Signature
from toolsight.stream.runtimes.gpu_thread import freed_on_gpu_thread, on_gpu_thread
from toolsight.stream.runtimes.machine import gpu_cure
from toolsight.stream.runtimes.onnx_runtime import (
    ELEMENT_TYPES,
    Hardware,
    open_session,
    signature_of,
)

LANES: Final = 3
"""The GPU takes one batch at a time; the other threads scale frames meanwhile."""
TRIAL_SIZE: Final = 224
"""For a free axis: a multiple of every network's stride."""

log = logging.getLogger("toolsight")


class GpuRuntime:
    """Runs any ONNX file. `hardware` may be the CPU, so that tests need no GPU."""

    def __init__(self, file: Path, hardware: Hardware, batch_size: int = 0) -> None:
        """A `batch_size` binds input and output once, so that a CUDA graph can replay the run."""
        self.description = f"{hardware} (ONNX Runtime, {file.name})"
        self._held: dict[str, Any] = {}
        freed_on_gpu_thread(self, self._held)
        self.signature = on_gpu_thread(partial(_open, self._held, file, hardware, batch_size))
        self.batch_size = batch_size or self.signature.input_shape[0] or 1
        self.lanes = 1 if batch_size == 1 else LANES
        self._run = partial(_run_bound if batch_size else _run_plain, self._held)
        # cuDNN loads on first use: a missing library must fail here, not on the first frame.
        # The next runs choose kernels and capture the graph.
        shape = [axis or TRIAL_SIZE for axis in self.signature.input_shape[1:]]
        blank = np.zeros([self.batch_size, *shape], self.signature.input_type)
        for _ in range(3 if batch_size else 1):
            on_gpu_thread(partial(self._run, blank))

    def run(self, batch: Array) -> list[Array]:
        return in_fixed_batches(self._run_fixed, batch, self.batch_size)

    def _run_fixed(self, batch: Array) -> list[Array]:
        try:
            return on_gpu_thread(partial(self._run, batch))
        except Exception as error:  # The engine's errors share no base class.
            cause = first_line(error)
            raise DeviceError(f"the GPU failed ({cause}){gpu_cure(cause)}") from error


def _open(held: dict[str, Any], file: Path, hardware: Hardware, batch_size: int) -> Signature:
    held["session"] = session = open_session(file, hardware, 1, batch_size)
    if batch_size:

        def allocate(port: Any) -> Any:
            zeros = np.zeros([batch_size, *port.shape[1:]], ELEMENT_TYPES[port.type])
            return onnxruntime.OrtValue.ortvalue_from_numpy(zeros, hardware, 0)

        (port,) = session.get_inputs()
        held.update(binding=session.io_binding(), input=allocate(port), outputs=[])
        held["binding"].bind_ortvalue_input(port.name, held["input"])
        for port in session.get_outputs():
            held["outputs"].append(allocate(port))
            held["binding"].bind_ortvalue_output(port.name, held["outputs"][-1])
    return signature_of(file, session)


def _run_plain(held: dict[str, Any], batch: Array) -> list[Array]:
    return list(held["session"].run(None, {held["session"].get_inputs()[0].name: batch}))


def _run_bound(held: dict[str, Any], batch: Array) -> list[Array]:
    held["input"].update_inplace(batch)
    held["session"].run_with_iobinding(held["binding"])
    # On the CPU, `numpy()` is a view that the next run would overwrite.
    return [output.numpy().copy() for output in held["outputs"]]


def can_bind(signature: Signature) -> bool:
    """Our fixed-size graphs run wholly on the GPU, as capture demands; other files may not."""
    return METADATA_KEY in signature.metadata and None not in signature.input_shape[1:]


def cuda_runtime(file: Path, batch_size: int) -> GpuRuntime:
    if not can_bind(signature_of(file, open_session(file, "cpu", 1))):
        return GpuRuntime(file, "cuda")
    try:
        return GpuRuntime(file, "cuda", batch_size)
    except DeviceError:
        raise
    except Exception as error:  # The engine's errors share no base class.
        cause = first_line(error)
    runtime = GpuRuntime(file, "cuda")
    log.warning("the GPU runs without a CUDA graph, and so more slowly: %s", cause)
    return runtime
