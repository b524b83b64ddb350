"""Plain YOLOv5 and Ultralytics ONNX exports, which leave the choice of boxes to their user."""

import ast
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Array, Floats
from toolsight.stream.common.boxes import distinct
from toolsight.stream.errors import ModelError
from toolsight.stream.hands.classes import HandClasses
from toolsight.stream.hands.states import CANDIDATES_PER_HAND, FAINTEST_SCORE
from toolsight.stream.runtimes.contract import Runtime

DEFAULT_SIZE: Final = 640


class ForeignModel:
    """Gives the same rows as our own graphs."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        signature = runtime.signature
        try:
            names = ast.literal_eval(signature.metadata["names"])
            names = list(map(str, names.values() if isinstance(names, dict) else names))
            trained_hw = ast.literal_eval(signature.metadata.get("imgsz", "None"))
            _, channels, height, width = signature.input_shape
        except (KeyError, ValueError, SyntaxError, TypeError):
            channels = 0
        if channels not in (3, None) or signature.metadata.get("task", "detect") != "detect":
            raise ModelError("not a YOLO detector with its class names in its metadata")
        self.classes = HandClasses.from_names(names)
        self._class_count = len(names)
        free_height, free_width = trained_hw or (DEFAULT_SIZE, DEFAULT_SIZE)
        self.input_wh: tuple[int, int] = width or free_width, height or free_height
        self._suppressed = "True" in (
            signature.metadata.get("end2end"),
            str("'nms': True" in signature.metadata.get("args", "")),
        )
        # An output of another form is refused now, not in the middle of a video.
        self.run(np.zeros((1, *self.input_wh[::-1], 3), np.uint8))

    def run(self, batch: Array) -> list[Array]:
        scaled = batch.transpose(0, 3, 1, 2) * np.float32(1 / 255)
        output = self._runtime.run(scaled.astype(self._runtime.signature.input_type, "C"))[0]
        return [np.stack([self._choose(*self._decode(one.astype(np.float32))) for one in output])]

    def _decode(self, output: Floats) -> tuple[Floats, Floats]:
        """Boxes [n, 4] and class scores [n, classes]."""
        if output.ndim == 2 and self._suppressed and output.shape[1] == 6:
            is_class = output[:, 5:] == np.arange(self._class_count)
            return output[:, :4], output[:, 4:5] * is_class
        if output.ndim == 2 and output.shape[0] == 4 + self._class_count:
            boxes, scores = output[:4].T, output[4:].T
        elif output.ndim == 2 and output.shape[1] == 5 + self._class_count:
            boxes, scores = output[:, :4], output[:, 5:] * output[:, 4:5]
        else:
            raise ModelError(f"its output {output.shape} is not that of a YOLO detector")
        return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]), scores

    def _choose(self, boxes: Floats, scores: Floats) -> Floats:
        rows = np.zeros((2, CANDIDATES_PER_HAND, 4 + len(self.classes.tools)), np.float32)
        for hand_rows, class_ids in zip(rows, self.classes.class_ids, strict=True):
            known = [class_id is not None for class_id in class_ids]
            tool_scores = scores[:, [class_id or 0 for class_id in class_ids]] * known
            kept = distinct(boxes, tool_scores.max(1), FAINTEST_SCORE, 0.5)[:CANDIDATES_PER_HAND]
            hand_rows[: len(kept)] = np.hstack([boxes[kept], tool_scores[kept]])
        return rows
