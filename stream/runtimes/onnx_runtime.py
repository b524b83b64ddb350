"""ONNX Runtime: CUDA, and the CPUs that OpenVINO does not serve."""

import threading
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
import onnxruntime

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import DeviceError
from toolsight.stream.models.folder import BATCH_AXIS, METADATA_KEY
from toolsight.stream.runtimes.batches import in_fixed_batches
from toolsight.stream.runtimes.contract import Signature

Hardware = Literal["cuda", "cpu"]

CUDA: Final = "CUDAExecutionProvider"
CUDA_LANES: Final = 3
"""The GPU takes one batch at a time; the other threads scale frames meanwhile."""
ELEMENT_TYPES: Final = {
    "tensor(uint8)": np.uint8,
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
}

# Capturing a CUDA graph fails if any other thread of the process uses the GPU meanwhile.
_gpu_lock = threading.RLock()


def _open_session(
    file: Path, hardware: Hardware, threads: int, batch_size: int = 0, capture: bool = False
) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if batch_size:
        options.add_free_dimension_override_by_name(BATCH_AXIS, batch_size)
    providers: list[object] = ["CPUExecutionProvider"]
    if hardware == "cuda":
        if CUDA not in onnxruntime.get_available_providers():
            raise DeviceError("this onnxruntime was built without CUDA")
        onnxruntime.preload_dlls()
        tuning = {"enable_cuda_graph": str(int(capture)), "prefer_nhwc": "1"}
        providers.insert(0, (CUDA, tuning))
    # With the fallback on, a failing GPU hands over to the CPU unannounced, even mid-video.
    session = onnxruntime.InferenceSession(file.read_bytes(), options, providers, enable_fallback=0)
    if hardware == "cuda" and session.get_providers()[0] != CUDA:
        raise DeviceError("the CUDA and cuDNN libraries did not load")
    return session


def _signature(file: Path, session: Any) -> Signature:
    port = session.get_inputs()[0]
    shape = tuple(axis if isinstance(axis, int) else None for axis in port.shape)
    metadata = session.get_modelmeta().custom_metadata_map
    return Signature(file, metadata, shape, np.dtype(ELEMENT_TYPES[port.type]))


class SessionRuntime:
    """Runs any ONNX file, whatever its shapes."""

    def __init__(self, file: Path, hardware: Hardware, lanes: int, threads: int) -> None:
        self._session = _open_session(file, hardware, threads)
        self._turn = _gpu_lock if hardware == "cuda" else threading.Semaphore(lanes)
        self.signature = _signature(file, self._session)
        self.description = f"{hardware} (ONNX Runtime, {file.name})"
        self.batch_size = self.signature.input_shape[0] or 1
        self.lanes = lanes

    def run(self, batch: Array) -> list[Array]:
        return in_fixed_batches(self._run_fixed, batch, self.batch_size)

    def _run_fixed(self, batch: Array) -> list[Array]:
        with self._turn:
            return list(self._session.run(None, {self._session.get_inputs()[0].name: batch}))


class BoundRuntime:
    """One batch size, with input and output bound once, so that a CUDA graph can replay it."""

    def __init__(self, file: Path, hardware: Hardware, batch_size: int) -> None:
        self.description = f"{hardware} (ONNX Runtime, {file.name})"
        self.batch_size = batch_size
        self.lanes = CUDA_LANES if batch_size > 1 else 1
        with _gpu_lock:
            self._session = _open_session(file, hardware, 1, batch_size, capture=True)
            self.signature = _signature(file, self._session)
            self._binding = self._session.io_binding()

            def allocate(port: Any) -> Any:
                zeros = np.zeros([batch_size, *port.shape[1:]], ELEMENT_TYPES[port.type])
                return onnxruntime.OrtValue.ortvalue_from_numpy(zeros, hardware, 0)

            (port,) = self._session.get_inputs()
            self._input = allocate(port)
            self._binding.bind_ortvalue_input(port.name, self._input)
            self._outputs = []
            for port in self._session.get_outputs():
                self._outputs.append(allocate(port))
                self._binding.bind_ortvalue_output(port.name, self._outputs[-1])
            # The first runs choose kernels and capture the graph.
            for _ in range(3):
                self._session.run_with_iobinding(self._binding)

    def run(self, batch: Array) -> list[Array]:
        return in_fixed_batches(self._run_fixed, batch, self.batch_size)

    def _run_fixed(self, batch: Array) -> list[Array]:
        with _gpu_lock:
            self._input.update_inplace(batch)
            self._session.run_with_iobinding(self._binding)
            # On the CPU, `numpy()` is a view that the next run would overwrite.
            return [output.numpy().copy() for output in self._outputs]


def can_bind(signature: Signature) -> bool:
    """Our fixed-size graphs run wholly on the GPU, as capture demands; other files may not."""
    return METADATA_KEY in signature.metadata and None not in signature.input_shape[1:]


def cuda_runtime(file: Path, batch_size: int) -> SessionRuntime | BoundRuntime:
    signature = _signature(file, _open_session(file, "cpu", 1))
    if can_bind(signature):
        return BoundRuntime(file, "cuda", batch_size)
    with _gpu_lock:
        runtime = SessionRuntime(file, "cuda", 2, 1)
    # cuDNN loads on first use: a missing library must fail here, not on the first frame.
    shape = [axis or 64 for axis in signature.input_shape[1:]]
    runtime.run(np.zeros([1, *shape], signature.input_type))
    return runtime
