"""The Muon optimizer, for hidden convolutions."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer


class Muon(Optimizer):
    """Momentum, made orthogonal, at the scale of an AdamW update.

    PyTorch's own takes no convolutions, and computes in bfloat16, which most CPUs only emulate.
    """

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        by_shape: dict[tuple[int, int], list[Tensor]] = defaultdict(list)
        for weight in weights:
            by_shape[len(weight), weight[0].numel()].append(weight)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.95})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights, rate = group["params"], group["lr"]
            gradients = torch.stack([_rows(weight.grad) for weight in weights])
            state = self.state[weights[0]]
            if not state:
                state["velocity"] = torch.zeros_like(gradients)
            velocity = state["velocity"].lerp_(gradients, 1 - group["momentum"])
            updates = orthogonal(gradients.lerp_(velocity, group["momentum"]))
            updates *= -rate * 0.2 * max(updates.shape[1:]) ** 0.5
            torch._foreach_mul_(weights, 1 - rate * group["weight_decay"])
            for weight, update in zip(weights, updates, strict=True):
                channels_last = weight.movedim(1, -1)
                channels_last += update.view(channels_last.shape)


def _rows(tensor: Tensor) -> Tensor:
    return tensor.movedim(1, -1).flatten(1)


def orthogonal(matrices: Tensor) -> Tensor:
    """Brings the singular values of [n, rows, columns] near 1, by five Newton-Schulz steps.

    The steps run on the small Gram matrix, which halves the work for a 3x3 convolution.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonal(matrices.mT).mT.contiguous()
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    gram, product = matrices @ matrices.mT, None
    for remaining in reversed(range(5)):
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        factor.diagonal(dim1=1, dim2=2).add_(3.4445)
        product = factor if product is None else factor @ product
        if remaining:
            gram = factor @ gram @ factor
    assert product is not None
    return product @ matrices
