from typing import get_args

import pytest
import torch

from toolsight.training.hands.checkpoints import build_network
from toolsight.training.hands.optimizers import build_optimizers
from toolsight.training.hands.recipe import OptimizerName
from toolsight.training.muon import Muon, orthogonal


@pytest.mark.parametrize("shape", [(2, 16, 144), (2, 32, 16)])
def test_singular_values_come_near_one(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonal(torch.randn(shape) * 1e3))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_a_gradient_of_low_rank_or_none_does_not_blow_up():
    torch.manual_seed(0)
    flat = torch.randn(1, 256, 1) @ torch.randn(1, 1, 2304)
    assert torch.linalg.svdvals(orthogonal(flat)).max() < 1.25
    assert not orthogonal(torch.zeros(1, 4, 8)).any()


def test_muon_steps_as_the_one_of_pytorch_does():
    torch.manual_seed(0)
    kernel = torch.nn.Parameter(torch.randn(8, 4, 3, 3).to(memory_format=torch.channels_last))
    matrix, start = torch.nn.Parameter(kernel.detach().flatten(1).clone()), kernel.detach().clone()
    ours = Muon([kernel], 0.01, 0.1)
    theirs = torch.optim.Muon([matrix], 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        kernel.grad = torch.randn_like(kernel)
        matrix.grad = kernel.grad.flatten(1).clone()
        ours.step()
        theirs.step()
    assert (kernel.flatten(1) - matrix).norm() < 0.05 * (kernel - start).norm()


@pytest.mark.parametrize("name", get_args(OptimizerName))
def test_each_weight_belongs_to_one_optimizer(name):
    network = build_network("slim", ["Right_Empty", "Left_Empty"])
    groups = [g for each in build_optimizers(network, name, 0.01) for g in each.param_groups]
    held = sorted(id(weight) for group in groups for weight in group["params"])
    assert held == sorted(id(weight) for weight in network.parameters() if weight.requires_grad)
