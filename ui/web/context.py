"""All that the tabs and the API work with."""

from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from toolsight.stream.errors import InputError
from toolsight.ui.web.live.wall import Wall
from toolsight.ui.web.models import Models
from toolsight.ui.web.results_store import ResultsStore
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving


@dataclass(frozen=True)
class AppContext:
    serving: Serving
    models: Models
    scratch: Scratch
    stores: ResultsStores
    wall: Wall

    def store(self, request: gr.Request) -> ResultsStore:
        return self.stores.of(request.state.visitor)

    def upload(self, request: gr.Request, path: object) -> Path:
        if (file := self.scratch.own_file(request.state.visitor, path)) is None:
            raise InputError("This upload has expired. Please upload it again.")
        return file
