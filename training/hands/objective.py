"""From a batch to its loss: on a GPU, as one CUDA graph forward and one backward."""

import warnings
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from toolsight.training.hands.batches import Batch
from toolsight.training.hands.losses import (
    FEATURE_STRIDE,
    Outputs,
    Truth,
    detection_loss,
    distillation_loss,
    teacher_agrees,
)


class Teacher(NamedTuple):
    network: nn.Module
    class_ids: Tensor
    """For each class of the student, the teacher's number for it."""
    twins: Tensor
    """For each class of the student, the same tool in the other hand."""

    @torch.no_grad()
    def outputs(self, pictures: Tensor) -> Outputs:
        """The mean of two looks, one in a mirror, which is better than the teacher's own answer."""
        return self._look(pictures).averaged_with(self._look(pictures.flip(2)), self.twins)

    def _look(self, pictures: Tensor) -> Outputs:
        outputs = run_network(self.network, pictures)
        return outputs._replace(logits=outputs.logits.index_select(2, self.class_ids))


def has_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, PyTorch emulates it at a fraction of FP32's speed."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def run_network(network: nn.Module, pictures: Tensor) -> Outputs:
    """Takes [picture, height, width, 3] in 8 bits, which is channels-last as it stands."""
    device = pictures.device
    # A cached cast of a weight would go stale inside a CUDA graph.
    with torch.autocast(device.type, torch.bfloat16, has_bfloat16(device), cache_enabled=False):
        return Outputs.of(network, pictures.permute(0, 3, 1, 2).float().div_(255))


class Objective(nn.Module):
    """The student and all else that learns. The teacher is not a child, so it is never saved."""

    def __init__(self, student: Any, teacher: Teacher | None) -> None:
        super().__init__()
        self.student, self.teacher = student, teacher
        if teacher:
            width, height = student.input_wh
            blank = teacher.class_ids.new_zeros((1, height, width, 3), dtype=torch.uint8)
            with torch.no_grad():
                ours, theirs = (
                    run_network(network.eval(), blank).levels[FEATURE_STRIDE].shape[1]
                    for network in (student, teacher.network)
                )
            self.projection = nn.Conv2d(ours, theirs, 1, device=blank.device)
            if ours == theirs:  # A student that starts as its teacher then starts at no loss.
                nn.init.dirac_(self.projection.weight)
                nn.init.zeros_(self.projection.bias)  # type: ignore[arg-type]

    def forward(self, pictures: Tensor, labels: Tensor, labelled: Tensor) -> Tensor:
        outputs = run_network(self.student, pictures)
        truth = Truth(labels[..., 0].long(), labels[..., 1:])
        loss = detection_loss(outputs, truth, labelled)
        if self.teacher is None:
            return loss
        aims = self.teacher.outputs(pictures)
        # Labels overrule the teacher, who may never have seen this camera or these gloves.
        taught = torch.maximum(1 - labelled, teacher_agrees(aims, truth).float())
        return loss + distillation_loss(outputs, aims, self.projection, taught)


class Stepper:
    """A small network's step is some 2,000 kernels, and launching them is most of its time."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._graphs: dict[torch.Size, Any] = {}

    def loss(self, batch: Batch) -> Tensor:
        if not batch.pictures.is_cuda:
            return self._objective.forward(*batch)
        if (shape := batch.pictures.shape) not in self._graphs:
            # Gradients arrive on the stream of the capture, which autograd waits for as it should.
            warnings.filterwarnings("ignore", "The AccumulateGrad node's stream")
            # Capturing replaces a module's `forward`, so each size needs a module of its own.
            self._graphs[shape] = torch.cuda.make_graphed_callables(
                _Holder(self._objective), tuple(batch), allow_unused_input=True
            )
        loss: Tensor = self._graphs[shape](*batch)
        return loss.clone()  # A graph writes each loss to the same memory.


class _Holder(nn.Module):
    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.objective = objective

    def forward(self, *batch: Tensor) -> Any:
        return self.objective(*batch)
