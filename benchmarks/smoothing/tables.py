"""The benchmark's scores as text, as a file and as a plot."""

import json
from pathlib import Path

from benchmarks.smoothing.scoring import Scores
from toolsight.stream.common.plots import draw_lines, new_figure, save_figure
from toolsight.stream.settings.smoothing import OFFLINE

Table = dict[tuple[str, float], Scores]
"""By method and delay."""


def delay_name(delay_s: float) -> str:
    return "all" if delay_s == OFFLINE else f"{delay_s:g}"


def print_scores(title: str, table: Table) -> None:
    print(f"\n{title}\n\n| method | delay |", " | ".join(Scores._fields), "|")
    print("|---" * (2 + len(Scores._fields)) + "|")
    for (method, delay_s), scores in sorted(table.items()):
        cells = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in scores)
        print(f"| {method} | {delay_name(delay_s)} |", " | ".join(cells).replace("nan", ""), "|")


def write_tables(path: Path, tables: dict[str, Table]) -> None:
    rows = [
        [part, *row, *scores] for part, table in tables.items() for row, scores in table.items()
    ]
    path.write_text(json.dumps(rows))


def read_tables(path: Path) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for part, method, delay_s, *scores in json.loads(path.read_text()):
        tables.setdefault(part, {})[method, delay_s] = Scores(*scores)
    return tables


def plot(tables: dict[str, Table], path: Path) -> None:
    figure, panels = new_figure(len(tables), 2, (4.6, 2.8))
    for column, (part, table) in enumerate(sorted(tables.items())):
        methods = sorted({method for method, _ in table}, key=lambda name: (name != "markov", name))
        delays = sorted({delay_s for _, delay_s in table})
        places = range(len(delays))
        for panel, score in zip(
            panels[column :: len(tables)], ("accuracy", "false_segments"), strict=True
        ):
            lines = {
                method: (places, [getattr(table[method, delay_s], score) for delay_s in delays])
                for method in methods
            }
            draw_lines(panel, lines, "delay (s)", score.replace("_", " "))
            panel.set_xticks(places, map(delay_name, delays))
            panel.get_legend().remove()
        panels[column].set_title(part)
        panel.set_yscale("log")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    save_figure(figure, path)
