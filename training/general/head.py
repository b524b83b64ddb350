"""The part of the general network that learns: small YOLO heads on the backbone's features."""

import json
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from toolsight.stream.errors import ModelError, first_line
from toolsight.stream.text.writing import replacing
from toolsight.telemetry import quiet_ultralytics
from toolsight.training.hands.checkpoints import STARTING
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.losses import BINS, Outputs
from toolsight.training.hands.weight_transfer import class_sources, inherit_rows

with quiet_ultralytics():
    from ultralytics.utils.tal import make_anchors

FORMAT_VERSION: Final = 1
METADATA_KEY: Final = "toolsight_general"
HEAD_NAME: Final = "general.safetensors"
BUNDLED_HEAD: Final = STARTING / HEAD_NAME
FEATURES: Final = 768
WIDTH: Final = 96
MEMBERS: Final = 2
"""Heads that learn apart differ widely in new rooms, and their mean beats each."""
CELL: Final = 16
"""The loss counts in pixels, as if a cell were this wide."""


def to_cells(features: Tensor) -> Tensor:
    """Three cells to four patches: the heads then cost half as much, and see further."""
    rows, columns = features.shape[2:]
    cells = (3 * rows + 2) // 4, (3 * columns + 2) // 4
    return functional.interpolate(features, cells, mode="bilinear")


def _block(inputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, WIDTH, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(OrderedDict(conv=convolution, bn=nn.BatchNorm2d(WIDTH), act=nn.ReLU()))


class Member(nn.Module):
    """Cells -> box bins and class logits, at one and at two cells an anchor."""

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.Dropout2d(0.1), _block(FEATURES, 1), _block(WIDTH))
        self.coarse = nn.Sequential(_block(WIDTH, stride=2), _block(WIDTH), _block(WIDTH))
        self.merge = _block(WIDTH)
        self.last: Any = nn.ModuleList(nn.Conv2d(WIDTH, 4 * BINS + class_count, 1) for _ in "12")
        # Small boxes and rare hands, or the loss starts out flat.
        bias = torch.cat([-0.4 * torch.arange(BINS).repeat(4), torch.full((class_count,), -5.0)])
        for level in range(2):
            self.last[level].bias = nn.Parameter(bias.clone())

    def forward(self, cells: Tensor) -> list[Tensor]:
        fine = self.fine(cells)
        coarse = self.coarse(fine)
        fine = self.merge(fine + functional.interpolate(coarse, fine.shape[2:]))
        return [self.last[0](fine), self.last[1](coarse)]


def as_outputs(maps: Sequence[Tensor]) -> Outputs:
    levels = dict(zip((CELL, 2 * CELL), maps, strict=True))
    flat = torch.cat([level.flatten(2) for level in maps], 2).mT
    points, strides = make_anchors(maps, list(levels), 0.5)
    bins = torch.unflatten(flat[..., : 4 * BINS], 2, (4, BINS)).contiguous()
    return Outputs(bins, flat[..., 4 * BINS :].contiguous(), points, strides, levels)


class GeneralHead(nn.Module):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names = tuple(names)
        self.members: Any = nn.ModuleList(Member(len(names)) for _ in range(MEMBERS))

    def forward(self, features: Tensor) -> list[Tensor]:
        """Box bins and class scores, on both grids. Scores are averaged, not logits, or a member
        that is unsure would have a veto."""
        cells = to_cells(features)
        levels = zip(*(member(cells) for member in self.members), strict=True)
        return [
            torch.cat([maps[:, :, : 4 * BINS], maps[:, :, 4 * BINS :].sigmoid()], 2).mean(0)
            for maps in map(torch.stack, levels)
        ]

    @torch.no_grad()
    def with_classes(self, classes: ClassList) -> "GeneralHead":
        """A copy for other tools, which keeps what it knows."""
        head, bins = GeneralHead(classes.names), [[row] for row in range(4 * BINS)]
        rows = bins + [[4 * BINS + n for n in own] for own in class_sources(self.names, classes)]
        body = {name: value for name, value in self.state_dict().items() if ".last." not in name}
        head.load_state_dict(body, strict=False)
        for ours, theirs in zip(head.members, self.members, strict=True):
            for layer, source in zip(ours.last, theirs.last, strict=True):
                inherit_rows(layer, source, rows)
        return head

    def save(self, file: Path) -> None:
        about = {"format_version": FORMAT_VERSION, "names": self.names}
        weights = {
            name: (value.half() if value.is_floating_point() else value).cpu().contiguous()
            for name, value in self.state_dict().items()
        }
        with replacing(file) as scratch:
            scratch.write_bytes(save(weights, {METADATA_KEY: json.dumps(about)}))

    @classmethod
    def load(cls, path: Path = BUNDLED_HEAD) -> "GeneralHead":
        """From its file, or the folder of a run or a taught model."""
        file = path / HEAD_NAME if path.is_dir() else path
        try:
            with safe_open(file, "pt") as stored:
                about = json.loads((stored.metadata() or {})[METADATA_KEY])
            if about["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{file} was saved by a newer toolsight: upgrade to use it")
            head = cls(about["names"])
            head.load_state_dict(load_file(file))
        except (OSError, SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise ModelError(f"{file} holds no general network: {first_line(error)}") from error
        return head.eval()
