"""Finds distorted regions in a picture with an exported SSD300."""

import os
from pathlib import Path
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels
from toolsight.stream.common.boxes import distinct
from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD, KINDS, Distortion
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.runtimes.choice import load_runtime
from toolsight.stream.runtimes.contract import Goal
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.video.pictures import read_picture, to_rgb

INPUT_SIDE: Final = 300
MAX_DIRECT_SIDE: Final = 512
"""From larger pictures one step would skip pixels, and a jagged edge looks like a distortion's."""
MAX_CANDIDATES: Final = 100
SAME_REGION_IOU: Final = 0.4
VOTER_IOU: Final = 0.6


class DistortionDetector:
    """Finds damaged regions in a picture. Threads may share one detector.

    Args:
        model: A model folder or an ONNX file. None is the bundled model.
        device: "auto" takes the GPU when one works, "cuda" insists on it, and "cpu" leaves it be.
        goal: "throughput" for many pictures at once, "latency" for one at a time on all cores, or
            "background" for a single core.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = DEFAULT_DEVICE,
        goal: Goal = "latency",
    ) -> None:
        self.runtime = load_runtime(model, "distortions", device, goal)

    def detect(
        self, picture: Array | str | os.PathLike[str], threshold: float = DEFAULT_THRESHOLD
    ) -> list[Distortion]:
        """Most confident first.

        Args:
            picture: A file, or an RGB or grey array of any bit depth.
            threshold: The least confidence to report.
        """
        require_threshold(threshold)
        pixels = as_pixels(picture)
        (rows,) = self.runtime.run(network_input(pixels)[None])
        return distortions_in(rows[0], (pixels.shape[1], pixels.shape[0]), threshold)


def require_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise SettingsError(f"the threshold must be above 0 and at most 1, not {threshold}")


def as_pixels(picture: Array | str | os.PathLike[str]) -> Pixels:
    if not isinstance(picture, np.ndarray):
        return read_picture(Path(picture))
    if picture.ndim < 2 or picture.shape[2:] not in {(), (1,), (3,), (4,)} or not picture.size:
        raise InputError(f"an array of shape {picture.shape} is not a grey or RGB picture")
    if picture.ndim == 3:
        picture = picture[..., :3] if picture.shape[2] > 1 else picture[..., 0]
    return np.ascontiguousarray(to_rgb(picture))


def network_input(pixels: Pixels) -> Pixels:
    """Stretches to the square, as SSD300 does."""
    scaled: Array = pixels
    # Halving averages all pixels, several times faster than an area resize by any other factor.
    while min(scaled.shape[:2]) >= 4 * INPUT_SIDE:
        height, width = scaled.shape[0] // 2, scaled.shape[1] // 2
        scaled = cv2.resize(scaled[: 2 * height, : 2 * width], (width, height))
    if max(scaled.shape[:2]) > MAX_DIRECT_SIDE:
        scaled = cv2.resize(scaled, (2 * INPUT_SIDE, 2 * INPUT_SIDE))
    return np.asarray(cv2.resize(scaled, (INPUT_SIDE, INPUT_SIDE)), np.uint8)


def distortions_in(rows: Floats, picture_wh: tuple[int, int], threshold: float) -> list[Distortion]:
    """From the network's [default box, x1 y1 x2 y2 in 0..1 + a probability per kind].

    The default boxes that found one region vote on its edges and on its kind.
    """
    strength = rows[:, 4:] @ np.ones(len(KINDS), rows.dtype)
    (likely,) = np.nonzero(strength > 0.01)
    likely = likely[np.argsort(-strength[likely])[:MAX_CANDIDATES]]
    boxes, scores, strength = rows[likely, :4].clip(0, 1), rows[likely, 4:], strength[likely]
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    found = []
    for best in distinct(boxes, strength * (areas > 0), threshold, SAME_REGION_IOU):
        sides = np.minimum(boxes[:, 2:], boxes[best, 2:]) - np.maximum(
            boxes[:, :2], boxes[best, :2]
        )
        shared = sides.clip(0).prod(1)
        votes = strength * (shared >= VOTER_IOU * (areas + areas[best] - shared))
        x1, y1, x2, y2 = (votes @ boxes / votes.sum() * (picture_wh * 2)).tolist()
        confidences = votes @ scores / (votes @ strength) * min(strength[best], 1)
        found += [
            Distortion(kind, confidence, (x1, y1, x2, y2))
            for kind, confidence in zip(KINDS, confidences.tolist(), strict=True)
            if confidence >= threshold
        ]
    return sorted(found, key=lambda distortion: -distortion.confidence)
