"""A built network to a model folder whose every file has passed the parity check."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, get_args

import numpy as np
import onnx
import torch
from torch import nn

from toolsight.export.graph import Deployed, trace
from toolsight.stream.common.arrays import Array
from toolsight.stream.errors import ModelError, OutputError
from toolsight.stream.models.folder import ModelInfo, Precision, precision_file
from toolsight.stream.runtimes.choice import cpu_runtime
from toolsight.stream.text.writing import writing_to

Agreement = Callable[[list[Array], list[Array]], float]
"""From the network's outputs and an ONNX file's, over all samples: 1 means the same results."""

ALL_PRECISIONS: Final[tuple[Precision, ...]] = get_args(Precision)
MIN_AGREEMENT: Final[dict[Precision, float]] = {"fp32": 0.999, "fp16": 0.98, "int8": 0.9}


def export_model(
    body: nn.Module,
    decoder: nn.Module,
    info: ModelInfo,
    samples: Array,
    out: Path,
    agreement: Agreement,
    precisions: Sequence[Precision] = ALL_PRECISIONS,
    *,
    overwrite: bool = False,
) -> dict[Precision, float]:
    """Writes `out/<precision>.onnx` and returns each file's agreement with the network.

    `samples` are [n, height, width, channels] and set the input type: uint8 is scaled to 0..1,
    float32 passes as it is. They calibrate INT8 and serve the parity check. `body` takes
    [batch, channels, height, width] and runs in reduced precision. `decoder` takes the body's
    outputs, stays in FP32 and returns float tensors. For a fixed input size it must not read the
    batch size (reshape with -1 first), since shape arithmetic would break CUDA graph capture.
    """
    earlier = [file for p in ALL_PRECISIONS if (file := precision_file(out, p)).exists()]
    if earlier and not overwrite:
        raise OutputError(f"{out} already holds a model: choose another folder, or --overwrite")
    network = Deployed(body, decoder, torch.float32)
    pictures = torch.from_numpy(samples)
    with torch.no_grad():
        parts = [network(batch) for batch in torch.split(pictures, 8)]
    expected = [np.concatenate(output) for output in zip(*parts, strict=True)]
    any_size = info.input_wh is None
    full = trace(network, pictures[:1], any_size)
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    agreements = {}
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        for precision in precisions:
            graph = full
            if precision == "fp16":
                graph = trace(Deployed(body, decoder, torch.float16), pictures[:1], any_size)
            elif precision == "int8":
                from toolsight.export.quantization import quantize

                graph = quantize(full, samples, info.task)
            onnx.helper.set_model_props(graph, info.to_metadata())
            file = precision_file(Path(scratch), precision)
            onnx.save(graph, file)
            agreements[precision] = agreement(expected, cpu_runtime(file, "latency").run(samples))
            if not agreements[precision] >= MIN_AGREEMENT[precision]:
                raise ModelError(
                    f"the {precision} export differs from the network (agreement "
                    f"{agreements[precision]:.3f}, at least {MIN_AGREEMENT[precision]} needed); "
                    "nothing was written"
                )
        for file in earlier:
            file.unlink()
        for precision in precisions:
            precision_file(Path(scratch), precision).replace(precision_file(out, precision))
    return agreements
