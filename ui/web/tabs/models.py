"""The Models tab: what runs, where, and how to bring another."""

from functools import cache
from typing import Final

import gradio as gr
from markdown_it import MarkdownIt
from markupsafe import Markup

from toolsight.stream.errors import ToolsightError
from toolsight.stream.models.folder import CARD_NAME, ModelInfo, Task
from toolsight.stream.text.reading import read_text
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import render
from toolsight.ui.web.tabs.parts import introduction, on, panel

TITLES: Final[dict[Task, str]] = {
    "hands": "Hands and tools",
    "circles": "Circles",
    "distortions": "Distortions",
}


def add_tab(context: AppContext) -> None:
    def describe(task: Task) -> dict[str, object]:
        try:
            runtime = context.models.runtime(task)
            file = runtime.signature.file
            card = (
                read_text(file.with_name(CARD_NAME)) if file.with_name(CARD_NAME).exists() else ""
            )
        except ToolsightError as error:
            return {"error": error}
        info = ModelInfo.from_metadata(runtime.signature.metadata)
        # Without raw HTML, and without links, which lead to files that are not served.
        markdown = MarkdownIt("js-default").disable("image")
        for rule in ("link_open", "link_close"):
            markdown.add_render_rule(rule, lambda *_: "")
        return {
            "error": None,
            "task": task,
            "has_general": task == "hands" and context.models.hands.has_general,
            "file": f"{file.resolve().parent.name}/{file.name}",
            "megabytes": file.stat().st_size / 1e6,
            "device": runtime.description,
            "input_wh": context.models.hands.input_wh
            if task == "hands"
            else info and info.input_wh,
            "classes": context.models.hands.tools if task == "hands" else info and info.classes,
            "card": Markup(markdown.render(card)),
        }

    @cache
    def show() -> str:
        return render("models.html", models={TITLES[task]: describe(task) for task in TITLES})

    with gr.Tab("Models") as tab:
        introduction("For teaching and research, not for clinical decisions.")
        panel('<div class="ts-own" data-part="taught"></div>', "library/models.js")
        result = panel(elem_id="models")
    on([tab.select], lambda: show(), outputs=[result])
