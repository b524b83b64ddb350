"""What every runtime promises."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

from toolsight.stream.common.arrays import Array

Goal = Literal["throughput", "latency", "background"]
"""Many inputs at once on all cores; one input at a time on all cores; or on a single core."""


@dataclass(frozen=True)
class Signature:
    """What an ONNX file says about itself."""

    file: Path
    metadata: Mapping[str, str]
    input_shape: tuple[int | None, ...]
    """None for a free axis. The first axis is the batch."""
    input_type: np.dtype[Any]


class Runtime(Protocol):
    signature: Signature
    description: str
    """Device, engine and file, in words for the user."""
    batch_size: int
    """The batch that runs most efficiently."""
    lanes: int
    """How many threads should call `run` to keep the device busy."""

    def run(self, batch: Array) -> list[Array]:
        """The outputs for a batch of any length. Safe to call from several threads."""
