"""The plots of an evaluation and of a label-noise study."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from toolsight.stream.common.plots import COLOURS, new_figure
from toolsight.stream.distortions.kinds import title_of
from toolsight.training.coco import Precision
from toolsight.training.distortions.study_results import StudyResults

NARROW_INCHES: Final = (3.8, 3.2)
"""At a phone's width, the text of such a panel is as large as the page's."""


def ap_bars(precision: Precision) -> Figure:
    figure, (panel,) = new_figure(panel_inches=(6.4, 3.6))
    places = np.arange(len(precision.ap50))
    for shift, name, scores in (
        (-0.2, f"IoU 0.5 (mean {precision.map50:.3f})", precision.ap50),
        (0.2, f"IoU 0.5 to 0.95 (mean {precision.map50_95:.3f})", precision.ap50_95),
    ):
        panel.bar_label(
            panel.bar(places + shift, list(scores.values()), 0.38, label=name), fmt="%.3f"
        )
    panel.set_xticks(places, [title_of(kind) for kind in precision.ap50])
    panel.set(ylabel="average precision", ylim=(0, 1.08))
    panel.grid(False, axis="x")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def class_box_plot(results: StudyResults, narrow: bool = False) -> Figure:
    """Each kind's AP over all runs, with every run as a dot in the colour of its noise."""
    figure, (panel,) = new_figure(panel_inches=NARROW_INCHES if narrow else (7, 3.8))
    scores = [results.ap50_by_noise(kind) for kind in results.kinds]
    panel.boxplot(
        [np.concatenate(list(by_noise.values())) for by_noise in scores],
        tick_labels=[title_of(kind).replace(" ", "\n") for kind in results.kinds],
        widths=0.7,
        showfliers=False,
        medianprops={"color": "black"},
    )
    shifts = np.linspace(-0.35, 0.35, len(scores[0]) + 2)[1:-1]
    for shift, percent in zip(shifts, scores[0], strict=True):
        dots = [(x + shift, ap) for x, kind in enumerate(scores, 1) for ap in kind[percent]]
        panel.plot(*zip(*dots, strict=True), "o", markersize=4, label=f"{percent:g}%")
    panel.set(ylabel="AP at IoU 0.5")
    figure.legend(
        title="wrong labels",
        loc="outside upper center",
        ncols=5,
        columnspacing=0.3,
        handletextpad=0,
        frameon=False,
    )
    return figure


def map_curves(results: StudyResults, narrow: bool = False) -> Figure:
    """Lines are means over the repeats, and bands reach from the lowest to the highest."""
    figure, (by_noise, by_step) = new_figure(1, 2, NARROW_INCHES) if narrow else new_figure(2)
    scores = results.by_noise(lambda run: run.map50)
    _draw_spread(by_noise, list(scores), list(scores.values()), COLOURS[-1], "mAP50")
    by_noise.set(xlabel="training pictures with a wrong label (%)", ylabel="mAP50")
    for index, percent in enumerate(scores):
        curves = np.array([run.curve for run in results.runs if run.noise_percent == percent])
        colour = COLOURS[index % len(COLOURS)]
        _draw_spread(by_step, curves[0, :, 0].tolist(), curves[..., 1].T, colour, f"{percent:g}%")
    by_step.set(xlabel="training step", ylabel="mAP50")
    by_step.legend(title="wrong labels", frameon=False, ncols=2)
    return figure


def _draw_spread(panel: Axes, x: Sequence[float], y: ArrayLike, colour: str, label: str) -> None:
    panel.plot(x, np.mean(repeats := np.array(y), 1), "o-", markersize=3, color=colour, label=label)
    panel.fill_between(x, repeats.min(1), repeats.max(1), color=colour, alpha=0.2, linewidth=0)
