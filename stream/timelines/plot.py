"""Truth above prediction, for each hand."""

from collections import defaultdict
from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from toolsight.stream.common.plots import new_figure
from toolsight.stream.hands.states import Side
from toolsight.stream.report.wording import hex_colour, tool_name
from toolsight.stream.timelines.metrics import Labels, runs
from toolsight.stream.timelines.reading import tools_of
from toolsight.stream.tracking.series import Series


def timeline_figure(truth: Mapping[Side, Labels], analysed: Series) -> Figure:
    edges_s, found = [*analysed.times_s, analysed.span.end_s], tools_of(analysed)
    figure, (panel,) = new_figure(panel_inches=(10, 1.2 + 0.9 * len(truth)))
    rows, colours = {}, {}
    for hand, (side, labels) in enumerate(truth.items()):
        for row, (name, tools) in enumerate({"truth": labels, "predicted": found[side]}.items()):
            height = 2.5 * hand + row
            rows[height] = f"{side}, {name}"
            bars = defaultdict(list)
            for tool, start, stop in runs(tools):
                bars[tool].append((edges_s[start], edges_s[stop] - edges_s[start]))
            for tool, spans in bars.items():
                colours[tool] = hex_colour(tool)
                panel.broken_barh(spans, (height - 0.45, 0.9), facecolor=colours[tool])
    panel.set_yticks(list(rows), list(rows.values()))
    panel.set(xlabel="seconds", xlim=(edges_s[0], edges_s[-1]))
    panel.invert_yaxis()
    panel.grid(False)
    keys = [Patch(color=colour, label=tool_name(tool)) for tool, colour in colours.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=6, frameon=False)
    return figure
