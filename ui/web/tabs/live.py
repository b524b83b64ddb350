"""The Live tab. static/live.js draws it, from what ui/web/live sends."""

import gradio as gr

from toolsight.stream.report.wording import hex_colour, tool_name
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.live.tracks import DELAYS_S
from toolsight.ui.web.rendering import render
from toolsight.ui.web.tabs.parts import panel


def add_tab(context: AppContext) -> None:
    wall = context.wall
    tools = {
        tool or "": {"title": tool_name(tool), "colour": hex_colour(tool)}
        for tool in (*wall.detector.tools, None)
    }
    delay = min(DELAYS_S, key=lambda delay_s: abs(delay_s - wall.smoothing.delay_s))
    content = render(
        "live.html",
        feeds=[channel.name for channel in wall.channels],
        example=wall.is_example,
        tools=tools,
        delays=DELAYS_S,
        delay=delay,
    )
    with gr.Tab("Live"):
        panel(content, "live.js")
