"""toolsight teach"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from toolsight.ui.cli.terminal import printable, progress_bar, say

app = typer.Typer()


@app.command()
def teach(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...", help="Results folders with edits, YOLO data sets, or videos."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A new folder; --model takes it.")],
    model: Annotated[
        Path | None, typer.Option(help="The model to start from. Default: the bundled one.")
    ] = None,
    effort: Annotated[
        float,
        typer.Option(envvar="TOOLSIGHT_TEACH_EFFORT", help="A factor on the frames and the steps."),
    ] = 1.0,
    json_progress: Annotated[
        bool, typer.Option("--json-progress", help="Print progress as lines of JSON.")
    ] = False,
) -> None:
    """Adapt the model to your camera and tools, from a few labels, in about a minute."""
    from toolsight.training.teach import run

    def print_progress(done: float, _: float | None) -> None:
        print(json.dumps({"stage": run.stage_at(done), "done": round(done, 3)}), flush=True)

    with nullcontext(print_progress) if json_progress else progress_bar("teaching") as progress:
        lesson = run.teach(sources, out, model=model, effort=effort, progress=progress)
    for row in lesson.rows:
        constant = f"; the constant answer gets {row.constant}" if row.constant else ""
        say(f"{row.title}: {row.before} before, {row.after} after{constant}")
    for line in *lesson.notes, lesson.verdict:
        say(line)
    if lesson.better and not json_progress:
        print(printable(out))
