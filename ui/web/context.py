"""All that the tabs and the API work with."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import gradio as gr
from fastapi import Request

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
    run: str = field(default_factory=secrets.token_hex)
    """Tells this start of the server from others, so that an open page notices a restart."""

    def store(self, request: gr.Request | Request) -> ResultsStore:
        return self.stores.of(request.state.visitor)

    def upload(self, request: gr.Request | Request, path: object) -> Path:
        if (file := self.scratch.own_file(request.state.visitor, path)) is None:
            raise InputError("This upload has expired. Please upload it again.")
        return file
