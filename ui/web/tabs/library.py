"""The Library tab: every finished recording, in a table that sorts."""

import time

import gradio as gr

from toolsight.stream.errors import ToolsightError
from toolsight.stream.report.comparison.attempts import FIGURES
from toolsight.stream.report.comparison.outputs import PAGE_NAME, TABLE_NAME
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.downloads import ROSTER, comparison_of
from toolsight.ui.web.rendering import render
from toolsight.ui.web.scratch import without_folders
from toolsight.ui.web.tabs.parts import on, panel
from toolsight.ui.web.tabs.recordings import Opener


def add_tab(context: AppContext, open_on: Opener) -> None:
    def show(request: gr.Request) -> str:
        store = context.store(request)
        entries = {entry.name: entry for entry in store.entries() if entry.summary}
        try:
            comparison = comparison_of(store) if entries else None
        except ToolsightError as error:
            return render("error.html", error=without_folders(error, store.folder / ROSTER))
        tasks = comparison.tasks if comparison else []
        rows = [(task.name, a, entries.get(a.folder.name)) for task in tasks for a in task.attempts]
        return render(
            "library.html",
            comparison=comparison,
            rows=[row for row in rows if row[2]],
            figures=[figure for figure in FIGURES if figure.key.split("_")[-1] != "speed"],
            lasting=store.lasting,
            page=PAGE_NAME,
            table=TABLE_NAME,
            roster=ROSTER,
            date=lambda moment: time.strftime("%Y-%m-%d", time.localtime(moment)),
        )

    with gr.Tab("Library") as tab:
        table = panel(script="library.js", elem_id="library")
    on([tab.select], show, outputs=[table])
    open_on(table.submit)
