"""The half of the app that works on stored results: its state, routes and tabs."""

import gradio as gr
from fastapi import APIRouter

from toolsight.ui.web.context import AppContext
from toolsight.ui.web.downloads import download_routes
from toolsight.ui.web.models import Models
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving
from toolsight.ui.web.tabs import library, recordings
from toolsight.ui.web.uploads import upload_routes


def open_stores(serving: Serving, scratch: Scratch, models: Models) -> ResultsStores:
    return ResultsStores(serving.library, scratch, models.hands)


def library_routes(context: AppContext) -> list[APIRouter]:
    return [
        upload_routes(context.scratch, context.serving.max_upload_bytes),
        download_routes(context.stores, context.scratch),
    ]


def add_library_tabs(context: AppContext, tabs: gr.Tabs) -> None:
    opener = recordings.add_tab(context, tabs)
    library.add_tab(context, opener)
