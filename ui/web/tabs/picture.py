"""The Picture tab: both hands in one still."""

from pathlib import Path

import gradio as gr

from toolsight.stream.hands.drawing import Annotator
from toolsight.stream.settings.view import View
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture
from toolsight.ui.web import examples
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import SHOWN_WH, picture_url, render
from toolsight.ui.web.tabs.parts import (
    MIRROR,
    chosen_picture,
    introduction,
    on,
    panel,
    showing_errors,
)


def add_tab(context: AppContext) -> None:
    @showing_errors
    def show(file: Path | None, mirror: bool) -> str:
        pixels = read_picture(file) if file else examples.still()
        state, network = context.models.find_hands(pixels, View(mirror))
        drawn = Annotator(SHOWN_WH, strip=False).draw(Frame.from_rgb(pixels), state).to_rgb()
        return render(
            "picture.html",
            file=file,
            picture=picture_url(drawn),
            hands=state.hands,
            network=network,
        )

    with gr.Tab("Picture") as tab:
        introduction(
            "Finds both hands in one still, and the tool in each. "
            "Left and right are the surgeon's own."
        )
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                chosen, after_upload = chosen_picture(context)
                mirror = gr.Checkbox(**MIRROR)
            with gr.Column(scale=3, min_width=320):
                result = panel(elem_id="picture-result")
    on([tab.select, mirror.change, after_upload], show, [chosen, mirror], [result])
