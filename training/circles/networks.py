"""The published network, and the default one. Each comes with its loss."""

from itertools import pairwise
from typing import Final

import torch
from torch import Tensor, nn
from torch.nn import functional

from toolsight.stream.circles import outline

BASELINE_CHANNELS: Final = (1, 32, 64, 128)
BASELINE_DROPOUT: Final = 0.2


def baseline_network(img_size: int, kernel_size: int) -> nn.Sequential:
    """[batch, 1, size, size] in 0..1 to [batch, (row, column, radius)] in pixels."""
    layers: list[nn.Module] = []
    for before, after in pairwise(BASELINE_CHANNELS):
        convolution = nn.Conv2d(before, after, kernel_size, padding="same")
        layers += [convolution, nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)]
    layers.append(nn.Flatten())
    for before, after in ((BASELINE_CHANNELS[-1] * (img_size // 8) ** 2, 1024), (1024, 512)):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(BASELINE_DROPOUT)]
    return nn.Sequential(*layers, nn.Linear(512, 3))


def baseline_loss(found: Tensor, truth: Tensor) -> Tensor:
    """Summing the two squared errors instead would drown the radius, and cost 0.08 of mean IoU."""
    error = found - truth
    return error[:, :2].square().mean() + error[:, 2].abs().mean()


def _layer(before: int, after: int, kernel: int = 3, stride: int = 1, gap: int = 1) -> nn.Module:
    padding = gap * ((kernel - 1) // 2)
    convolution = nn.Conv2d(before, after, kernel, stride, padding, gap, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


class OutlineNetwork(nn.Module):
    """Standardized pictures of any size to the cells of `stream.circles.outline`.

    A fine branch finds short strokes. A coarse one, with dilated kernels, sees whether they line
    up along a circle; that is what lifts a faint outline out of the noise.
    """

    def __init__(self, fine: int = 32, coarse: int = 48) -> None:
        super().__init__()
        self.strokes = nn.Sequential(_layer(1, 24, 6, 2), _layer(24, fine, 3, 2))
        self.arcs = _layer(fine, fine)
        self.reduce = _layer(fine, coarse, 3, 2)
        self.context = nn.ModuleList(_layer(coarse, coarse, gap=gap) for gap in (1, 2, 3, 1))
        self.expand = nn.Sequential(_layer(coarse, fine, 1), nn.Upsample(scale_factor=2.0))
        self.merge = nn.Sequential(_layer(fine, fine), _layer(fine, fine, 1))
        self.head = nn.Conv2d(fine, outline.CHANNELS, 1)
        self.head.state_dict()["bias"][outline.ON_OUTLINE] = -3.0  # Most cells are empty.

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.strokes(pictures)
        fine = fine + self.arcs(fine)
        coarse = self.reduce(fine)
        for layer in self.context:
            coarse = coarse + layer(coarse)
        features = self.merge(fine + self.expand(coarse))
        # bfloat16 is too coarse for fractions of a pixel.
        with torch.autocast(features.device.type, enabled=False):
            cells: Tensor = self.head(features.float())
        return cells.permute(0, 2, 3, 1)


def outline_loss(cells: Tensor, truth: Tensor) -> Tensor:
    """`truth` is [batch, (row, column, radius, present, filled, half width, softness)]."""
    radius, present, filled, half_width, softness = truth.T[2:, :, None, None]
    rows, cols = (
        outline.cell_middles(torch.arange(count, device=cells.device)) for count in cells.shape[1:3]
    )
    to_centre = truth[:, None, None, :2] - torch.stack(
        torch.meshgrid(rows, cols, indexing="ij"), -1
    )
    distance = to_centre.norm(dim=-1).clamp(min=1e-3)
    to_outline = to_centre * (1 - radius / distance)[..., None]
    on = (outline.NEAR_PX + 0.5 - (distance - radius).abs()).clamp(0, 1) * present

    def cross_entropy(channel: int, target: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            cells[..., channel], target.expand_as(on), reduction="none"
        )

    centre_error = cells[..., outline.TO_CENTRE] * outline.CENTRE_UNIT_PX - to_centre
    details = (
        (cells[..., outline.TO_OUTLINE] - to_outline).abs().sum(-1) / (1 + softness / 2)
        + 3 * centre_error.abs().sum(-1) / (radius + 4)
        + 0.5 * cross_entropy(outline.FILLED, filled)
        + 0.3 * (cells[..., outline.LOG_HALF_WIDTH] - half_width.log()).abs() * (1 - filled)
        + 0.3 * (cells[..., outline.LOG_SOFTNESS] - softness.log()).abs()
    )
    # Short arcs are the hard ones, and would otherwise be outweighed by long ones.
    weight = (on.sum((1, 2), keepdim=True) + 10) ** -0.5
    per_cell: Tensor = cross_entropy(outline.ON_OUTLINE, on) + 0.4 * on * details
    return torch.mean((weight * per_cell).sum((1, 2)))
