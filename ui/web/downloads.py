"""Sends results, from the store of whoever asks."""

import zipfile
from pathlib import Path
from typing import Final

from fastapi import APIRouter, HTTPException, Request
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, Response

from toolsight.stream.errors import ToolsightError
from toolsight.stream.report.comparison import outputs
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.tasks import Comparison
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import OUTDATED_VIDEO
from toolsight.stream.text.writing import write_table
from toolsight.ui.web.results_store import ResultsStore
from toolsight.ui.web.results_stores import ResultsStores
from toolsight.ui.web.scratch import Scratch

OFFERED: Final = {
    files.REPORT: "Report",
    files.VIDEO: "Video",
    OUTDATED_VIDEO: "Video",
    files.SEGMENTS: "Timeline table",
    files.HANDS: "Frame table",
    files.SUMMARY: "Summary",
}
ARCHIVE: Final = "results.zip"
ROSTER: Final = "roster.csv"
PRIVATE: Final = {"Cache-Control": "private, no-cache"}


def offered_files(folder: Path) -> list[Path]:
    return [folder / name for name in OFFERED if (folder / name).is_file()]


def comparison_of(store: ResultsStore) -> Comparison:
    roster = store.folder / ROSTER
    folders = [store.folder / entry.name for entry in store.entries() if entry.summary]
    return compare(folders, roster if roster.is_file() else None)


def download_routes(stores: ResultsStores, scratch: Scratch) -> APIRouter:
    """The paths mirror a results folder, so that the pages' own links work."""
    router = APIRouter()

    @router.get("/results/{name}")
    def comparison(request: Request, name: str) -> Response:
        if name not in (outputs.PAGE_NAME, outputs.TABLE_NAME):
            raise HTTPException(404)
        store = stores.of(request.state.visitor)
        try:
            compared = comparison_of(store)
        except ToolsightError:
            raise HTTPException(404) from None
        if name == outputs.PAGE_NAME:
            page = outputs.comparison_page(compared, store.folder)
            return HTMLResponse(page.encode(errors="replace"), headers=PRIVATE)
        table = scratch.new_file(request.state.visitor, name)
        write_table(table, *outputs.comparison_table(compared))
        return _once(table, name)

    @router.get("/results/{name}/{file}")
    def result(request: Request, name: str, file: str) -> Response:
        store = stores.of(request.state.visitor)
        offered = offered_files(store.folder / name) if store.entry(name) else []
        if file == ARCHIVE and offered:
            archive = scratch.new_file(request.state.visitor, ARCHIVE)
            with zipfile.ZipFile(archive, "w") as packed:
                for path in [*offered, *(store.folder / name).glob(files.OBSERVATIONS)]:
                    packed.write(path, f"{name}/{path.name}")
            return _once(archive, f"{name}.zip")
        for path in offered:
            if path.name == file:
                return FileResponse(path, headers=PRIVATE)
        raise HTTPException(404)

    @router.get("/gradio_api/file={path:path}")
    def for_a_client(request: Request, path: str) -> Response:
        if (file := scratch.own_file(request.state.visitor, path)) is None:
            raise HTTPException(404)
        return FileResponse(file, 200, PRIVATE, "application/octet-stream", filename=file.name)

    return router


def _once(file: Path, name: str) -> Response:
    return FileResponse(file, 200, PRIVATE, background=BackgroundTask(file.unlink), filename=name)
