"""The endpoints that gradio_client calls by name."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import gradio as gr
from gradio.events import api

from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD
from toolsight.stream.distortions.stills import picture_faults
from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.hands.states import hand_json
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import (
    DEFAULT_NETWORK,
    Detection,
    NetworkChoice,
    parse_looks,
)
from toolsight.stream.settings.smoothing import (
    DEFAULT_DELAY_S,
    DEFAULT_SMOOTHER,
    Method,
    Smoothing,
    parse_delay,
)
from toolsight.stream.settings.view import AnyRegion, View, parse_region
from toolsight.stream.video.pictures import read_picture
from toolsight.ui.web.arguments import validated
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library.exports import exported_files
from toolsight.ui.web.scratch import without_folders

Region = str | list[float]
"""As the command line takes it, or its four edges."""


def add_endpoints(page: gr.Blocks, context: AppContext) -> None:
    models = context.models

    @contextmanager
    def uploaded(file: Any, request: gr.Request) -> Iterator[Path]:
        path = None
        try:
            if not isinstance(file, dict):
                raise InputError("send a file, with gradio_client.handle_file")
            path = context.upload(request, file.get("path"))
            yield path
        except ToolsightError as error:
            message = without_folders(error, *filter(None, [path]))
            raise gr.Error(message, print_exception=False) from None

    def detect(
        request: gr.Request,
        picture: gr.FileData,
        mirror: bool = False,
        network: NetworkChoice = DEFAULT_NETWORK,
        crop: Region | None = None,
        masks: list[Region] | None = None,
    ) -> dict[str, Any]:
        """The hands in a picture, as `toolsight detect --json` prints them."""
        with uploaded(picture, request) as path:
            view = View(mirror, *_regions(crop, masks))
            state, used = models.find_hands(read_picture(path), view, network)
        hands = [hand_json(hand) for hand in state.hands if hand.box]
        return {"file": path.name, "hands": hands, "network": used}

    def circle(request: gr.Request, picture: gr.FileData) -> dict[str, Any]:
        """The circle in a picture, as `toolsight circles detect --json` prints it."""
        with uploaded(picture, request) as path:
            found = models.circles.detect(path)
        return {
            "file": path.name,
            "circle": found and {k: round(v, 3) for k, v in asdict(found).items()},
        }

    def distortions(
        request: gr.Request, picture: gr.FileData, threshold: float = DEFAULT_THRESHOLD
    ) -> dict[str, Any]:
        """The faults in a picture, as `toolsight distortions detect --json` prints them."""
        with uploaded(picture, request) as path:
            pixels = read_picture(path)
            found = [fault.to_json() for fault in models.distortions.detect(pixels, threshold)]
        return {"file": path.name, "distortions": found, "faults": picture_faults(pixels)}

    def analyze(
        request: gr.Request,
        video: gr.FileData,
        smoother: str = DEFAULT_SMOOTHER,
        delay: float | str = DEFAULT_DELAY_S,
        mirror: bool = False,
        annotate: bool = True,
        network: NetworkChoice = DEFAULT_NETWORK,
        looks: float | str | None = None,
        crop: Region | None = None,
        masks: list[Region] | None = None,
        hands_only: bool = False,
        track: int | None = None,
        fps: float | None = None,
    ) -> dict[str, gr.FileData]:
        """The files of a video's results, by name."""
        store = context.stores.of(request.state.visitor, key=secrets.token_hex())
        with uploaded(video, request) as path:
            smoothing = Smoothing(cast(Method, smoother), parse_delay(str(delay)))
            view = View(mirror, *_regions(crop, masks), hands_only, track, fps)
            detection = Detection(network, parse_looks(looks))
            settings = Analysis(smoothing, view, video=annotate, detection=detection)
            files = exported_files(store.results_of(path, settings))
        folder = context.scratch.new_folder(request.state.visitor)
        return {file.name: gr.FileData(path=str(shutil.copy(file, folder))) for file in files}

    def feeds() -> list[dict[str, Any]]:
        """The state of each of the server's feeds."""
        return context.wall.status()

    for endpoint in (detect, circle, distortions):
        _offer(page, endpoint, at_once=2, example="still.jpg")
    _offer(page, analyze, at_once=8, example="case.mp4")
    _offer(page, feeds, at_once=2)


def _regions(
    crop: Region | None, masks: list[Region] | None
) -> tuple[AnyRegion | None, tuple[AnyRegion, ...]]:
    return parse_region(crop) if crop else None, tuple(map(parse_region, masks or ()))


def _offer(page: gr.Blocks, endpoint: Callable[..., Any], at_once: int, example: str = "") -> None:
    offered = api(validated(endpoint), api_name=endpoint.__name__, concurrency_limit=at_once)
    if example:
        # Given an example in this form, the snippets on Gradio's API page send it as a file.
        file = {"path": example, "url": example, "meta": {"_type": "gradio.FileData"}}
        first: Any = page.fns[offered["id"]].inputs[0]
        first.example_payload = lambda: file
