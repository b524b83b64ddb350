"""The frozen backbone's features, computed once for each picture."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.models.folder import backbone_file
from toolsight.stream.runtimes.choice import load_backbone
from toolsight.training.general.head import CELL, to_cells
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.losses import Truth
from toolsight.training.scenes.sources import Outline

SLOTS: Final = 6
Backbone = Callable[[Pixels], Floats]


def backbone_function() -> Backbone:
    """The very file that users run, so that the head learns its rounding too."""
    runtime = load_backbone(backbone_file(), "auto", "throughput")
    return lambda picture: runtime.run(picture[None])[0]


class Examples(NamedTuple):
    """Pictures of one size, as the head sees them."""

    cells: Tensor
    """[picture, feature, row, column], in FP16"""
    boxes: Tensor
    """[picture, slot, 4]"""
    possible: Tensor
    """[picture, slot, class]; none in an empty slot"""

    @classmethod
    def of(
        cls, picture: Pixels, hands: Sequence[Outline], classes: ClassList, backbone: Backbone
    ) -> "Examples":
        cells, pairs = to_cells(torch.from_numpy(backbone(picture))), classes.pairs
        scale = CELL * np.array(cells.shape[:1:-1]) / picture.shape[1::-1]
        boxes, possible = (
            torch.zeros(1, SLOTS, 4),
            torch.zeros(1, SLOTS, len(pairs), dtype=torch.bool),
        )
        for slot, hand in enumerate(hands[:SLOTS]):
            boxes[0, slot] = torch.from_numpy(hand.points * scale).flatten()
            fits = [hand.side in (None, side) and hand.tool in (None, tool) for side, tool in pairs]
            possible[0, slot] = torch.tensor(fits)
        return cls(cells.half(), boxes, possible)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*(torch.cat(column) for column in zip(*parts, strict=True)))

    @classmethod
    def load(cls, file: Path) -> list["Examples"]:
        """One for each picture. They stay on disk, as there may be more than memory holds."""
        columns = torch.load(file, weights_only=True, mmap=True)
        return [cls(*row) for row in zip(*(column.split(1) for column in columns), strict=True)]

    @property
    def truth(self) -> Truth:
        known, first = self.possible.max(2)
        return Truth(first.where(known, -1), self.boxes, self.possible)
