"""Average precision as COCO defines it, from plain arrays."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from toolsight.stream.errors import InputError


@dataclass(frozen=True)
class Boxes:
    """The boxes of one picture."""

    xyxy: ArrayLike
    """[n, 4]"""
    classes: ArrayLike
    """[n] indices into the class names"""
    scores: ArrayLike | None = None
    """[n]; true boxes have none"""


@dataclass(frozen=True)
class Precision:
    """Per class name. A class without a true box has no AP and is left out of the means."""

    ap50: dict[str, float]
    ap50_95: dict[str, float]

    @property
    def map50(self) -> float:
        return float(np.mean(list(self.ap50.values())))

    @property
    def map50_95(self) -> float:
        return float(np.mean(list(self.ap50_95.values())))


def average_precision(
    truths: Sequence[Boxes], predictions: Sequence[Boxes], class_names: Sequence[str]
) -> Precision:
    """Scores one `Boxes` of predictions per picture against one of truths."""
    from pycocotools.cocoeval import COCOeval

    if len(truths) != len(predictions):
        raise ValueError(f"{len(truths)} pictures have truths, but {len(predictions)} predictions")
    # pycocotools prints as it goes, and stdout is for results.
    with redirect_stdout(io.StringIO()):
        true_set = _data_set(truths, len(class_names))
        if not true_set.anns:
            raise InputError("there is no true box to score against")
        scorer = COCOeval(true_set, _data_set(predictions, len(class_names)), "bbox")
        # Only "all areas, 100 boxes" is reported, which is a fraction of the work.
        scorer.params.areaRng, scorer.params.areaRngLbl = [[0, float("inf")]], ["all"]
        scorer.params.maxDets = [100]
        scorer.evaluate()
        scorer.accumulate()
    by_class = scorer.eval["precision"][..., 0, 0].mean(axis=1).T  # [class, IoU threshold]
    present = {name: ap for name, ap in zip(class_names, by_class, strict=True) if ap[0] >= 0}
    return Precision(
        ap50={name: float(ap[0]) for name, ap in present.items()},
        ap50_95={name: float(ap.mean()) for name, ap in present.items()},
    )


def _data_set(pictures: Sequence[Boxes], class_count: int) -> Any:
    from pycocotools.coco import COCO

    annotations: list[dict[str, object]] = []
    for picture, boxes in enumerate(pictures):
        corners = np.asarray(boxes.xyxy, float).reshape(-1, 4).tolist()
        classes = np.asarray(boxes.classes, int).tolist()
        scores = np.ones(len(classes)) if boxes.scores is None else np.asarray(boxes.scores, float)
        for (x1, y1, x2, y2), class_id, score in zip(corners, classes, scores, strict=True):
            annotations.append(
                {
                    "id": len(annotations) + 1,  # pycocotools reads id 0 as "unmatched"
                    "image_id": picture,
                    "category_id": class_id,
                    "bbox": [x1, y1, x2 - x1, y2 - y1],
                    "area": max(x2 - x1, 0) * max(y2 - y1, 0),
                    "score": float(score),
                    "iscrowd": 0,
                }
            )
    data_set = COCO()
    data_set.dataset = {
        "images": [{"id": picture} for picture in range(len(pictures))],
        "categories": [{"id": class_id} for class_id in range(class_count)],
        "annotations": annotations,
    }
    data_set.createIndex()
    return data_set
