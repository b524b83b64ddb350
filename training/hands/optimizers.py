"""The optimizers that a run can choose from."""

from typing import Any, Final

from torch import nn
from torch.optim import SGD, Adam, AdamW, Optimizer

from toolsight.training.hands.recipe import OptimizerName
from toolsight.training.muon import Muon

DECOUPLED_DECAY: Final = 0.1
YOLOV5_DECAY: Final = 5e-4
YOLOV5_MOMENTUM: Final = 0.937
PRETRAINED_RATE_FACTOR: Final = 0.03
"""For a foundation model's backbone, which a full rate would wipe."""


def build_optimizers(network: nn.Module, name: OptimizerName, rate: float) -> list[Optimizer]:
    """Biases and normalisation are not decayed. Muon takes the hidden convolutions alone."""
    hidden, outer, plain, pretrained = [], [], [], []
    for path, weight in network.named_parameters():
        if not weight.requires_grad:
            continue
        if ".backbone." in path:
            pretrained.append(weight)
        elif weight.ndim < 2:
            plain.append(weight)
        elif name == "muon" and path.endswith(".conv.weight") and weight.shape[1] > 3:
            hidden.append(weight)
        else:
            outer.append(weight)
    groups: list[dict[str, Any]] = [
        {"params": outer, "weight_decay": DECOUPLED_DECAY if name == "muon" else YOLOV5_DECAY},
        {"params": plain, "weight_decay": 0.0},
        {"params": pretrained, "weight_decay": 0.0, "lr": rate * PRETRAINED_RATE_FACTOR},
    ]
    groups = [group for group in groups if group["params"]]
    if name == "sgd":
        return [SGD(groups, rate, YOLOV5_MOMENTUM, nesterov=True, foreach=True)]
    if name == "muon":
        return [Muon(hidden, rate, DECOUPLED_DECAY), AdamW(groups, rate, (0.9, 0.99), foreach=True)]
    return [
        (Adam if name == "adam" else AdamW)(groups, rate, (YOLOV5_MOMENTUM, 0.999), foreach=True)
    ]
