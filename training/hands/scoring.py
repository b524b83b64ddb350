"""How well predictions match a data set's true boxes. It takes plain arrays, from any model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.training.coco import Boxes, Precision, average_precision

MIN_IOU: Final = 0.5
NO_HAND: Final = "no hand"


class Sighting(NamedTuple):
    tool: str
    box: Box
    confidence: float


class Outcome(NamedTuple):
    """A true box beside its hand's top prediction, or a prediction of a hand that is not there."""

    picture: int
    side: Side
    truth: Sighting | None
    top: Sighting | None

    @property
    def iou(self) -> float:
        return iou(self.truth.box, self.top.box) if self.truth and self.top else 0.0

    @property
    def found_tool(self) -> str | None:
        """None where the hand was missed: no prediction, or one in another place."""
        if not (self.top and self.truth):
            return self.top.tool if self.top else None
        # A box holds the tool too, so a wrong tool brings a poor overlap with it.
        in_place = self.iou >= MIN_IOU if self.top.tool == self.truth.tool else self.iou > 0
        return self.top.tool if in_place else None

    @property
    def correct(self) -> bool:
        return self.truth is not None and self.found_tool == self.truth.tool


@dataclass(frozen=True)
class Scores:
    outcomes: tuple[Outcome, ...]
    precision: Precision
    tools: tuple[str, ...]

    @property
    def accuracy(self) -> float:
        """The share of true boxes whose hand's top prediction has the right tool and place."""
        return fmean(outcome.correct for outcome in self.outcomes if outcome.truth)

    @property
    def accuracy_by_hand(self) -> dict[Side, float]:
        hits = {s: [o.correct for o in self.outcomes if o.truth and o.side == s] for s in SIDES}
        return {side: fmean(correct) for side, correct in hits.items() if correct}

    @property
    def mean_iou(self) -> float:
        """Over true boxes; a hand with no prediction counts as 0."""
        return fmean(outcome.iou for outcome in self.outcomes if outcome.truth)

    @property
    def confusion(self) -> Counter[tuple[Side, str | None, str | None]]:
        """Counts of (hand, true tool, found tool), where None stands for no hand."""
        return Counter(
            (o.side, o.truth.tool if o.truth else None, o.found_tool) for o in self.outcomes
        )

    def confusion_table(self, side: Side) -> dict[str, dict[str, int]]:
        """One hand's counts by true tool and then by found tool, without empty rows."""
        counts, tools = self.confusion, (*self.tools, None)
        rows = {
            true or NO_HAND: {found or NO_HAND: counts[side, true, found] for found in tools}
            for true in tools
        }
        return {true: row for true, row in rows.items() if any(row.values())}

    @property
    def errors(self) -> list[Outcome]:
        """The worst first: the surer a wrong answer, the worse, and a miss ranks as half sure."""
        wrong = (outcome for outcome in self.outcomes if not outcome.correct)
        return sorted(wrong, key=lambda error: -(error.top.confidence if error.top else 0.5))


def score(
    truths: Sequence[Boxes], predictions: Sequence[Boxes], class_names: Sequence[str]
) -> Scores:
    """One `Boxes` a picture on each side. Pass faint predictions too: AP needs them."""
    pairs = [split_class_name(name) for name in class_names]
    outcomes = []
    for picture, (truth, prediction) in enumerate(zip(truths, predictions, strict=True)):
        for side in SIDES:
            sure = (
                s for s in _sightings(prediction, side, pairs) if s.confidence >= MIN_CONFIDENCE
            )
            top = max(sure, key=lambda sighting: sighting.confidence, default=None)
            true = list(_sightings(truth, side, pairs))
            outcomes += [Outcome(picture, side, sighting, top) for sighting in true]
            if top and not true:
                outcomes.append(Outcome(picture, side, None, top))
    if not any(outcome.truth for outcome in outcomes):
        raise InputError("there is no true box of a hand to score against")
    tools = tuple(dict.fromkeys(pair[1] for pair in pairs if pair))
    return Scores(tuple(outcomes), average_precision(truths, predictions, class_names), tools)


def _sightings(
    boxes: Boxes, side: Side, pairs: Sequence[tuple[Side, str] | None]
) -> Iterator[Sighting]:
    corners = np.asarray(boxes.xyxy, float).reshape(-1, 4).tolist()
    classes = np.asarray(boxes.classes, int).tolist()
    scores = np.ones(len(classes)) if boxes.scores is None else np.asarray(boxes.scores, float)
    for box, class_id, confidence in zip(corners, classes, scores.tolist(), strict=True):
        if (pair := pairs[class_id]) and pair[0] == side:
            yield Sighting(pair[1], tuple(box), confidence)
