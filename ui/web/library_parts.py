"""The half of the app that works on stored results: its state, routes and tabs."""

from pathlib import Path

from fastapi import APIRouter, Depends, Request

from toolsight.ui.web import downloads
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library import case_routes, edit_routes, model_routes, recording_routes
from toolsight.ui.web.library.workers import Workers
from toolsight.ui.web.models import Models
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving
from toolsight.ui.web.tabs import library, recordings
from toolsight.ui.web.uploads import upload_routes


def open_stores(
    serving: Serving, scratch: Scratch, models: Models, feed_cases: Path | None = None
) -> ResultsStores:
    workers = Workers(models.hands, models.paths["hands"], scratch.root / "made")
    return ResultsStores(serving.library, scratch, workers, feed_cases)


def library_routes(context: AppContext) -> list[APIRouter]:
    async def provide_context(request: Request) -> None:
        request.state.context = context

    router = APIRouter(dependencies=[Depends(provide_context)])
    for module in (recording_routes, edit_routes, case_routes, model_routes, downloads):
        router.include_router(module.router)
    return [upload_routes(context.scratch, context.serving.max_upload_bytes), router]


def add_library_tabs(context: AppContext) -> None:
    recordings.add_tab(context)
    library.add_tab()
