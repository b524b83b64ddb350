"""A network, wrapped to take raw pixels, as an ONNX graph."""

import copy
import io
import warnings
from typing import Final

import onnx
import onnxslim
import torch
from torch import Tensor, nn

from toolsight.stream.models.folder import BATCH_AXIS

OPSET: Final = 17
INPUT_NAME: Final = "pictures"
DECODER_NODES: Final = "^/decoder/.*"
"""The exporter names each node after the attribute that holds its module."""


class Deployed(nn.Module):
    """[batch, height, width, channels] in; the body in `dtype`, the decoder always in FP32."""

    def __init__(self, body: nn.Module, decoder: nn.Module, dtype: torch.dtype) -> None:
        super().__init__()
        self.body = copy.deepcopy(body).to("cpu", dtype)
        self.decoder = copy.deepcopy(decoder).to("cpu", torch.float32)
        self.dtype = dtype
        self.eval()

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        scaled = pictures.to(self.dtype).permute(0, 3, 1, 2)
        if pictures.dtype == torch.uint8:
            scaled = scaled * (1 / 255)
        return _as_tuple(self.decoder(*(part.float() for part in _as_tuple(self.body(scaled)))))


def _as_tuple(outputs: Tensor | tuple[Tensor, ...] | list[Tensor]) -> tuple[Tensor, ...]:
    return (outputs,) if isinstance(outputs, Tensor) else tuple(outputs)


@torch.no_grad()
def trace(network: Deployed, picture: Tensor, any_size: bool) -> onnx.ModelProto:
    outputs = network(picture)
    names = [f"output{index}" for index in range(len(outputs))]
    free_axes = {name: {0: BATCH_AXIS} for name in (INPUT_NAME, *names)}
    if any_size:
        free_axes[INPUT_NAME] |= {1: "height", 2: "width"}
    graph = trace_free(network, picture, free_axes)
    if not any_size:
        # Binding outputs on the GPU needs their sizes, which shape inference may not find.
        for port, output in zip(graph.graph.output, outputs, strict=True):
            batch_axis, *axes = port.type.tensor_type.shape.dim
            batch_axis.dim_param = BATCH_AXIS
            for axis, size in zip(axes, output.shape[1:], strict=True):
                axis.dim_value = size
    return graph


def trace_free(
    network: nn.Module, sample: Tensor, free_axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    """`free_axes` names the input and then each output."""
    input_name, *output_names = free_axes
    traced = io.BytesIO()
    with warnings.catch_warnings():
        # The parity check, not the tracer's guesses, says whether the graph is right.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (sample,),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=[input_name],
            output_names=output_names,
            dynamic_axes=free_axes,
        )
    graph: onnx.ModelProto = onnxslim.slim(onnx.load_from_string(traced.getvalue()))
    return graph
