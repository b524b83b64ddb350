"""Sends results, from the store of whoever asks. The paths mirror a results folder."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Final
from urllib.parse import quote

from fastapi import HTTPException, Query, Request
from PIL import Image
from pydantic import FiniteFloat
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.report.page import case_report, render_report
from toolsight.stream.report.stored_cases import numbered_case, read_cases
from toolsight.stream.results import names
from toolsight.stream.timelines.exchange import timeline_texts
from toolsight.stream.tracking.series import Interval
from toolsight.ui.web.library.exports import ARCHIVE, TABLES, TIMELINES, exported_files
from toolsight.ui.web.library.media import Media, nearest_frame_s
from toolsight.ui.web.library.recording import Recording
from toolsight.ui.web.library.routing import PRIVATE, Context, Json, Opened, new_router

NUMBERED: Final = re.compile(r"(footage|case)-([0-9]{1,6})\.(mp4|html)")
READY_SOON_S: Final = 0.3

router = new_router("")


@dataclass(frozen=True)
class Wanted:
    file: str
    again: bool = False
    """Asks how far it is, and starts nothing."""


@router.get("/results/{name}/still.jpg")
def still(
    recording: Opened, time: FiniteFloat, width: Annotated[int, Query(ge=16, le=1920)] = 1280
) -> Response:
    pixels, content = Media(recording).frame_at(time).to_rgb((width, width)), io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=90)
    return Response(content.getvalue(), 200, PRIVATE, "image/jpeg")


@router.api_route("/results/{name}/{file}", methods=["GET", "HEAD"])
def result(request: Request, recording: Opened, file: str, shown: str | None = None) -> Response:
    """What is `shown` is part of the app's page, and anything else is saved as a file."""
    stem = recording.folder.name
    if make := _video_maker(recording, file):
        return _named(FileResponse(make(no_progress), headers=PRIVATE), f"{stem} {file}")
    if file == ARCHIVE:
        return send_zip(request, stem, exported_files(recording, record=True))
    if file == names.REPORT and shown is not None:
        return send_text(render_report(recording.results), file, "text/html")
    if file in TABLES:
        recording.export()
    if file in TABLES and (path := recording.results.path(file)).is_file():
        return _named(FileResponse(path, headers=PRIVATE), f"{stem} {file}")
    if file in TIMELINES:
        ending, texts = (
            file.partition(".")[2],
            timeline_texts(recording.results, TIMELINES[file][0]),
        )
        name = next(name for name in texts if name.endswith(ending))
        return send_text(texts[name], name, "text/plain")
    if (match := NUMBERED.fullmatch(file)) and match[1] == "case":
        has_clip = shown is not None and recording.footage_path()
        page = case_report(
            recording.results, int(match[2]), f"case-{match[2]}.mp4" if has_clip else None
        )
        return send_text(page, f"{stem} {file}", "text/html")
    raise HTTPException(404)


@router.post("/api/recordings/{name}/prepare")
def prepare(recording: Opened, wanted: Wanted) -> Json:
    """Makes a video in the background, so that no proxy gives up on the download."""
    if (make := _video_maker(recording, wanted.file)) is None:
        raise HTTPException(404)
    job = recording.cache.preparing(wanted.file) if wanted.again else None
    job = job or recording.cache.prepare(wanted.file, make, recording.files)
    job.wait(READY_SOON_S)
    if job.error:
        raise InputError(job.error)
    return {"ready": not job.busy, "share": job.share}


@router.get("/gradio_api/file={path:path}")
def for_a_client(request: Request, context: Context, path: str) -> Response:
    if (file := context.scratch.own_file(request.state.visitor, path)) is None:
        raise HTTPException(404)
    return FileResponse(file, 200, PRIVATE, "application/octet-stream", filename=file.name)


def send_text(text: str, name: str, media_type: str) -> Response:
    return _named(Response(text.encode(errors="replace"), 200, PRIVATE, media_type), name)


def send_once(request: Request, name: str, write: Callable[[Path], object]) -> Response:
    file = request.state.context.scratch.new_file(request.state.visitor, name)
    write(file)
    return FileResponse(file, 200, PRIVATE, background=BackgroundTask(file.unlink), filename=name)


def send_zip(request: Request, folder_name: str, files: Sequence[Path]) -> Response:
    def write(archive: Path) -> None:
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
            for file in files:
                packed.write(file, f"{folder_name}/{file.name}")

    return send_once(request, f"{folder_name}.zip", write)


def _named(response: Response, name: str) -> Response:
    """The name under which a browser saves it. It can still be shown."""
    response.headers["Content-Disposition"] = (
        f"inline; filename*=utf-8''{quote(name, safe='', errors='replace')}"
    )
    return response


def _video_maker(recording: Recording, file: str) -> Callable[[Progress], Path] | None:
    if file in names.VIDEOS:
        return Media(recording).annotated
    if not (match := NUMBERED.fullmatch(file)) or match[3] != "mp4":
        return None
    media, results, number = Media(recording), recording.results, int(match[2])
    if match[1] == "case":
        case = numbered_case(read_cases(results)[1], number)
        return partial(media.clip, file, Interval(nearest_frame_s(results, case.start), case.end))
    pieces = media.pieces()
    return partial(media.clip, file, pieces[number]) if number < len(pieces) else None
