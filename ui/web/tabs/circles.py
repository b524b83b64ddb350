"""The Circles tab: a drawn sample with its truth, or the visitor's picture."""

from pathlib import Path
from typing import Final

import gradio as gr

from toolsight.stream.circles.drawing import FOUND_COLOUR, TRUTH_COLOUR, draw_circle
from toolsight.stream.circles.geometry import circle_iou
from toolsight.stream.video.pictures import read_picture
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import picture_url, render
from toolsight.ui.web.tabs.parts import chosen_picture, introduction, on, panel, showing_errors

FIRST_SEED: Final = 5


def add_tab(context: AppContext) -> None:
    @showing_errors
    def show(file: Path | None, size: int, noise: float, seed: int) -> str:
        if file:
            pixels, truth = read_picture(file), None
        else:
            ((pixels, truth),) = generate_circles(CircleRecipe(int(size), noise), 1, seed)
        found = context.models.circles.detect(file or pixels)
        return render(
            "circles.html",
            file=file,
            plain=picture_url(draw_circle(pixels, None)),
            marked=picture_url(draw_circle(pixels, found, truth)),
            found=found,
            truth=truth,
            iou=circle_iou(found, truth),
            colours={"found": FOUND_COLOUR, "truth": TRUTH_COLOUR},
        )

    with gr.Tab("Circles") as tab:
        introduction("Finds the one circle in a picture, even in noise that hides it from the eye.")
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                size = gr.Slider(32, 512, CircleRecipe.img_size, step=4, label="Size in pixels")
                noise = gr.Slider(0, 1.5, CircleRecipe.noise_level, step=0.05, label="Noise")
                another = gr.Button("Draw another", variant="primary")
                chosen, after_upload = chosen_picture(context)
            with gr.Column(scale=3, min_width=380):
                result = panel(elem_id="circles-result")
        seed = gr.State(FIRST_SEED)
    settings = [size, noise, seed]
    on([tab.select, after_upload], show, [chosen, *settings], [result], concurrency_id="circles")
    on(
        [size.change, noise.change],
        lambda size, noise, seed: (None, show(None, size, noise, seed)),
        settings,
        [chosen, result],
        concurrency_id="circles",
    )
    on(
        [another.click],
        lambda size, noise, seed: (None, show(None, size, noise, seed + 1), seed + 1),
        settings,
        [chosen, result, seed],
        concurrency_id="circles",
    )
