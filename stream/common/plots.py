"""One look for every plot. Nothing here touches matplotlib's global state, so threads may plot."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from toolsight.stream.text.writing import replacing

COLOURS: Final = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
"""The palette of Okabe and Ito, which colour-blind readers can tell apart."""
DOTS_PER_INCH: Final = 110

Line = tuple[Sequence[float], Sequence[float]]
"""The x and the y values."""


def new_figure(
    columns: int = 1, rows: int = 1, panel_inches: tuple[float, float] = (5.6, 3.6)
) -> tuple[Figure, list[Axes]]:
    """A figure and its styled panels, row by row."""
    width, height = panel_inches
    figure = Figure((columns * width, rows * height), dpi=DOTS_PER_INCH, layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in panels:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_axisbelow(True)
        panel.grid(color="#e6e6e6")
    return figure, panels


def draw_lines(panel: Axes, lines: Mapping[str, Line], x_label: str, y_label: str) -> None:
    for name, (x, y) in lines.items():
        panel.plot(x, y, label=name, marker="o", markersize=3)
    panel.set(xlabel=x_label, ylabel=y_label)
    if len(lines) > 1:
        panel.legend(frameon=False)


def png_bytes(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    """The suffix of `path` gives the format."""
    with replacing(path) as scratch:
        figure.savefig(scratch)
