"""Figures for a network that is not exported yet, by the rules of `toolsight evaluate`."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import torch

from toolsight.export.hands import CandidateChoice
from toolsight.stream.hands.classes import HandClasses
from toolsight.stream.hands.fast import model_input
from toolsight.stream.hands.states import CANDIDATES_PER_HAND
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture
from toolsight.training.coco import Boxes
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset import Still
from toolsight.training.hands.evaluation import MIN_SCORE
from toolsight.training.hands.losses import BINS
from toolsight.training.hands.objective import run_network
from toolsight.training.hands.scoring import score

BATCH: Final = 32


class Validation:
    def __init__(
        self,
        stills: Sequence[Still],
        classes: ClassList,
        size_wh: tuple[int, int],
        mirrored: bool = False,
    ) -> None:
        self._classes, self._size_wh = classes, size_wh
        self._pictures = np.empty((len(stills), size_wh[1], size_wh[0], 3), np.uint8)
        self._truths = []
        for still, picture in zip(stills, self._pictures, strict=True):
            frame = Frame.from_rgb(read_picture(still.picture), View(mirrored))
            picture[:] = model_input([frame], size_wh)[0]
            shown = np.tile(frame.geometry.size_within(size_wh), 2)
            margin = (np.tile(size_wh, 2) - shown) // 2
            boxes = np.reshape([label.box for label in still.labels], (-1, 4))
            class_ids = [label.class_id for label in still.labels]
            if mirrored:
                boxes = np.abs([1, 0, 1, 0] - boxes[:, [2, 1, 0, 3]])
                class_ids = [classes.mirrored[class_id] for class_id in class_ids]
            self._truths.append(Boxes(boxes * shown + margin, class_ids))

    @torch.no_grad()
    def figures(self, network: Any) -> dict[str, float]:
        device = next(network.parameters()).device
        classes = HandClasses.from_names(self._classes.names)
        class_ids = np.tile(np.array(classes.class_ids), CANDIDATES_PER_HAND).ravel()
        predictions: list[Boxes] = []
        for pictures in torch.from_numpy(self._pictures).split(BATCH):  # type: ignore[no-untyped-call]
            outputs = run_network(network, pictures.to(device))
            choice = CandidateChoice(classes, list(outputs.levels), self._size_wh, BINS)
            chosen = choice.choose(outputs.bins.flatten(2).mT.cpu(), outputs.logits.mT.cpu())
            for rows in chosen.flatten(1, 2).numpy():
                boxes, scores = rows[:, :4].repeat(len(classes.tools), 0), rows[:, 4:].ravel()
                kept = scores >= MIN_SCORE
                predictions.append(Boxes(boxes[kept], class_ids[kept], scores[kept]))
        result = score(self._truths, predictions, self._classes.names)
        return {
            "accuracy": result.accuracy,
            "mean_iou": result.mean_iou,
            "map50": result.precision.map50,
            "map50_95": result.precision.map50_95,
        }
