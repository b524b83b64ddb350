"""Receives files, from the page and from gradio_client, into the sender's own folder."""

import re
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Final

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from toolsight.ui.web.scratch import Scratch

CHUNK_BYTES: Final = 1 << 20
SPARE_DISK_BYTES: Final = 200 << 20
CHECKPOINT_SUFFIXES: Final = frozenset({".pt", ".pth", ".pkl", ".pickle", ".ckpt", ".joblib"})
PICKLE_OR_ZIP: Final = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04")


def upload_routes(scratch: Scratch, max_bytes: int) -> APIRouter:
    router = APIRouter()

    def require_room(request: Request) -> None:
        """The HTTP server holds a body to the length that was announced."""
        if "transfer-encoding" in request.headers or "content-length" not in request.headers:
            raise HTTPException(411, "an upload must state its length")
        if (size := int(request.headers["content-length"])) > max_bytes:
            raise HTTPException(413, f"larger than the limit of {max_bytes / 1e9:g} GB")
        # Its results take about as much again.
        if 2 * size + SPARE_DISK_BYTES > shutil.disk_usage(scratch.root).free:
            raise HTTPException(507, "the server's disk is too full for it")

    async def store(request: Request, name: str, chunks: AsyncIterator[bytes]) -> str:
        path = scratch.new_file(request.state.visitor, name)
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    if not file.tell():
                        _refuse_checkpoint(path, chunk)
                    await run_in_threadpool(file.write, chunk)
        except BaseException as error:
            shutil.rmtree(path.parent)
            if isinstance(error, ClientDisconnect):
                raise HTTPException(400, "the upload was cut off") from None
            raise
        path.parent.touch()  # A slow upload expires from its end.
        return str(path)

    @router.put("/uploads")
    async def from_the_page(request: Request, name: str) -> str:
        require_room(request)
        return await store(request, name, request.stream())

    @router.post("/gradio_api/upload")
    async def from_a_client(request: Request) -> list[str]:
        require_room(request)
        async with request.form() as form:
            return [
                await store(request, file.filename or "", _chunks(file))
                for file in form.getlist("files")
                if isinstance(file, UploadFile)
            ]

    return router


def _refuse_checkpoint(path: Path, start: bytes) -> None:
    if path.suffix.lower() in CHECKPOINT_SUFFIXES or PICKLE_OR_ZIP.match(start):
        raise HTTPException(415, "a checkpoint or an archive, not a video or a picture")


async def _chunks(file: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await file.read(CHUNK_BYTES):
        yield chunk
