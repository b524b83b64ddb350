"""The fastest engine on x86 CPUs."""

from pathlib import Path
from queue import SimpleQueue
from typing import Final

import openvino

from toolsight.stream.common.arrays import Array
from toolsight.stream.runtimes.batches import in_fixed_batches
from toolsight.stream.runtimes.contract import Signature

# Each Core swaps in a signal stack of its own. Two that are freed out of order leave the process
# with a stack that is gone, and the next Ctrl-C is a segmentation fault.
CORE: Final = openvino.Core()


class OpenVinoRuntime:
    def __init__(self, file: Path, lanes: int, threads: int) -> None:
        model = CORE.read_model(file.read_bytes())
        port = model.inputs[0]
        shape = tuple(axis.get_length() if axis.is_static else None for axis in port.partial_shape)
        described = model.has_rt_info("framework")
        metadata = model.get_rt_info("framework").astype(dict) if described else {}
        self.signature = Signature(
            file,
            {key: value.astype(str) for key, value in metadata.items()},
            shape,
            port.element_type.to_dtype(),
        )
        self.description = f"cpu (OpenVINO, {file.name})"
        self.batch_size = shape[0] or 1
        # A spare thread has the next picture ready when a core comes free.
        self.lanes = lanes + (lanes > 1)
        model.reshape([self.batch_size, *(axis or -1 for axis in shape[1:])])
        options = {
            "NUM_STREAMS": lanes,
            "INFERENCE_NUM_THREADS": lanes * threads,
            # Left alone, newer CPUs would decode boxes in bf16, which has 8 bits of precision.
            "INFERENCE_PRECISION_HINT": "f32",
            # Decoding and encoding share these cores.
            "ENABLE_CPU_PINNING": False,
        }
        compiled = CORE.compile_model(model, "CPU", options)
        self._idle: SimpleQueue[openvino.InferRequest] = SimpleQueue()
        for _ in range(lanes):
            self._idle.put(compiled.create_infer_request())

    def run(self, batch: Array) -> list[Array]:
        return in_fixed_batches(self._run_fixed, batch, self.batch_size)

    def _run_fixed(self, batch: Array) -> list[Array]:
        request = self._idle.get()
        try:
            return list(request.infer(batch, share_inputs=batch.flags.writeable).values())
        finally:
            self._idle.put(request)
