import pytest
import torch
from torch import nn

from toolsight.stream.circles import outline
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.training.circles.networks import (
    OutlineNetwork,
    baseline_loss,
    baseline_network,
    outline_loss,
)
from toolsight.training.circles.scenes import SIZES, draw_scenes


def test_the_baseline_is_the_published_network():
    with torch.device("meta"):
        layers = list(baseline_network(100, 3))
    assert [type(layer) for layer in layers[:4]] == [
        nn.Conv2d,
        nn.BatchNorm2d,
        nn.ReLU,
        nn.MaxPool2d,
    ]
    widths = [len(layer.weight) for layer in layers if isinstance(layer, nn.Conv2d | nn.Linear)]
    assert widths == [32, 64, 128, 1024, 512, 3]
    assert [layer.p for layer in layers if isinstance(layer, nn.Dropout)] == [0.2, 0.2]
    assert baseline_loss(torch.tensor([[3.0, -4.0, -5.0]]), torch.zeros(1, 3)) == (9 + 16) / 2 + 5


def test_the_default_is_small():
    assert sum(weights.numel() for weights in OutlineNetwork().parameters()) < 1_000_000


@pytest.mark.parametrize("size", sorted(set(SIZES)))
def test_scenes_fit_the_network(size):
    pictures, truth = draw_scenes(32, size, torch.Generator().manual_seed(0))
    assert 0 < truth[:, 3].mean() < 1
    assert outline_loss(OutlineNetwork()(pictures), truth).isfinite()


def test_cells_that_minimise_the_loss_decode_to_the_true_circle():
    truth = torch.tensor([[20.3, 41.6, 17.2, 1, 0, 2.0, 0.8]])
    cells = torch.zeros(1, 16, 16, outline.CHANNELS, requires_grad=True)
    optimizer = torch.optim.Rprop([cells], 0.1)
    for _ in range(60):
        optimizer.zero_grad()
        outline_loss(cells, truth).backward()
        optimizer.step()
    shape = next(outline.candidates(cells[0].detach().numpy(), (64, 64)))
    assert circle_iou(shape.circle, Circle(20.3, 41.6, 17.2)) > 0.999
    assert (shape.filled, shape.half_width, shape.softness) == pytest.approx((0, 2, 0.8), abs=0.01)
