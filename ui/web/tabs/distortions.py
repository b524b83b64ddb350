"""The Distortions tab: faults in a picture, and what the label-noise study found."""

from functools import cache
from pathlib import Path
from typing import Final, cast

import gradio as gr

from toolsight.stream.common.boxes import iou
from toolsight.stream.distortions.drawing import KIND_COLOURS, draw_distortions
from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD, KINDS, Kind, title_of
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.settings import Recipe
from toolsight.training.distortions.study_results import bundled_study
from toolsight.ui.web import examples
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import data_url, picture_url, render
from toolsight.ui.web.tabs.parts import chosen_picture, introduction, on, panel, showing_errors

NOTHING: Final = "nothing"


def add_tab(context: AppContext) -> None:
    @showing_errors
    def show(file: Path | None, kind: str, threshold: float, seed: int) -> str:
        pixels, added = read_picture(file) if file else examples.still(), None
        if kind != NOTHING:
            sample = distort_picture(pixels, Recipe((cast(Kind, kind),)), seed)
            pixels, added = sample.pixels, next(iter(sample.regions), None)
        found = context.models.distortions.detect(pixels, threshold)
        return render(
            "distortions.html",
            file=file,
            plain=picture_url(pixels),
            marked=picture_url(draw_distortions(pixels, found)),
            asked=kind != NOTHING and title_of(kind),
            added=added,
            found=[(fault, added and iou(fault.box, added.box)) for fault in found],
            title_of=title_of,
            colours=KIND_COLOURS,
        )

    with gr.Tab("Distortions") as tab:
        introduction("Finds damaged regions in a picture. Add a fault, or bring a picture.")
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                choices = [("Nothing", NOTHING), *((title_of(kind), kind) for kind in KINDS)]
                kind = gr.Radio(choices, value=KINDS[0], label="Fault to add")
                threshold = gr.Slider(
                    0.05, 0.99, DEFAULT_THRESHOLD, step=0.01, label="Lowest score"
                )
                another = gr.Button("Add it somewhere else", variant="primary")
                chosen, after_upload = chosen_picture(context)
            with gr.Column(scale=3, min_width=380):
                result = panel(elem_id="distortions-result")
        study = panel(elem_id="study")
        seed = gr.State(0)
    moved = on([another.click], lambda seed: seed + 1, [seed], [seed]).then
    # A visitor's own picture is first shown as it came.
    as_it_came = on([after_upload], lambda: NOTHING, outputs=[kind]).then
    triggers = [tab.select, kind.input, threshold.change, moved, as_it_came]
    on(triggers, show, [chosen, kind, threshold, seed], [result])
    on([tab.select], lambda: _study(), outputs=[study])


@cache
@showing_errors
def _study() -> str:
    # Matplotlib takes half a second to import, which the server's start is spared.
    from toolsight.stream.common.plots import png_bytes
    from toolsight.training.distortions.figures import class_box_plot, map_curves

    study = bundled_study()
    plots = {
        "Mean average precision by the share of wrong labels, and during training": map_curves,
        "Average precision of each kind of fault, over all runs": class_box_plot,
    }
    drawn = {text: data_url(png_bytes(plot(study)), "image/png") for text, plot in plots.items()}
    return render("study.html", budget=study.budget, plots=drawn)
