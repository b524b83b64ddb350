"""The Live tab. static/live.js draws it, from what ui/web/live sends."""

import gradio as gr

from toolsight.ui.web.context import AppContext
from toolsight.ui.web.live.viewer import DELAYS_S
from toolsight.ui.web.rendering import render
from toolsight.ui.web.tabs.parts import panel


def add_tab(context: AppContext) -> None:
    wall = context.wall
    content = render(
        "live.html",
        feeds=list(wall.stations),
        example=wall.is_example,
        keeps_cases=wall.cases_folder is not None,
        delays=DELAYS_S,
        delay=min(DELAYS_S, key=lambda delay_s: abs(delay_s - wall.smoothing.delay_s)),
    )
    with gr.Tab("Live"):
        panel(content, "live.js")
