"""Carries trained weights into a network with the same body, but other classes or head widths."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from toolsight.stream.hands.classes import split_class_name
from toolsight.training.hands.class_list import ClassList


@torch.no_grad()
def inherit(student: Any, trained: Any, classes: ClassList) -> None:
    student.model[:-1].load_state_dict(trained.model[:-1].state_dict())
    sources = class_sources(list(trained.names.values()), classes)
    ours, theirs = student.model[-1], trained.model[-1]
    for branch, source in zip(ours.cv2, theirs.cv2, strict=True):
        _inherit_branch(branch, source, [[row] for row in range(source[-1].out_channels)])
    for branch, source in zip(ours.cv3, theirs.cv3, strict=True):
        _inherit_branch(branch, source, sources)


def _inherit_branch(branch: Any, source: Any, row_sources: list[list[int]]) -> None:
    """Keeps the strongest channels. A branch that is wider than its source starts afresh."""
    width = branch[-1].in_channels
    if width > source[-1].in_channels:
        return
    kept: Tensor | slice = slice(None)
    if width == source[-1].in_channels:
        branch[:-1].load_state_dict(source[:-1].state_dict())
    else:
        readers = source[1].conv, source[2]
        for ours, theirs, reader in zip(branch, source, readers, strict=False):
            strength = theirs.bn.weight.abs() * reader.weight.square().sum((0, 2, 3)).sqrt()
            inputs, kept = kept, strength.topk(width).indices
            state = {name: v[kept] if v.ndim else v for name, v in theirs.state_dict().items()}
            ours.load_state_dict(state | {"conv.weight": state["conv.weight"][:, inputs]})
    inherit_rows(branch[-1], source[-1], row_sources, kept)


def class_sources(trained_names: Sequence[str], classes: ClassList) -> list[list[int]]:
    """A known class keeps its weights, whatever its number is now. A new tool starts as the mean
    of its hand's tools, which already finds the hand."""
    sides = [pair and pair[0] for pair in map(split_class_name, trained_names)]
    return [
        [number] if number is not None else [n for n, own in enumerate(sides) if own == side]
        for number, (side, _) in zip(classes.numbers_in(trained_names), classes.pairs, strict=True)
    ]


def inherit_rows(
    layer: Any, source: Any, row_sources: list[list[int]], inputs: Tensor | slice = slice(None)
) -> None:
    for row, numbers in enumerate(row_sources):
        if numbers:
            layer.weight[row] = source.weight[numbers][:, inputs].mean(0)
            layer.bias[row] = source.bias[numbers].mean()
