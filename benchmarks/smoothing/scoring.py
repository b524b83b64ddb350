"""How good a predicted timeline and its boxes are, in counts that add up over procedures."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.smoothing.contenders import Prediction
from benchmarks.smoothing.procedures import FPS, Procedure
from toolsight.stream.common.arrays import Floats
from toolsight.stream.timelines.metrics import matched_segments, runs, score_timelines

MIN_OVERLAP = 0.1
SHORTEST_S = 0.4


class Scores(NamedTuple):
    accuracy: float
    segments: int
    false_segments: int
    """Predicted segments, stretches of unknown included, that match no true one."""
    survival: float
    """The share of true segments of 0.4 s or more that are matched."""
    edit: float
    iou: float
    """Over all frames; a missing box scores 0."""
    iou_where_seen: float
    """Over frames in which the unsmoothed box is on the hand too."""
    jitter: float
    """The mean change of an edge's error between two such frames, in percent of the box size."""


def count(procedure: Procedure, predicted: Prediction, raw: Prediction) -> Counter[str]:
    pairs = list(zip(procedure.true_tools, predicted.tools, strict=True))
    scores = score_timelines(pairs)
    counts: Counter[str] = Counter()
    counts.update(
        procedures=1,
        frames=scores.frames,
        right=round(scores.accuracy * scores.frames),
        segments=scores.segments,
        edit=scores.edit,
    )
    for truth, labels in pairs:
        true_runs, found = runs(truth), runs(labels)
        lasting = [run for run in true_runs if run.stop - run.start >= SHORTEST_S * FPS]
        counts.update(
            matched=matched_segments(true_runs, found, MIN_OVERLAP),
            lasting=len(lasting),
            survived=matched_segments(lasting, found, MIN_OVERLAP),
        )
    if procedure.true_boxes is not None:
        counts.update(_count_boxes(procedure.true_boxes, predicted.boxes, raw.boxes))
    return counts


def _count_boxes(truth: Floats, predicted: Floats, raw: Floats) -> dict[str, float]:
    overlap = _iou(truth, predicted)
    seen = (_iou(truth, raw) > 0.5) & ~np.isnan(predicted[..., 0])
    error = (predicted - truth) / (truth[..., 2:3] - truth[..., 0:1])
    shake = np.abs(np.diff(error, axis=1)).mean(axis=-1)[seen[:, 1:] & seen[:, :-1]]
    return {
        "boxes": overlap.size,
        "iou": overlap.sum(),
        "seen": seen.sum(),
        "iou_where_seen": overlap[seen].sum(),
        "steps": shake.size,
        "shake": shake.sum(),
    }


def _iou(first: Floats, second: Floats) -> Floats:
    low, high = np.maximum(first, second)[..., :2], np.minimum(first, second)[..., 2:]
    shared = (high - low).clip(0).prod(axis=-1)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1) for boxes in (first, second))
    return np.nan_to_num(shared / (areas - shared))


def summarise(counts: Counter[str]) -> Scores:
    def ratio(part: str, whole: str) -> float:
        return counts[part] / counts[whole] if counts[whole] else np.nan

    return Scores(
        ratio("right", "frames"),
        counts["segments"],
        counts["segments"] - counts["matched"],
        ratio("survived", "lasting"),
        ratio("edit", "procedures"),
        ratio("iou", "boxes"),
        ratio("iou_where_seen", "seen"),
        100 * ratio("shake", "steps"),
    )
