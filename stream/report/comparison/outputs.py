"""A comparison as a page, a spreadsheet table and text for a terminal."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final
from urllib.parse import quote

from toolsight.stream.errors import OutputError
from toolsight.stream.report.comparison.attempts import FIGURES, Attempt
from toolsight.stream.report.comparison.tasks import Comparison
from toolsight.stream.report.rendering import render
from toolsight.stream.report.wording import MISSING, aligned
from toolsight.stream.text.writing import write_table, write_text, writing_to

PAGE_NAME: Final = "comparison.html"
TABLE_NAME: Final = "comparison.csv"
COMPARED: Final = tuple(figure for figure in FIGURES if figure.compared)
ABOUT: Final = ("task", "rank", "video", "person", "group", "date", "attempt", "dominant_hand")


def save_comparison(
    comparison: Comparison, out: str | os.PathLike[str], overwrite: bool = False
) -> Path:
    """Writes the table and the page into the folder `out`; returns the page."""
    folder = Path(out)
    if not overwrite and any((folder / name).exists() for name in (PAGE_NAME, TABLE_NAME)):
        raise OutputError(f"{folder} holds a comparison: choose another --out, or add --overwrite")
    page = comparison_page(comparison, folder)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        write_table(folder / TABLE_NAME, *comparison_table(comparison))
        write_text(folder / PAGE_NAME, page)
    return folder / PAGE_NAME


def comparison_table(comparison: Comparison) -> tuple[list[str], list[list[object]]]:
    """The header, and a row for each video."""
    header = [*ABOUT, "edited", "flags", *(figure.key for figure in FIGURES)]
    header += [f"{figure.key}_vs_reference" for figure in COMPARED]
    return header, list(_rows(comparison))


def comparison_page(comparison: Comparison, folder: Path) -> str:
    """Its links to the reports are relative to `folder`."""
    return render(
        "comparison.html",
        comparison=comparison,
        figures=FIGURES,
        compared=COMPARED,
        link=lambda attempt: _link(attempt, folder),
        trend=_trend,
        share=lambda value, top: f"{value / top:.1%}",
    )


def comparison_text(comparison: Comparison) -> str:
    header = [*ABOUT[:5], "active", "suture", "changes", "path", "movements", "seen", "flags"]
    text_of = {figure.key: figure.text for figure in FIGURES}

    def cells(attempt: Attempt) -> Iterator[str]:
        text = {key: text_of[key](value) for key, value in attempt.values.items()}
        yield from (str(attempt.rank or MISSING), attempt.name, attempt.person, attempt.group)
        yield from (text["active_duration"], text["time_per_suture"], text["tool_changes"])
        for key in ("path_length", "movements", "active_seen_share"):
            yield f"{text[f'dominant_{key}']} / {text[f'other_{key}']}"
        yield ", ".join(attempt.flags + ["edited"] * attempt.edited)

    rows = [[task.name, *cells(a)] for task in comparison.tasks for a in task.attempts]
    return f"{aligned(header, rows)}\nPairs are dominant / other hand; paths are in hand widths."


def _rows(comparison: Comparison) -> Iterator[list[object]]:
    for task in comparison.tasks:
        for attempt in task.attempts:
            ratios = (
                None if attempt.flags else task.ratio(attempt.values, f.key) for f in COMPARED
            )
            yield [
                *(task.name, attempt.rank, attempt.name, attempt.person, attempt.group),
                *(attempt.date and attempt.date.date(), attempt.number, attempt.dominant_hand),
                *(int(attempt.edited), "; ".join(attempt.flags), *attempt.values.values()),
                *(ratio and round(ratio, 3) for ratio in ratios),
            ]


def _link(attempt: Attempt, folder: Path) -> str:
    report = attempt.folder.resolve() / "report.html"
    if report.drive != folder.resolve().drive:
        return report.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(report, folder.resolve())).as_posix()))


def _trend(attempts: Sequence[Attempt], key: str, reference: float | None) -> dict[str, object]:
    """A small chart from 0 up, as percentages across and down."""
    values = [value for attempt in attempts if (value := attempt.values[key]) is not None]
    top = max([*values, reference or 0]) or 1
    across = 100 / max(len(values) - 1, 1)
    return {
        "known": values,
        "points": [
            (round(i * across, 1), round(100 - 100 * v / top, 1)) for i, v in enumerate(values)
        ],
        "reference": reference and round(100 - 100 * reference / top, 1),
    }
