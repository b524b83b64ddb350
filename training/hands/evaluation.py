"""A model's figures on a data set, through the detector that `analyze` runs."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.classes import split_class_name
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES, Observation, Side
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.writing import write_json
from toolsight.stream.video.pictures import read_picture
from toolsight.training.coco import Boxes
from toolsight.training.hands.dataset import DataSet, Still, read_dataset
from toolsight.training.hands.dataset_writer import class_ids, class_names
from toolsight.training.hands.layouts import SPLIT_OF_WORD, Split
from toolsight.training.hands.scoring import NO_HAND, Scores, score

FORMAT_VERSION: Final = 1
MIN_SCORE: Final = 0.001
"""The usual floor for average precision."""
OTHER_SIDE: Final[dict[Side, Side]] = {"left": "right", "right": "left"}

Pair = tuple[Side, str]


@dataclass(frozen=True)
class Evaluation:
    split: Split
    pictures: tuple[Path, ...]
    mirrored: bool
    model: Mapping[str, str]
    device: str
    scores: Scores
    """Its boxes are fractions of each picture."""
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        scores, precision = self.scores, self.scores.precision
        return {
            "format_version": FORMAT_VERSION,
            "model": dict(self.model),
            "device": self.device,
            "split": self.split,
            "mirrored": self.mirrored,
            "pictures": len(self.pictures),
            "boxes": sum(outcome.truth is not None for outcome in scores.outcomes),
            "accuracy": scores.accuracy,
            "accuracy_by_hand": scores.accuracy_by_hand,
            "mean_iou": scores.mean_iou,
            "map50": precision.map50,
            "map50_95": precision.map50_95,
            "classes": {
                name: {"ap50": ap50, "ap50_95": precision.ap50_95[name]}
                for name, ap50 in precision.ap50.items()
            },
            "confusion": {side: scores.confusion_table(side) for side in SIDES},
        }

    def to_text(self) -> str:
        scores, precision = self.scores, self.scores.precision
        by_hand = ", ".join(f"{side} {a:.3f}" for side, a in scores.accuracy_by_hand.items())
        width = max(map(len, [*precision.ap50, *scores.tools, "per-hand accuracy"])) + 2
        lines = [
            f"{self.split}{', mirrored' * self.mirrored}: {len(self.pictures)} pictures",
            f"{'per-hand accuracy':{width}}{scores.accuracy:.3f} ({by_hand})",
            f"{'mean IoU':{width}}{scores.mean_iou:.3f}",
            f"{'mAP50':{width}}{precision.map50:.3f}",
            f"{'mAP50-95':{width}}{precision.map50_95:.3f}",
            "",
            f"{'class':{width}}AP50   AP50-95",
            *(f"{n:{width}}{a:.3f}  {precision.ap50_95[n]:.3f}" for n, a in precision.ap50.items()),
        ]
        columns = (*scores.tools, NO_HAND)
        for side in SIDES:
            lines += ["", f"{side} hand: a row for each truth, a column for what was found"]
            lines.append(" " * width + "  ".join(columns))
            for true, row in scores.confusion_table(side).items():
                lines.append(f"{true:{width}}" + "  ".join(f"{row[c]:{len(c)}}" for c in columns))
        return "\n".join(lines)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Writes metrics.json, confusion.png and errors.jpg."""
        from toolsight.stream.common.plots import save_figure
        from toolsight.training.hands.evaluation_plots import confusion_figure, errors_figure

        out = Path(folder)
        if not overwrite:
            require_empty_folder(out)
        out.mkdir(parents=True, exist_ok=True)
        write_json(out / "metrics.json", self.to_json())
        save_figure(confusion_figure(self.scores), out / "confusion.png")
        errors = errors_figure(self.scores, self.pictures, lambda p: _read(p, self.mirrored))
        save_figure(errors, out / "errors.jpg")


def evaluate_model(
    data: str | os.PathLike[str],
    model: str | os.PathLike[str] | None = None,
    *,
    split: str | None = None,
    device: Device = DEFAULT_DEVICE,
    mirrored: bool = False,
    progress: Progress = no_progress,
) -> Evaluation:
    """Scores a model on labelled stills.

    Classes are matched by hand and tool, so their order and spelling need not be the model's.

    Args:
        data: A YOLO data set's folder, or its data.yaml.
        model: A model folder or an ONNX file. None is the bundled model.
        split: Default: "test", or else "valid".
        device: "auto", "cuda" or "cpu".
        mirrored: Flip each still and swap its hands, which tests left-handed work.
        progress: Called with the stills done and the total. An exception from it cancels.
    """
    dataset = read_dataset(Path(data))
    chosen = _choose_split(dataset, split)
    pairs = [split_class_name(name) for name in dataset.names]
    if not any(pairs):
        raise InputError(f"{data}: no class names a hand and its tool, as Left_Forceps does")
    detector = HandDetector(model, device)
    tools = dict.fromkeys([*(pair[1] for pair in pairs if pair), *detector.tools])
    ids = class_ids(tools)

    def predict(still: Still) -> Boxes:
        picture = _read(still.picture, mirrored)
        return _predictions(detector.observe_picture(picture), picture, detector.tools, ids)

    stills, predictions = dataset.splits[chosen], []
    pool = ThreadPoolExecutor(detector.runtime.lanes)
    try:
        for boxes in pool.map(predict, stills):
            predictions.append(boxes)
            progress(len(predictions), len(stills))
    finally:
        pool.shutdown(cancel_futures=True)
    truths = [_truths(still, pairs, ids, mirrored) for still in stills]

    warnings = list(dataset.warnings)
    if chosen == "train":
        warnings.append("these are training stills: figures flatter a model that learned from them")
    if unknown := [tool for tool in tools if tool not in detector.tools]:
        warnings.append(f"the model does not know {', '.join(unknown)}: such boxes count as wrong")
    if others := [name for name, pair in zip(dataset.names, pairs, strict=True) if not pair]:
        warnings.append(f"classes that name no hand are left out: {', '.join(others)}")
    return Evaluation(
        chosen,
        tuple(still.picture for still in stills),
        mirrored,
        detector.identity,
        detector.runtime.description,
        score(truths, predictions, class_names(tools)),
        tuple(warnings),
    )


def _choose_split(dataset: DataSet, word: str | None) -> Split:
    wanted = ("test", "valid", "train") if word is None else (SPLIT_OF_WORD.get(word.lower()),)
    for name in wanted:
        for split in dataset.splits:
            if split == name:
                return split
    raise InputError(f"{dataset.root} has no split {word!r}, only {', '.join(dataset.splits)}")


def _read(picture: Path, mirrored: bool) -> Pixels:
    return read_picture(picture)[:, :: -1 if mirrored else 1]


def _truths(
    still: Still, pairs: list[Pair | None], ids: Mapping[Pair, int], mirrored: bool
) -> Boxes:
    boxes, classes = [], []
    for class_id, (x1, y1, x2, y2) in still.labels:
        if pair := pairs[class_id]:
            boxes.append((1 - x2, y1, 1 - x1, y2) if mirrored else (x1, y1, x2, y2))
            classes.append(ids[(OTHER_SIDE[pair[0]], pair[1]) if mirrored else pair])
    return Boxes(boxes, classes)


def _predictions(
    observation: Observation, picture: Pixels, tools: tuple[str, ...], ids: Mapping[Pair, int]
) -> Boxes:
    height, width, _ = picture.shape
    boxes, classes, scores = [], [], []
    for side, candidates in zip(SIDES, observation.candidates, strict=True):
        for (x1, y1, x2, y2), tool_scores in candidates:
            for tool, confidence in zip(tools, tool_scores, strict=True):
                if confidence >= MIN_SCORE:
                    boxes.append((x1 / width, y1 / height, x2 / width, y2 / height))
                    classes.append(ids[side, tool])
                    scores.append(confidence)
    return Boxes(boxes, classes, scores)
