"""A comparison as a page, as files and as text for a terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import OutputError
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.charts import trend
from toolsight.stream.report.comparison.links import Link, links_from
from toolsight.stream.report.comparison.measures import COMPARED, FIGURES
from toolsight.stream.report.comparison.tables import case_table, suture_table
from toolsight.stream.report.comparison.tasks import Comparison
from toolsight.stream.report.comparison.trainee import trainee_page
from toolsight.stream.report.rendering import render
from toolsight.stream.report.wording import MISSING, aligned, file_stem
from toolsight.stream.text.writing import write_table, write_text, writing_to

PAGE_NAME: Final = "comparison.html"
TABLE_NAME: Final = "comparison.csv"
SUTURES_NAME: Final = "sutures.csv"
TRAINEES_NAME: Final = "trainees"


def save_comparison(
    comparison: Comparison, out: PathLike, overwrite: bool = False, trainees: bool = False
) -> Path:
    """Writes the page and the tables of cases and of sutures; returns the page.

    Args:
        comparison: What `compare` returned.
        out: The folder to write into.
        overwrite: Replace an earlier comparison there.
        trainees: Also write a page for each person, into `trainees/`.
    """
    folder = Path(out)
    names = PAGE_NAME, TABLE_NAME, SUTURES_NAME, TRAINEES_NAME
    if not overwrite and any((folder / name).exists() for name in names):
        raise OutputError(f"{folder} holds a comparison: choose another --out, or add --overwrite")
    page = comparison_page(comparison, links_from(folder))
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        write_table(folder / TABLE_NAME, *case_table(comparison))
        write_table(folder / SUTURES_NAME, *suture_table(comparison))
        write_text(folder / PAGE_NAME, page)
        if trainees:
            _save_trainees(comparison, folder / TRAINEES_NAME)
    return folder / PAGE_NAME


def comparison_page(comparison: Comparison, link: Link | None = None) -> str:
    return render(
        "comparison.html",
        comparison=comparison,
        figures=[figure for figure in FIGURES if figure.heading != "Speed"],
        compared=COMPARED,
        link=link or (lambda attempt, time_s: None),
        trend=trend,
        share=lambda value, top: f"{value / top:.1%}",
    )


def comparison_text(comparison: Comparison) -> str:
    header = ["task", "rank", "case", "person", "group", "active", "suture", "changes", "idle"]
    header += ["path", "movements", "seen", "flags"]

    def cells(attempt: Attempt) -> Iterator[str]:
        text = {figure.key: attempt.text(figure) for figure in FIGURES}
        yield from (str(attempt.rank or MISSING), attempt.name, attempt.person, attempt.group)
        for key in ("active_duration", "time_per_suture", "tool_changes", "idle_time"):
            yield text[key]
        for key in ("path_length", "movements", "active_seen_share"):
            yield f"{text[f'dominant_{key}']} / {text[f'other_{key}']}"
        yield ", ".join([*attempt.flags, "edited"] if attempt.edited else attempt.flags)

    rows = [[task.name, *cells(a)] for task in comparison.tasks for a in task.attempts]
    legend = (
        "Pairs are dominant / other hand; paths are in hand widths. A ? marks a figure in doubt."
    )
    return f"{aligned(header, rows)}\n{legend}"


def _save_trainees(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    taken: set[str] = set()
    for person in comparison.people:
        stem = file_stem(person)
        while stem.casefold() in taken:  # Two people must never share a page.
            stem += "_"
        taken.add(stem.casefold())
        write_text(folder / f"{stem}.html", trainee_page(comparison, person, links_from(folder)))
