"""The Library tab. static/library/library.js draws it, from what ui/web/library sends."""

import gradio as gr

from toolsight.ui.web.tabs.parts import panel


def add_tab() -> None:
    with gr.Tab("Library"):
        content = '<div class="ts-own ts-stack" data-part="library"></div>'
        panel(content, "library/library.js", elem_id="library")
