"""An evaluation's confusion matrix, and a sheet of its worst errors."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.plots import new_figure
from toolsight.stream.hands.states import SIDES
from toolsight.training.hands.scoring import NO_HAND, Scores

SHEET_COLUMNS: Final = 4
SHEET_ERRORS: Final = 16
SHEET_PICTURE_WIDTH: Final = 480
TRUE_COLOUR: Final = "#00e5ff"
FOUND_COLOUR: Final = "#ffb000"


def confusion_figure(scores: Scores) -> Figure:
    names = (*scores.tools, NO_HAND)
    inches = 2 + 0.5 * len(names)
    figure, panels = new_figure(len(SIDES), 1, (inches, inches - 0.3))
    for side, panel in zip(SIDES, panels, strict=True):
        table = scores.confusion_table(side)
        counts = np.array([[table.get(t, {}).get(found, 0) for found in names] for t in names])
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            panel.text(column, row, counts[row, column], ha="center", va="center", color=colour)
        panel.set_xticks(range(len(names)), names, rotation=35, ha="right")
        panel.set_yticks(range(len(names)), names)
        panel.set(title=f"{side} hand", xlabel="found", ylabel="true")
        panel.grid(False)
    return figure


def errors_figure(
    scores: Scores, pictures: Sequence[Path], read: Callable[[Path], Pixels]
) -> Figure:
    errors = scores.errors
    shown = errors[:SHEET_ERRORS]
    figure, panels = new_figure(
        SHEET_COLUMNS, math.ceil(len(shown) / SHEET_COLUMNS) or 1, (3.6, 3.3)
    )
    figure.suptitle(
        f"The worst {len(shown)} of {len(errors)} errors. Solid blue: true. Dashed orange: found."
        if errors
        else "No errors"
    )
    for panel in panels:
        panel.set_axis_off()
    for error, panel in zip(shown, panels, strict=False):
        picture = read(pictures[error.picture])
        width = SHEET_PICTURE_WIDTH
        height = min(max(round(width * picture.shape[0] / picture.shape[1]), 1), 4 * width)
        panel.imshow(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))
        for seen, colour, style in (error.truth, TRUE_COLOUR, "-"), (error.top, FOUND_COLOUR, "--"):
            if seen:
                x1, y1, x2, y2 = np.multiply(seen.box, (width, height) * 2)
                outline = Rectangle(
                    (x1, y1), x2 - x1, y2 - y1, fill=False, ec=colour, ls=style, lw=2
                )
                panel.add_patch(outline)
        true = error.truth.tool if error.truth else NO_HAND
        found = f"{error.top.tool} {error.top.confidence:.2f}" if error.top else NO_HAND
        overlap = f", IoU {error.iou:.2f}" if error.truth and error.top else ""
        title = (
            f"{pictures[error.picture].name[-44:]}\n{error.side}: {true}\nfound {found}{overlap}"
        )
        panel.set_title(title, fontsize=9, parse_math=False)
    return figure
