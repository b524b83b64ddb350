"""DINOv2-small as the ONNX file that every general network shares."""

import copy
import tempfile
from pathlib import Path
from typing import Any, Final

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from toolsight.export.graph import Deployed, trace
from toolsight.export.quantization import quantize
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.errors import ModelError
from toolsight.stream.models.folder import ModelInfo
from toolsight.stream.runtimes.choice import load_backbone

TAPPED_BLOCKS: Final = (8, 11)
MIN_LIKENESS: Final = 0.9
"""The mean cosine between the INT8 features and the network's own."""


class Backbone(nn.Module):
    """[picture, 3, height, width] in 0..1 -> [picture, 768, height / 14, width / 14]."""

    mean: Tensor

    def __init__(self, vit: Any) -> None:
        """`vit` is timm's vit_small_patch14_dinov2."""
        super().__init__()
        self.vit = copy.deepcopy(vit)
        for block in self.vit.blocks:  # The layer scales are folded into the layers before them.
            for layer, scale in (block.attn.proj, block.ls1), (block.mlp.fc2, block.ls2):
                layer.weight.data *= scale.gamma.data[:, None]
                layer.bias.data *= scale.gamma.data
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))

    def forward(self, pictures: Tensor) -> Tensor:
        vit = self.vit
        grid = vit.patch_embed.proj((pictures - self.mean) * (1 / 0.226))
        count, _, rows, columns = grid.shape
        places = (
            vit.pos_embed[:, 1:]
            .transpose(1, 2)
            .reshape(1, vit.embed_dim, *vit.patch_embed.grid_size)
        )
        # Bicubic would take a sixth of the whole network's time.
        grid = grid + functional.interpolate(places, (rows, columns), mode="bilinear")
        first = (vit.cls_token + vit.pos_embed[:, :1]).expand(count, 1, vit.embed_dim)
        tokens = torch.cat([first, grid.flatten(2).transpose(1, 2)], 1)
        tapped = []
        for number, block in enumerate(vit.blocks):
            tokens = tokens + _attend(block.attn, block.norm1(tokens))
            tokens = tokens + block.mlp(block.norm2(tokens))
            if number in TAPPED_BLOCKS:
                tapped.append(vit.norm(tokens))
        features = torch.cat(tapped, 2)[:, 1:].transpose(1, 2)
        return features.reshape(count, 2 * vit.embed_dim, rows, columns)


def _attend(attention: Any, tokens: Tensor) -> Tensor:
    count, heads, width = tokens.shape[0], attention.num_heads, attention.head_dim
    parts = attention.qkv(tokens).chunk(3, 2)
    query, key, value = (part.reshape(count, -1, heads, width) for part in parts)
    weights = (query.transpose(1, 2) * attention.scale) @ key.permute(0, 2, 3, 1)
    mixed = weights.softmax(3) @ value.transpose(1, 2)
    attended: Tensor = attention.proj(mixed.transpose(1, 2).reshape(count, -1, heads * width))
    return attended


def export_backbone(vit: Any, samples: Pixels, file: Path) -> float:
    """Writes the INT8 graph, calibrated on `samples`, and returns its likeness to the network."""
    network = Deployed(Backbone(vit), nn.Identity(), torch.float32)
    pictures = torch.from_numpy(samples)
    graph = trace(network, pictures[:1], any_size=True)
    for axis, name in zip(graph.graph.output[0].type.tensor_type.shape.dim[2:], "yx", strict=True):
        axis.dim_param = name
    graph = quantize(graph, samples, "hands", transformer=True)
    onnx.helper.set_model_props(graph, ModelInfo("hands", (), None).to_metadata())
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch, torch.no_grad():
        onnx.save(graph, written := Path(scratch) / file.name)
        checked = np.ascontiguousarray(samples[:4, 14:, 28:])  # Another size than was traced.
        (actual,) = load_backbone(written, "cpu", "latency").run(checked)
        (expected,) = network(torch.from_numpy(checked))
        likeness = float(functional.cosine_similarity(expected, torch.from_numpy(actual)).mean())
        if not likeness >= MIN_LIKENESS:
            raise ModelError(f"the INT8 backbone differs from the network ({likeness:.3f})")
        written.replace(file)
    return likeness
