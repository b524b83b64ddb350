"""ONNX Runtime's sessions, and its runtime for what OpenVINO does not serve on a CPU."""

import contextlib
import io
import threading
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
import onnxruntime

from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import DeviceError
from toolsight.stream.models.folder import BATCH_AXIS, backbone_file
from toolsight.stream.runtimes.batches import in_fixed_batches
from toolsight.stream.runtimes.contract import Signature

Hardware = Literal["cuda", "cpu"]

CUDA: Final = "CUDAExecutionProvider"
ELEMENT_TYPES: Final = {
    "tensor(uint8)": np.uint8,
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
}


def open_session(file: Path, hardware: Hardware, threads: int, batch_size: int = 0) -> Any:
    """With a fixed `batch_size`, a GPU captures its runs as a CUDA graph."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if batch_size:
        options.add_free_dimension_override_by_name(BATCH_AXIS, batch_size)
    providers: list[object] = ["CPUExecutionProvider"]
    printed = io.StringIO()
    if hardware == "cuda":
        if CUDA not in onnxruntime.get_available_providers():
            raise DeviceError("this onnxruntime was built without CUDA support")
        with contextlib.redirect_stdout(printed):  # Stdout may be carrying results.
            onnxruntime.preload_dlls()
        tuning = {"enable_cuda_graph": str(int(batch_size > 0)), "prefer_nhwc": "1"}
        providers.insert(0, (CUDA, tuning))
    # As bytes, a user's model cannot point to other files. But the session keeps that copy.
    model = str(file) if file == backbone_file() else file.read_bytes()
    # With the fallback on, a failing GPU hands over to the CPU unannounced, even mid-video.
    session = onnxruntime.InferenceSession(model, options, providers, enable_fallback=0)
    if hardware == "cuda" and session.get_providers()[0] != CUDA:
        said = [line for line in printed.getvalue().splitlines() if line.startswith("Failed")]
        raise DeviceError(said[0] if said else "failed to load the CUDA and cuDNN libraries")
    return session


def signature_of(file: Path, session: Any) -> Signature:
    port = session.get_inputs()[0]
    shape = tuple(axis if isinstance(axis, int) else None for axis in port.shape)
    metadata = session.get_modelmeta().custom_metadata_map
    return Signature(file, metadata, shape, np.dtype(ELEMENT_TYPES[port.type]))


class SessionRuntime:
    """Runs any ONNX file on the CPU, whatever its shapes."""

    def __init__(self, file: Path, lanes: int, threads: int) -> None:
        self._session = open_session(file, "cpu", threads)
        self._turn = threading.Semaphore(lanes)
        self.signature = signature_of(file, self._session)
        self.description = f"cpu (ONNX Runtime, {file.name})"
        self.batch_size = self.signature.input_shape[0] or 1
        self.lanes = lanes

    def run(self, batch: Array) -> list[Array]:
        return in_fixed_batches(self._run_fixed, batch, self.batch_size)

    def _run_fixed(self, batch: Array) -> list[Array]:
        with self._turn:
            return list(self._session.run(None, {self._session.get_inputs()[0].name: batch}))
