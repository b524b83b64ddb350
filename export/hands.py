"""The hand detector's graph: a YOLO network, then the choice of candidates for each hand."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from torch import Tensor, nn

from toolsight.export.graph import Deployed
from toolsight.export.model import ALL_PRECISIONS, export_model
from toolsight.stream.common.arrays import Array, Pixels
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import HandClasses
from toolsight.stream.hands.states import CANDIDATES_PER_HAND
from toolsight.stream.models.folder import ModelInfo, Precision
from toolsight.stream.settings.detection import MIN_CONFIDENCE

SAME_BOX: Final = 0.35
"""Two boxes are one when their edges differ, in sum, by less than this share of width + height.

That is about IoU 0.5, in a third of the operations.
"""
TINY: Final = 1e-12
"""Keeps a division finite where every score is zero."""


class YoloBody(nn.Module):
    """An Ultralytics detection network up to its last convolutions: box bins and class logits."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        *layers, head = copy.deepcopy(network).float().eval().fuse(verbose=False).model
        self.layers = nn.ModuleList(layers)
        self.box_heads, self.class_heads = head.cv2, head.cv3
        self.inputs = [layer.f for layer in layers]
        self.levels = list(head.f)

    def forward(self, features: Tensor) -> list[Tensor]:
        outputs: list[Tensor] = []
        for layer, source in zip(self.layers, self.inputs, strict=True):
            if source == -1:
                features = layer(features)
            elif isinstance(source, int):
                features = layer(outputs[source])
            else:
                features = layer([outputs[index] for index in source])
            outputs.append(features)
        return [
            heads[index](outputs[level])
            for index, level in enumerate(self.levels)
            for heads in (self.box_heads, self.class_heads)
        ]


class CandidateChoice(nn.Module):
    """-> [batch, hand, candidate, x1 y1 x2 y2 + a score per tool], best first."""

    centres: Tensor
    steps: Tensor
    bins: Tensor
    class_ids: Tensor
    known: Tensor
    columns: Tensor

    def __init__(
        self, classes: HandClasses, strides: Sequence[int], input_wh: tuple[int, int], bins: int
    ) -> None:
        super().__init__()
        width, height = input_wh
        cells = [
            (x + 0.5, y + 0.5, stride)
            for stride in strides
            for y in range(height // stride)
            for x in range(width // stride)
        ]
        self.anchors, self.bin_count, self.tools = len(cells), bins, len(classes.tools)
        x, y, stride = torch.tensor(cells).T
        pairs = [class_id for hand in classes.class_ids for class_id in hand]
        buffers = {
            "centres": torch.stack([x, y, x, y]) * stride,
            "steps": torch.stack([-stride, -stride, stride, stride]),
            "bins": torch.arange(float(bins))[:, None],
            "class_ids": torch.tensor([class_id or 0 for class_id in pairs]),
            "known": torch.tensor([[float(class_id is not None)] for class_id in pairs]),
            "columns": torch.zeros(4 + self.tools, 1, dtype=torch.int64),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer)

    def forward(self, *maps: Tensor) -> Tensor:
        bins, logits = (
            torch.cat([_flat(level) for level in levels], 2) for levels in (maps[::2], maps[1::2])
        )
        return self.choose(bins, logits)

    def choose(self, bins: Tensor, logits: Tensor) -> Tensor:
        """From [batch, 4 x bin, anchor] and [batch, class, anchor]."""
        bins = bins.reshape(-1, 4, self.bin_count, self.anchors).softmax(2)
        boxes = ((bins * self.bins).sum(2) * self.steps + self.centres).unsqueeze(1)
        scores = logits.index_select(1, self.class_ids).sigmoid() * self.known
        scores = scores.reshape(-1, 2, self.tools, self.anchors)
        rows = torch.cat([torch.cat([boxes, boxes], 1), scores], 2)
        strength = scores.amax(2, keepdim=True)
        reach = SAME_BOX * (boxes * self.steps.sign()).sum(2, keepdim=True)
        chosen, votes = [], []
        for _ in range(CANDIDATES_PER_HAND):
            chosen.append(rows.gather(3, strength.argmax(3, keepdim=True) + self.columns))
            margin = reach - (boxes - chosen[-1][:, :, :4]).abs().sum(2, keepdim=True)
            votes.append((strength * strength + TINY) * margin.relu())
            strength = strength * (margin < 0).float()
        # The anchors that see one box vote on its edges, the sure and the near the most. They do
        # not vote on its tool, since that drowns a tool that is only glimpsed.
        weights = torch.cat(votes, 2).unsqueeze(3)
        # No MatMul: a GPU would round the edges to TF32.
        edges = (weights * boxes.unsqueeze(1)).sum(4) / (weights.sum(4) + TINY * TINY)
        return torch.cat([edges, torch.cat(chosen, 3).transpose(2, 3)[..., 4:]], 3)


def _flat(level: Tensor) -> Tensor:
    _, channels, height, width = map(int, level.shape)
    return level.reshape(-1, channels, height * width)


def hand_agreement(expected: list[Array], actual: list[Array]) -> float:
    """The mean, over hands that either side sees, of box overlap less the largest score gap.

    Each best candidate is set against the other side's closest, as a near tie may swap ranks.
    """
    wanted, got = (side[0].reshape(-1, *side[0].shape[2:]) for side in (expected, actual))
    strength = np.maximum(wanted[:, 0, 4:].max(1), got[:, 0, 4:].max(1))
    if not (np.isfinite(got).all() and np.isfinite(wanted).all()):
        return 0.0
    seen = strength >= MIN_CONFIDENCE
    if not seen.any():
        # Which box a network that sees nothing ranks first is noise; its scores are not.
        return float(1 - np.abs(wanted[:, 0, 4:].max(1) - got[:, 0, 4:].max(1)).mean())
    return float(
        np.mean(
            [
                max(iou(one[0, :4], row[:4]) - np.abs(one[0, 4:] - row[4:]).max() for row in other)
                for one, other in zip(wanted[seen], got[seen], strict=True)
            ]
        )
    )


@torch.no_grad()
def _sees_a_hand(network: Deployed, samples: Pixels) -> bool:
    batches = torch.split(torch.from_numpy(samples), 8)
    return any(network(batch)[0][..., 4:].max() >= MIN_CONFIDENCE for batch in batches)


def export_hands(
    network: Any,
    class_names: Sequence[str],
    samples: Pixels,
    out: Path,
    precisions: Sequence[Precision] = ALL_PRECISIONS,
    *,
    overwrite: bool = False,
    require_hands: bool = False,
) -> dict[Precision, float]:
    """Exports an Ultralytics `DetectionModel` at the size of the samples, a multiple of 32.

    `require_hands` is for samples of unknown worth: on pictures without hands, INT8 is calibrated
    wrongly and the parity check passes whatever it does.
    """
    input_wh = samples.shape[2], samples.shape[1]
    head = network.model[-1]
    strides = [int(stride) for stride in head.stride]
    choice = CandidateChoice(HandClasses.from_names(class_names), strides, input_wh, head.reg_max)
    info = ModelInfo("hands", tuple(class_names), input_wh)
    body = YoloBody(network)
    if require_hands and not _sees_a_hand(Deployed(body, choice, torch.float32), samples):
        raise InputError(
            "the network finds no hand in the calibration pictures: give some with one"
        )
    return export_model(
        body, choice, info, samples, out, hand_agreement, precisions, overwrite=overwrite
    )
