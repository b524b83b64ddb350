"""Scores a distortion detector: AP, and what its threshold finds and flags. No torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.common.boxes import iou
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.detector import (
    DistortionDetector,
    distortions_in,
    require_threshold,
)
from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD, KINDS, title_of
from toolsight.stream.errors import InputError
from toolsight.stream.video.pictures import read_picture
from toolsight.training.coco import Boxes, Precision, average_precision
from toolsight.training.distortions.generator import Sample
from toolsight.training.distortions.samples import Generated, Packed, Samples, pack
from toolsight.training.distortions.settings import (
    DEFAULT_PICTURES,
    MAX_PICTURES,
    MAX_SEED,
    Recipe,
    Split,
)
from toolsight.training.distortions.stored import open_samples
from toolsight.training.ranges import require_between

LEAST_CONFIDENCE: Final = 0.01
CHUNK: Final = 50

Predict = Callable[[Pixels], Floats]
"""From network inputs to the rows that `distortions_in` takes, picture by picture."""


@dataclass(frozen=True)
class Evaluation:
    precision: Precision
    threshold: float
    regions: int
    found: int
    """Regions reported at the threshold, with the right kind and IoU 0.5 or more."""
    clean_pictures: int
    false_alarms: int
    """Clean pictures with any finding at the threshold."""

    def to_json(self) -> dict[str, object]:
        means = {"map50": self.precision.map50, "map50_95": self.precision.map50_95}
        counts = {name: value for name, value in vars(self).items() if name != "precision"}
        return {"format_version": 1, **means, **vars(self.precision), **counts}

    def __str__(self) -> str:
        scores = self.precision
        rows = [(title_of(kind), ap, scores.ap50_95[kind]) for kind, ap in scores.ap50.items()]
        rows.append(("mean", scores.map50, scores.map50_95))
        return "\n".join(
            [
                f"{'':14}   AP50  AP50-95",
                *(f"{name:14}  {loose:.3f}    {strict:.3f}" for name, loose, strict in rows),
                f"At confidence {self.threshold:g}: found {self.found} of {self.regions} regions;"
                f" flagged {self.false_alarms} of {self.clean_pictures} clean pictures.",
            ]
        )


def evaluate_distortions(
    detector: DistortionDetector,
    folders: Sequence[Path],
    splits: Sequence[Split] = ("test",),
    count: int = DEFAULT_PICTURES,
    recipe: Recipe | None = None,
    seed: int = 0,
    threshold: float = DEFAULT_THRESHOLD,
    progress: Progress = no_progress,
) -> Evaluation:
    """On a generated set, or on `count` pictures made on the fly plus each source as it is.

    Args:
        detector: The model to score.
        folders: Generated sets, or clean pictures.
        splits: Which of "train", "valid" and "test" to score.
        count: How many distorted pictures to make from clean ones.
        recipe: What to put on them. By default, one region of any kind.
        seed: Seeds the distortions, but not the split.
        threshold: The least confidence for the counts of regions found and of false alarms.
        progress: Called with the pictures done and their total.
    """
    require_between("the number of pictures", count, 1, MAX_PICTURES)
    require_between("the seed", seed, 0, MAX_SEED)
    require_threshold(threshold)
    samples = open_samples(folders, splits, recipe or Recipe(), seed)
    total = len(samples.files) + count * isinstance(samples, Generated)

    def chunks() -> Iterator[Packed]:
        for index, chunk in enumerate(scoring_chunks(samples, count)):
            progress(index * CHUNK, total)
            yield chunk

    return score(lambda pictures: detector.runtime.run(pictures)[0], chunks(), threshold)


def scoring_chunks(samples: Samples, count: int) -> Iterator[Packed]:
    each: Iterator[Sample] = map(samples.sample, range(len(samples.files)))
    if isinstance(samples, Generated):
        distorted = (sample for sample in map(samples.sample, range(count)) if sample.regions)
        readable = (f for i, f in enumerate(samples.files) if samples.sources.pick(i)[0] == f)
        each = chain(distorted, (Sample(read_picture(file), ()) for file in readable))
    while chunk := list(islice(each, CHUNK)):
        yield pack(chunk)


def score(
    predict: Predict, chunks: Iterable[Packed], threshold: float = DEFAULT_THRESHOLD
) -> Evaluation:
    truths, predictions = [], []
    regions = found = clean_pictures = false_alarms = 0
    for chunk in chunks:
        boxes = np.concatenate([chunk.corners.min(2), chunk.corners.max(2)], 2)
        for rows, labels, box in zip(predict(chunk.pictures), chunk.labels, boxes, strict=True):
            classes, true_boxes = labels[labels > 0] - 1, box[labels > 0]
            seen = distortions_in(rows, (1, 1), min(threshold, LEAST_CONFIDENCE))
            kinds = [KINDS.index(one.kind) for one in seen]
            truths.append(Boxes(true_boxes, classes))
            predictions.append(Boxes([d.box for d in seen], kinds, [d.confidence for d in seen]))
            sure = [one for one in seen if one.confidence >= threshold]
            regions += len(classes)
            found += sum(
                any(one.kind == KINDS[index] and iou(one.box, true) >= 0.5 for one in sure)
                for index, true in zip(classes, true_boxes.tolist(), strict=True)
            )
            clean_pictures += not len(classes)
            false_alarms += bool(sure) and not len(classes)
    if not regions:
        raise InputError("these pictures hold no visible distortion to score")
    precision = average_precision(truths, predictions, KINDS)
    return Evaluation(precision, threshold, regions, found, clean_pictures, false_alarms)
