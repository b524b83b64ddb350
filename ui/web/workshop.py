"""All that the tabs and the API work with."""

from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from toolsight.stream.errors import InputError
from toolsight.ui.web.live.wall import Wall
from toolsight.ui.web.models import Models
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving
from toolsight.ui.web.shelf import Shelf
from toolsight.ui.web.shelves import Shelves


@dataclass(frozen=True)
class Workshop:
    serving: Serving
    models: Models
    scratch: Scratch
    shelves: Shelves
    wall: Wall

    def shelf(self, request: gr.Request) -> Shelf:
        return self.shelves.of(request.state.visitor)

    def upload(self, request: gr.Request, path: object) -> Path:
        if (file := self.scratch.own_file(request.state.visitor, path)) is None:
            raise InputError("This upload has expired. Please upload it again.")
        return file
