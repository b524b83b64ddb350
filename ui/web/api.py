"""The endpoints that gradio_client calls by name."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import gradio as gr
from gradio.events import api

from toolsight.stream.analysis import recording as analysis
from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD
from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.hands.states import hand_json
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import (
    DEFAULT_DELAY_S,
    DEFAULT_SMOOTHER,
    Method,
    Smoothing,
    parse_delay,
)
from toolsight.stream.settings.view import View
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.downloads import offered_files
from toolsight.ui.web.scratch import without_folders


def add_endpoints(context: AppContext) -> None:
    models = context.models

    @contextmanager
    def uploaded(file: Any, request: gr.Request) -> Iterator[Path]:
        path = None
        try:
            if not isinstance(file, dict):
                raise InputError("send a file, with gradio_client.handle_file")
            path = context.upload(request, file.get("path"))
            yield path
        except (ToolsightError, TypeError) as error:
            message = without_folders(error, *filter(None, [path]))
            raise gr.Error(message, print_exception=False) from None

    def detect(request: gr.Request, picture: gr.FileData, mirror: bool = False) -> dict[str, Any]:
        """The hands in a picture, as `toolsight detect --json` prints them."""
        with uploaded(picture, request) as path:
            hands = analysis.detect(path, View(bool(mirror)), models.hands).hands
        return {"file": path.name, "hands": [hand_json(hand) for hand in hands if hand.box]}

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
            found = models.distortions.detect(path, threshold)
        return {"file": path.name, "distortions": [fault.to_json() for fault in found]}

    def analyze(
        request: gr.Request,
        video: gr.FileData,
        smoother: str = DEFAULT_SMOOTHER,
        delay: float | str = DEFAULT_DELAY_S,
        mirror: bool = False,
        annotate: bool = True,
    ) -> dict[str, gr.FileData]:
        """The files of a video's results, by name."""
        store = context.stores.of(request.state.visitor, key=secrets.token_hex())
        with uploaded(video, request) as path:
            smoothing = Smoothing(cast(Method, smoother), parse_delay(str(delay)))
            name = store.add(path, Analysis(smoothing, View(bool(mirror)), video=bool(annotate)))
            entry = store.finished(name)
            if not (entry and entry.summary):
                raise InputError(entry.job.error if entry and entry.job else "it was cancelled")
        folder = context.scratch.new_folder(request.state.visitor)
        return {
            file.name: gr.FileData(path=str(shutil.copy(file, folder)))
            for file in offered_files(store.folder / name)
        }

    def feeds() -> list[dict[str, Any]]:
        """The state of each of the server's feeds."""
        return context.wall.status()

    for endpoint in (detect, circle, distortions, feeds):
        api(endpoint, api_name=endpoint.__name__, concurrency_limit=2)
    api(analyze, api_name="analyze", concurrency_limit=8)
