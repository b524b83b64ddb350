"""Boxes as x1, y1, x2, y2."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `--help` imports this module, and must not wait for NumPy.
    from toolsight.stream.common.arrays import Floats

Box = tuple[float, float, float, float]


def iou(first: Box, second: Box) -> float:
    """For one pair, where NumPy's overhead would be twenty times the work."""
    shared = shared_area(first, second)
    return shared and shared / (area(first) + area(second) - shared)


def overlaps(boxes: "Floats", box: "Floats") -> "Floats":
    """The IoU of each of [n, 4] boxes with one that has an area."""
    inside = boxes.reshape(-1, 2, 2).clip(box[:2], box[2:])
    shared = (inside[:, 1] - inside[:, 0]).clip(0).prod(1)
    areas = (boxes[:, 2:] - boxes[:, :2]).clip(0).prod(1)
    found: Floats = shared / (areas + (box[2:] - box[:2]).prod() - shared)
    return found


def shared_area(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return width * height if width > 0 and height > 0 else 0.0


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def distinct(boxes_xyxy: "Floats", scores: "Floats", min_score: float, max_iou: float) -> list[int]:
    """Non-maximum suppression of [n, 4] boxes: the indices that stay, best first."""
    import cv2
    import numpy as np

    boxes_xywh = np.hstack([boxes_xyxy[:, :2], boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]])
    (kept,) = np.nonzero(scores >= min_score)
    order = cv2.dnn.NMSBoxes(boxes_xywh[kept].tolist(), scores[kept].tolist(), 0, max_iou)
    return [int(kept[index]) for index in order]
