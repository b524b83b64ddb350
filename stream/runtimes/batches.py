"""Batches of any length, through a network that takes exactly one length."""

from collections.abc import Callable

import numpy as np

from toolsight.stream.common.arrays import Array


def in_fixed_batches(run: Callable[[Array], list[Array]], batch: Array, size: int) -> list[Array]:
    if len(batch) == size:
        return run(np.ascontiguousarray(batch))
    padding = np.zeros((-len(batch) % size, *batch.shape[1:]), batch.dtype)
    padded = np.concatenate([batch, padding])
    parts = [run(padded[start : start + size]) for start in range(0, len(padded), size)]
    return [np.concatenate(output)[: len(batch)] for output in zip(*parts, strict=True)]
