"""The pieces that several tabs are built from."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Final, ParamSpec

import gradio as gr

from toolsight.stream.common.files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from toolsight.stream.errors import ToolsightError
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.rendering import render
from toolsight.ui.web.scratch import without_folders

Arguments = ParamSpec("Arguments")

MAX_PICTURE_BYTES: Final = 500_000_000
MIRROR: Final[dict[str, Any]] = {
    "label": "The camera mirrors its picture",
    "info": "Tick this if left and right come out swapped.",
}


def panel(content: str = "", script: str | None = None, **options: Any) -> gr.HTML:
    """Our own HTML. `script` names a module in static/, which brings it to life."""
    # Gradio offers a listener for each event that it finds quoted in the script.
    start = script and (
        f"import(new URL('app/{script}', document.baseURI)).then("
        "(module) => module.mount(element, (data) => trigger('submit', data)), (error) => {"
        "element.textContent = 'This part could not be loaded. Please reload the page.';"
        "if (!(error instanceof TypeError)) throw error; });"
    )
    return gr.HTML(content, js_on_load=start, apply_default_css=False, elem_classes="ts", **options)


def introduction(text: str) -> None:
    panel(render("introduction.html", text=text))


def drop_zone(context: AppContext, videos: bool = False) -> gr.HTML:
    """Its `submit` event names each file, in `upload`."""
    suffixes, limit = VIDEO_SUFFIXES, context.serving.max_upload_bytes
    if not videos:
        suffixes, limit = PICTURE_SUFFIXES, min(limit, MAX_PICTURE_BYTES)
    content = render("drop_zone.html", videos=videos, suffixes=sorted(suffixes), limit=limit)
    return panel(content, "upload.js")


def on(
    triggers: Sequence[Any],
    handler: Callable[..., Any],
    inputs: Sequence[Any] = (),
    outputs: Sequence[Any] = (),
    **options: Any,
) -> Any:
    """A listener for the page alone. The last of a burst of events is never dropped."""
    settings = {"trigger_mode": "always_last", "show_progress": "hidden"} | options
    for trigger in triggers:
        event = trigger(handler, list(inputs), list(outputs), api_visibility="private", **settings)
    return event


def within(slider: gr.Slider, typed: object) -> float:
    """On the way to 200, a slider's box holds 2 and 20, which count as the nearest value allowed.

    The listener needs `preprocess=False`, or Gradio shows an error for each.
    """
    if not isinstance(typed, int | float):
        return float(slider.value)
    return min(max(typed, slider.minimum), slider.maximum)


def showing_errors(show: Callable[Arguments, str]) -> Callable[Arguments, str]:
    """The error takes the place of the result, so that an earlier one cannot be mistaken for it."""

    @wraps(show)
    def shown(*arguments: Arguments.args, **named: Arguments.kwargs) -> str:
        try:
            return show(*arguments, **named)
        except ToolsightError as error:
            files: Iterable[Path] = (given for given in arguments if isinstance(given, Path))
            return render("error.html", error=without_folders(error, *files))

    return shown


def chosen_picture(context: AppContext) -> tuple[gr.State, Any]:
    """A drop zone; the state that holds its last picture; and the event of a new one."""
    chosen, zone = gr.State(), drop_zone(context)

    def choose(event: gr.EventData, request: gr.Request) -> Path | None:
        return context.scratch.own_file(request.state.visitor, event.upload)

    return chosen, on([zone.submit], choose, outputs=[chosen]).then
