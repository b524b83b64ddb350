"""The general network's head: from the shared backbone's features to every anchor's box."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from toolsight.export.graph import trace_free
from toolsight.export.model import MIN_AGREEMENT
from toolsight.stream.common.arrays import Floats
from toolsight.stream.errors import ModelError
from toolsight.stream.models.folder import BATCH_AXIS, ModelInfo
from toolsight.stream.runtimes.choice import cpu_runtime

FREE_AXES: Final = {
    "features": {0: BATCH_AXIS, 2: "rows", 3: "columns"},
    "boxes": {0: BATCH_AXIS, 1: "anchors"},
    "scores": {0: BATCH_AXIS, 1: "anchors"},
}


class Decoded(nn.Module):
    """-> [picture, anchor, x1 y1 x2 y2 as fractions of the picture] and [picture, anchor, class].

    `head` gives box bins and class scores on a grid of cells, and on one half as fine.
    """

    def __init__(self, head: nn.Module, bins: int) -> None:
        super().__init__()
        self.head, self.bins = head, bins
        self.eval()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        boxes, scores = [], []
        for stride, level in enumerate(self.head(features), 1):
            # Counted by sums, which unlike sizes stay free when the graph is traced.
            ones = torch.ones_like(level[:1, :1])
            x, y = ones.cumsum(3) - 0.5, ones.cumsum(2) - 0.5
            if stride == 1:
                extent = torch.cat([ones[:, :, :1].sum(3, True), ones[..., :1].sum(2, True)] * 2, 1)
            *edges, classes = level.split([self.bins] * 4 + [level.size(1) - 4 * self.bins], 1)
            steps = torch.arange(float(self.bins)).view(-1, 1, 1)
            left, top, right, bottom = ((edge.softmax(1) * steps).sum(1, True) for edge in edges)
            corners = torch.cat([x - left, y - top, x + right, y + bottom], 1) * stride / extent
            boxes.append(corners.flatten(2))
            scores.append(classes.flatten(2))
        return torch.cat(boxes, 2).transpose(1, 2), torch.cat(scores, 2).transpose(1, 2)


@torch.no_grad()
def export_general(
    head: nn.Module, bins: int, class_names: Sequence[str], features: Floats, file: Path
) -> float:
    """Writes the graph once it agrees with the network on `features`, and on another size."""
    network = Decoded(head, bins)
    graph = trace_free(network, torch.from_numpy(features[:1]), FREE_AXES)
    onnx.helper.set_model_props(graph, ModelInfo("hands", tuple(class_names), None).to_metadata())
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        onnx.save(graph, written := Path(scratch) / file.name)
        runtime, gaps = cpu_runtime(written, "latency"), []
        for sample in features, np.ascontiguousarray(features[:, :, 1:, 3:]):
            pairs = zip(network(torch.from_numpy(sample)), runtime.run(sample), strict=True)
            gaps += [np.abs(expected.numpy() - actual).max() for expected, actual in pairs]
        agreement = 1 - float(np.max(gaps))
        if not agreement >= MIN_AGREEMENT["fp32"]:
            raise ModelError(f"the general network's export differs (agreement {agreement:.3f})")
        written.replace(file)
    return agreement
