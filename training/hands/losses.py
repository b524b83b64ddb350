"""Ultralytics' detection loss in fixed shapes, and the loss against a teacher.

Ultralytics picks out the matched anchors, which makes the CPU wait for the GPU several times a
step. Here every anchor is computed and weighted, so that a whole step fits in a CUDA graph.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Final, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from toolsight.telemetry import quiet_ultralytics

with quiet_ultralytics():
    from ultralytics.utils.loss import DFLoss
    from ultralytics.utils.metrics import bbox_iou
    from ultralytics.utils.tal import TaskAlignedAssigner, bbox2dist, dist2bbox, make_anchors

BINS: Final = 16
BOX_GAIN, CLASS_GAIN, BINS_GAIN = 7.5, 1.0, 1.5
TAUGHT_BINS_GAIN, TAUGHT_CLASS_GAIN, FEATURE_GAIN = 1.5, 2.0, 8.0
TEMPERATURE: Final = 2.0
FEATURE_STRIDE: Final = 16
SURE_SCORE: Final = 0.5


class Outputs(NamedTuple):
    """A head's raw outputs, in FP32."""

    bins: Tensor
    """[picture, anchor, 4, bin]"""
    logits: Tensor
    """[picture, anchor, class]"""
    points: Tensor
    """[anchor, 2], in cells of the anchor's level"""
    strides: Tensor
    """[anchor, 1]"""
    levels: dict[int, Tensor]
    """The head's input by stride, finest first, as the anchors are ordered."""

    @classmethod
    def of(cls, network: nn.Module, pictures: Tensor) -> "Outputs":
        raw = network(pictures)
        raw = raw[1] if isinstance(raw, tuple) else raw
        levels = {pictures.shape[-1] // level.shape[-1]: level for level in raw["feats"]}
        points, strides = _anchors(pictures.shape[2:], tuple(levels), pictures.device)
        bins = raw["boxes"].float().mT.unflatten(2, (4, BINS)).contiguous()
        return cls(bins, raw["scores"].float().mT.contiguous(), points, strides, levels)

    def boxes(self) -> Tensor:
        """[picture, anchor, 4] as x1, y1, x2, y2 in pixels."""
        distances = (self.bins.softmax(3) * torch.arange(BINS, device=self.bins.device)).sum(3)
        boxes: Tensor = dist2bbox(distances, self.points, xywh=False) * self.strides
        return boxes

    def averaged_with(self, mirrored: "Outputs", twins: Tensor) -> "Outputs":
        """`mirrored` answers the same pictures flipped; `twins` are the other hand's classes."""

        def flipped_back(values: Tensor) -> Tensor:
            grids = [level.shape[2:] for level in self.levels.values()]
            parts = zip(self._by_level(values), grids, strict=True)
            flipped = [torch.unflatten(part, 1, grid).flip(2) for part, grid in parts]
            return torch.cat([part.flatten(1, 2) for part in flipped], 1)

        left, top, right, bottom = flipped_back(mirrored.bins).unbind(2)
        bins = torch.stack([right, top, left, bottom], 2)
        logits = flipped_back(mirrored.logits).index_select(2, twins)
        return self._replace(bins=(self.bins + bins) / 2, logits=(self.logits + logits) / 2)

    def _by_level(self, values: Tensor) -> Sequence[Tensor]:
        return torch.split(values, [level[0, 0].numel() for level in self.levels.values()], 1)

    def at_strides(self, values: Tensor, strides: Sequence[int]) -> Tensor:
        parts = self._by_level(values)
        return torch.cat([p for s, p in zip(self.levels, parts, strict=True) if s in strides], 1)


@cache
def _anchors(size_hw: torch.Size, strides: tuple[int, ...], device: torch.device) -> list[Tensor]:
    """Cached, since a copy from the CPU cannot be part of a CUDA graph."""
    grids = [torch.empty(1, 1, size_hw[0] // stride, size_hw[1] // stride) for stride in strides]
    return [part.to(device) for part in make_anchors(grids, strides, 0.5)]


class Truth(NamedTuple):
    classes: Tensor
    """[picture, slot]; -1 in an empty slot"""
    boxes: Tensor
    """[picture, slot, 4] in pixels"""
    possible: Tensor | None = None
    """[picture, slot, class], where a label may leave the side or the tool open"""


class _DenseAssigner(TaskAlignedAssigner):  # type: ignore[misc]
    def get_box_metrics(
        self, scores: Tensor, boxes: Tensor, classes: Tensor, true_boxes: Tensor, inside: Tensor
    ) -> tuple[Tensor, Tensor]:
        overlaps = self.iou_calculation(true_boxes[:, :, None], boxes[:, None]) * inside
        own_scores = scores.mT.gather(1, classes.expand(-1, -1, scores.shape[1]))
        return own_scores.pow(self.alpha) * overlaps.pow(self.beta), overlaps

    def select_candidates_in_gts(self, points: Tensor, true_boxes: Tensor, _: Any) -> Tensor:
        low, high = true_boxes[:, :, None].chunk(2, 3)
        # As in Ultralytics, a tiny box is widened so that it holds an anchor.
        reach = (high - low).clamp(min=self.stride_val) / 2
        inside: Tensor = ((points - (low + high) / 2).abs() < reach).all(3)
        return inside


def detection_loss(outputs: Outputs, truth: Truth, labelled: Tensor) -> Tensor:
    """`labelled` is 1 for each picture whose labels are known, and 0 for the rest."""
    boxes = outputs.boxes()
    assigner = _DenseAssigner(10, outputs.logits.shape[2], 0.5, 6.0, list(outputs.levels))
    _, target_boxes, target_scores, _, slots = assigner(
        outputs.logits.detach().sigmoid(),
        boxes.detach(),
        outputs.points * outputs.strides,
        truth.classes.clamp(min=0)[..., None],
        truth.boxes,
        (truth.classes >= 0).float()[..., None],
    )
    weights = target_scores.sum(2, keepdim=True)
    if truth.possible is not None:  # Among the possible classes, the network keeps its opinion.
        possible = truth.possible.take_along_dim(slots[..., None], 1)
        opinion = outputs.logits.detach().masked_fill(~possible, -1e4).softmax(2)
        target_scores = weights * opinion
    scores = functional.binary_cross_entropy_with_logits(
        outputs.logits, target_scores, labelled[:, None, None], reduction="sum"
    )
    overlaps = bbox_iou(boxes, target_boxes, xywh=False, CIoU=True)
    distances = bbox2dist(outputs.points, target_boxes / outputs.strides, BINS - 1)
    bins = DFLoss(BINS)(outputs.bins.view(-1, BINS), distances)
    placement = ((BOX_GAIN * (1 - overlaps) + BINS_GAIN * bins) * weights).sum()
    loss: Tensor = (CLASS_GAIN * scores + placement) / weights.sum().clamp(min=1)
    return loss


def teacher_agrees(teacher: Outputs, truth: Truth) -> Tensor:
    """For each picture: whether the teacher is sure of each true box, and of nothing else."""
    scores, classes = teacher.logits.sigmoid().max(2)
    overlaps = bbox_iou(truth.boxes[:, :, None], teacher.boxes()[:, None], xywh=False)[..., 0]
    best, anchors = (scores[:, None] * (overlaps >= 0.5)).max(2)
    found = (best >= SURE_SCORE) & (classes.gather(1, anchors) == truth.classes)
    imagined = (scores >= SURE_SCORE) & (overlaps.amax(1) < 0.1)
    agrees: Tensor = (found | (truth.classes < 0)).all(1) & ~imagined.any(1)
    return agrees


def distillation_loss(
    student: Outputs, teacher: Outputs, projection: nn.Module, taught: Tensor
) -> Tensor:
    """Over the strides that both networks have, on the pictures where `taught` is 1."""
    shared = [stride for stride in student.levels if stride in teacher.levels]
    logits, bins = (student.at_strides(v, shared) for v in (student.logits, student.bins))
    aims, aim_bins = (teacher.at_strides(v, shared) for v in (teacher.logits, teacher.bins))
    scores = functional.binary_cross_entropy_with_logits(
        logits, aims.sigmoid(), taught[:, None, None], reduction="sum"
    )
    bins_loss = -(aim_bins.softmax(3) * bins.log_softmax(3)).sum(3).mean(2)
    class_loss = -((aims / TEMPERATURE).softmax(2) * (logits / TEMPERATURE).log_softmax(2)).sum(2)
    weights = aims.amax(2).sigmoid() * taught[:, None]
    soft = ((TAUGHT_BINS_GAIN * bins_loss + TAUGHT_CLASS_GAIN * class_loss) * weights).sum()
    likeness = functional.cosine_similarity(
        projection(student.levels[FEATURE_STRIDE].float()), teacher.levels[FEATURE_STRIDE].float()
    )
    features = ((1 - likeness).mean((1, 2)) * taught).sum() / taught.sum().clamp(min=1)
    return (scores + soft) / weights.sum().clamp(min=1) + FEATURE_GAIN * features
