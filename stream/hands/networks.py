"""A model's two networks, and the looks that can be asked of them."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.hands.fast import Candidates, FastNetwork
from toolsight.stream.hands.general import GeneralNetwork
from toolsight.stream.models.folder import GENERAL_NAME, bundled_folder, has_fast_network
from toolsight.stream.runtimes.choice import load_runtime
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import Device
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Size

SURE: Final = 0.5
"""The score from which either network counts as having seen a hand clearly."""
SAME_PLACE_IOU: Final = 0.4


class Networks:
    """Safe to share among threads."""

    def __init__(self, model: str | os.PathLike[str] | None, device: Device, goal: Goal) -> None:
        path = bundled_folder("hands") if model is None else Path(model)
        head = path / GENERAL_NAME
        self.head = head.resolve() if head.is_file() else None
        self._device, self._goal = device, goal
        self._general: GeneralNetwork | None = None
        self._loading = threading.Lock()
        self.fast: FastNetwork | None = None
        if self.head and not has_fast_network(path):
            self._general = general = GeneralNetwork(self.head, None, device, goal)
            self.runtime, self.tools = general.head, general.tools
        else:
            self.runtime = load_runtime(model, "hands", device, goal)
            self.fast = FastNetwork(self.runtime)
            self.tools = self.fast.tools

    def look_fast(self, frames: Sequence[Frame]) -> list[Candidates]:
        """A model that has no fast network sees nothing with it."""
        return self.fast.look(frames) if self.fast and frames else [((), ())] * len(frames)

    @property
    def fast_input_wh(self) -> Size:
        return self.fast.input_wh if self.fast else (384, 288)

    @property
    def general_is_loaded(self) -> bool:
        return self._general is not None

    @property
    def general(self) -> GeneralNetwork:
        """Loaded at its first use, which never comes where the fast network fits."""
        with self._loading:
            if self._general is None:
                assert self.head, "callers check that the model has a general network"
                self._general = GeneralNetwork(self.head, self.tools, self._device, self._goal)
            return self._general


def best_scores(candidates: Candidates) -> list[float]:
    """For the left and the right hand."""
    return [max(side[0].scores) if side else 0.0 for side in candidates]


def best_boxes(candidates: Candidates, least: float = SURE) -> list[Box]:
    """Of the hands that reach this score. One hand that both sides claim counts once."""
    boxes = [side[0].box for side in candidates if side and max(side[0].scores) >= least]
    return boxes[:1] if len(boxes) == 2 and iou(*boxes) > 0.7 else boxes


def finds_all(candidates: Candidates, hands: Sequence[Box], least: float = SURE) -> bool:
    found = best_boxes(candidates, least)
    return len(found) >= len(hands) and all(
        any(iou(box, hand) >= SAME_PLACE_IOU for box in found) for hand in hands
    )
