"""The fast network: a YOLO graph of one size, which chooses each hand's candidates itself."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.classes import HandClasses
from toolsight.stream.hands.foreign import ForeignModel
from toolsight.stream.hands.states import FAINTEST_SCORE, Candidate
from toolsight.stream.models.folder import ModelInfo
from toolsight.stream.runtimes.contract import Runtime
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry, Size

PADDING_GREY: Final = 114

Candidates = tuple[tuple[Candidate, ...], tuple[Candidate, ...]]
"""For the left and the right hand, best first."""


class FastNetwork:
    def __init__(self, runtime: Runtime) -> None:
        info = ModelInfo.from_metadata(runtime.signature.metadata)
        try:
            if info and info.input_wh:
                self.input_wh: Size = info.input_wh
                classes, self._run = HandClasses.from_names(info.classes), runtime.run
            else:
                foreign = ForeignModel(runtime)
                self.input_wh, classes, self._run = foreign.input_wh, foreign.classes, foreign.run
        except ModelError as error:
            raise ModelError(f"{runtime.signature.file}: {error}") from error
        self.tools = classes.tools

    def look(self, frames: Sequence[Frame]) -> list[Candidates]:
        (rows,) = self._run(model_input(frames, self.input_wh))
        mappings = np.stack([_mapping(frame.geometry, self.input_wh) for frame in frames])
        gain, offset, low, high = mappings.transpose(1, 0, 2)[:, :, None, None]
        rows[..., :4] = np.minimum(np.maximum(rows[..., :4] * gain + offset, low), high)
        return [(_candidates(left), _candidates(right)) for left, right in rows.tolist()]


def averaged(plain: Candidates, mirrored: Candidates) -> Candidates:
    """Each candidate, refined by what a look in a mirror saw in its place, if anything."""

    def refined(own: Candidate, others: Sequence[Candidate]) -> Candidate:
        other = max(others, key=lambda other: iou(own.box, other.box), default=None)
        if other is None or iou(own.box, other.box) < 0.5:
            return own
        rows = [(*box, *scores) for box, scores in (own, other)]
        x1, y1, x2, y2, *scores = np.average(rows, 0, [max(own.scores), max(other.scores)]).tolist()
        return Candidate((x1, y1, x2, y2), tuple(scores))

    left, right = (
        sorted((refined(own, others) for own in side), key=lambda own: -max(own.scores))
        for side, others in zip(plain, mirrored[::-1], strict=True)
    )
    return tuple(left), tuple(right)


def model_input(frames: Sequence[Frame], input_wh: Size) -> Pixels:
    """Each frame's region, as large as fits, centred on grey."""
    batch = np.empty((len(frames), input_wh[1], input_wh[0], 3), np.uint8)
    for frame, picture in zip(frames, batch, strict=True):
        x, y, width, height = _placement(frame.geometry, input_wh)
        if (width, height) != input_wh:
            picture.fill(PADDING_GREY)
        placed = frame.render((width, height)).to_rgb(picture[y : y + height, x : x + width])
        if frame.geometry.view.mirror:
            placed[:] = placed[:, ::-1]
    return batch


@lru_cache(maxsize=256)
def _placement(geometry: Geometry, input_wh: Size) -> tuple[int, int, int, int]:
    width, height = geometry.size_within(input_wh)
    return (input_wh[0] - width) // 2, (input_wh[1] - height) // 2, width, height


@lru_cache(maxsize=256)
def _mapping(geometry: Geometry, input_wh: Size) -> Floats:
    """Gain, offset and bounds that take a box from the model's input to the picture."""
    x, y, width, height = _placement(geometry, input_wh)
    x1, y1, x2, y2 = geometry.region
    gain_x, gain_y = (x2 - x1) / width, (y2 - y1) / height
    gain_x, origin_x = (-gain_x, x2) if geometry.view.mirror else (gain_x, x1)
    pairs = [(gain_x, gain_y), (origin_x - x * gain_x, y1 - y * gain_y), (x1, y1), (x2, y2)]
    return np.tile(np.array(pairs, np.float32), 2)


def _candidates(rows: list[list[float]]) -> tuple[Candidate, ...]:
    found = []
    for x1, y1, x2, y2, *scores in rows:
        if max(scores) >= FAINTEST_SCORE and x1 != x2 and y1 < y2:
            box = (x1, y1, x2, y2) if x1 < x2 else (x2, y1, x1, y2)  # A mirror swaps the edges.
            found.append(Candidate(box, tuple(scores)))
    return tuple(found)
