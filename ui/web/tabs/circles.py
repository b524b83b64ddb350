"""The Circles tab: a drawn sample with its truth, or the visitor's picture."""

from pathlib import Path
from typing import Final

import gradio as gr
import numpy as np

from toolsight.stream.circles.detector import unit_grey
from toolsight.stream.circles.geometry import circle_iou
from toolsight.stream.common.arrays import Array
from toolsight.stream.video.pictures import read_picture, read_samples, to_rgb
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import picture_url, render
from toolsight.ui.web.tabs.parts import (
    chosen_picture,
    introduction,
    on,
    panel,
    showing_errors,
    within,
)

FIRST_SEED: Final = 5


def add_tab(context: AppContext) -> None:
    @showing_errors
    def show(file: Path | None, typed_size: object, typed_noise: object, seed: int) -> str:
        level, truth = within(noise, typed_noise), None
        if file is None:
            recipe = CircleRecipe(int(within(size, typed_size)), level)
            ((picture, truth),) = generate_circles(recipe, 1, seed)
        else:
            picture = _with_noise(file, level, seed) if level else read_picture(file)
        # From the file, the detector reads all of its bit depth.
        found = context.models.circles.detect(file if file and not level else picture)
        return render(
            "circles.html",
            file=file,
            noise=level,
            picture=picture_url(to_rgb(picture)),
            picture_wh=picture.shape[1::-1],
            found=found,
            truth=truth,
            iou=circle_iou(found, truth),
        )

    def as_it_came() -> tuple[object, object]:
        return gr.update(interactive=False), 0

    def draw_another(file: Path | None, seed: int) -> tuple[object, ...]:
        level = CircleRecipe.noise_level if file else gr.skip()
        return None, gr.update(interactive=True), level, seed + 1

    with gr.Tab("Circles") as tab:
        introduction("Finds the one circle in a picture, even in noise that hides it from the eye.")
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                size = gr.Slider(32, 512, CircleRecipe.img_size, step=4, label="Size in pixels")
                noise = gr.Slider(0, 1.5, CircleRecipe.noise_level, step=0.05, label="Noise")
                another = gr.Button("Draw another", variant="primary")
                chosen, after_upload = chosen_picture(context)
            with gr.Column(scale=3, min_width=320):
                result = panel(elem_id="circles-result")
        seed = gr.State(FIRST_SEED)
    uploaded = on([after_upload], as_it_came, outputs=[size, noise]).then
    drawn = on([another.click], draw_another, [chosen, seed], [chosen, size, noise, seed]).then
    triggers = [tab.select, size.change, noise.change, uploaded, drawn]
    on(
        triggers,
        show,
        [chosen, size, noise, seed],
        [result],
        concurrency_id="circles",
        preprocess=False,
    )


def _with_noise(file: Path, noise: float, seed: int) -> Array:
    grey = unit_grey(read_samples(file), file)
    grey += noise * np.random.default_rng(seed).standard_normal(grey.shape, np.float32)
    return (255 * unit_grey(grey, file)).astype(np.uint8)
