"""SSD's matching and loss for a whole batch at once; torchvision loops over pictures in Python."""

from typing import Final, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from toolsight.training.distortions.network import CENTRE_WEIGHT, SIZE_WEIGHT, Ssd, per_default_box

MATCH_IOU: Final = 0.5
NEGATIVES_PER_POSITIVE: Final = 3
NEGATIVES_WHEN_CLEAN: Final = 48
"""By SSD's own rule a clean picture has none, and so would teach nothing about false alarms."""
OUTLINE_WEIGHT: Final = 4.0


class Batch(NamedTuple):
    """`training.distortions.samples.Packed`, as tensors."""

    pictures: Tensor
    labels: Tensor
    corners: Tensor


def scaled(pictures: Tensor) -> Tensor:
    return pictures.permute(0, 3, 1, 2) / 255


def ssd_loss(network: Ssd, batch: Batch) -> Tensor:
    maps = network.feature_maps(scaled(batch.pictures))
    offsets, logits = per_default_box(network.predictions(maps))
    loss = multibox_loss(offsets, logits, network.default_boxes, batch.labels, batch.corners)
    if network.outline is not None:
        cells = network.outline(maps[0])
        wanted = cell_labels(batch.labels, batch.corners, cells.shape[-1])
        loss = loss + OUTLINE_WEIGHT * functional.cross_entropy(cells, wanted)
    return loss


def multibox_loss(
    offsets: Tensor, logits: Tensor, default_boxes: Tensor, labels: Tensor, corners: Tensor
) -> Tensor:
    low, high = corners.aminmax(dim=2)
    centres, sizes = default_boxes.chunk(2, 1)
    region, positive = _match(low, high, labels > 0, centres, sizes)
    low, high = (edge.gather(1, region[..., None].expand(-1, -1, 2)) for edge in (low, high))
    shift = CENTRE_WEIGHT * ((low + high) / 2 - centres) / sizes
    growth = SIZE_WEIGHT * ((high - low).clamp(min=1e-3) / sizes).log()
    box_loss = functional.smooth_l1_loss(offsets, torch.cat([shift, growth], 2), reduction="none")

    wanted = labels.gather(1, region) * positive
    class_loss = logits.logsumexp(2) - logits.gather(2, wanted[..., None])[..., 0]
    positives = positive.sum(1, keepdim=True)
    quota = torch.where(positives > 0, NEGATIVES_PER_POSITIVE * positives, NEGATIVES_WHEN_CLEAN)
    hardest_first = class_loss.masked_fill(positive, 0).sort(1, descending=True).values
    mined = torch.arange(logits.shape[1], device=logits.device) < quota
    total = ((box_loss.sum(2) + class_loss) * positive).sum() + (hardest_first * mined).sum()
    return total / positives.sum().clamp(min=len(labels))


def _match(
    low: Tensor, high: Tensor, present: Tensor, centres: Tensor, sizes: Tensor
) -> tuple[Tensor, Tensor]:
    """For [batch, default box]: the nearest region, and whether it is near enough to learn."""
    low, high = low[:, :, None], high[:, :, None]
    sides = torch.minimum(high, centres + sizes / 2) - torch.maximum(low, centres - sizes / 2)
    shared = _area(sides.clamp(min=0))
    overlaps = shared / (_area(high - low) + _area(sizes) - shared)
    # Each region keeps its best default box, however poor.
    overlaps = overlaps.scatter(2, overlaps.argmax(2, keepdim=True), 2) * present[..., None]
    best, region = overlaps.max(1)
    return region, best >= MATCH_IOU


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def cell_labels(labels: Tensor, corners: Tensor, side: int) -> Tensor:
    """[batch, side, side]: the label of the region that each cell's centre lies in, or 0."""
    steps = (torch.arange(side, device=corners.device) + 0.5) / side
    x, y = corners[..., None, None].unbind(3)
    turns = (x.roll(1, 2) - x) * (steps[:, None] - y) - (y.roll(1, 2) - y) * (steps - x)
    inside = (turns > 0).all(2) | (turns < 0).all(2)
    return (inside * labels[..., None, None]).amax(1)
