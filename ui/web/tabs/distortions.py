"""The Distortions tab: the faults of a picture, as a whole and in its regions."""

from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple, cast

import gradio as gr

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.distortions.drawing import KIND_COLOURS, draw_distortions
from toolsight.stream.distortions.kinds import (
    ADVICE,
    DEFAULT_THRESHOLD,
    KINDS,
    FaultKind,
    PictureFault,
    title_of,
)
from toolsight.stream.distortions.stills import picture_faults
from toolsight.stream.video.pictures import read_picture
from toolsight.training.distortions.generator import distort_picture
from toolsight.training.distortions.picture_faults import AMOUNTS, add_picture_fault
from toolsight.training.distortions.settings import Recipe
from toolsight.ui.web import examples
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
from toolsight.ui.web.tabs.study import study_section

NOTHING: Final = "nothing"
ADDABLE: Final = (*KINDS, *AMOUNTS)


class Damaged(NamedTuple):
    pixels: Pixels
    """They may be fewer than the visitor's."""
    box: Box | None
    """Of the region that was damaged. None for the whole picture."""


def add_tab(context: AppContext) -> None:
    @showing_errors
    def show(file: Path | None, kind: object, typed_threshold: object, seed: int) -> str:
        own = read_picture(file) if file else examples.still()
        asked = kind if kind in ADDABLE else None
        damaged = asked and _damage(own, asked, seed)
        pixels, added = damaged or (own, None)
        found = context.models.distortions.detect(pixels, within(threshold, typed_threshold))
        whole = picture_faults(pixels)
        return render(
            "distortions.html",
            file=file,
            plain=picture_url(pixels),
            marked=picture_url(draw_distortions(pixels, found, whole)),
            asked=asked and title_of(asked),
            added=bool(damaged),
            whole=whole,
            found=[
                (
                    replace(fault, box=_scaled(fault.box, pixels, own)),
                    added and iou(fault.box, added),
                )
                for fault in found
            ],
            picture_wh=own.shape[1::-1],
            title_of=title_of,
            advice=ADVICE,
            colours=KIND_COLOURS,
        )

    with gr.Tab("Distortions") as tab:
        introduction(
            "Finds a picture that is out of focus, hazy, too dark or too bright, and damaged "
            "regions within it. Add a fault, or bring a picture."
        )
        with gr.Row():
            with gr.Column(scale=1, min_width=250):
                choices = [("Nothing", NOTHING), *((title_of(kind), kind) for kind in ADDABLE)]
                kind = gr.Radio(choices, value=KINDS[0], label="Fault to add")
                threshold = gr.Slider(
                    0.05, 0.99, DEFAULT_THRESHOLD, step=0.01, label="Lowest score of a region"
                )
                another = gr.Button("Add it somewhere else", variant="primary")
                chosen, after_upload = chosen_picture(context)
            with gr.Column(scale=3, min_width=320):
                result = panel(elem_id="distortions-result")
        study = panel(elem_id="study")
        seed = gr.State(0)
    moved = on([another.click], lambda seed: seed + 1, [seed], [seed]).then
    # A visitor's own picture is first shown as it came.
    as_it_came = on([after_upload], lambda: NOTHING, outputs=[kind]).then
    triggers = [tab.select, kind.input, threshold.change, moved, as_it_came]
    on(triggers, show, [chosen, kind, threshold, seed], [result], preprocess=False)
    on([kind.change], lambda kind: gr.update(interactive=kind in KINDS), [kind], [another])
    on([tab.select], lambda: study_section(), outputs=[study])


def _damage(pixels: Pixels, kind: FaultKind, seed: int) -> Damaged | None:
    if kind not in KINDS:
        return Damaged(add_picture_fault(pixels, cast(PictureFault, kind)), None)
    sample = distort_picture(pixels, Recipe((kind,)), seed)
    return Damaged(sample.pixels, sample.regions[0].box) if sample.regions else None


def _scaled(box: Box, pixels: Pixels, to: Pixels) -> Box:
    x, y = to.shape[1] / pixels.shape[1], to.shape[0] / pixels.shape[0]
    return box[0] * x, box[1] * y, box[2] * x, box[3] * y
