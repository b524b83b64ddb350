"""What the library's routes share: the asker's store, the recording named, and plain errors."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any, Final

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute

from toolsight.stream.errors import ToolsightError
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library.recording import Recording
from toolsight.ui.web.results_store import ResultsStore
from toolsight.ui.web.scratch import without_folders

MAX_CALL_BYTES: Final = 1 << 20
PRIVATE: Final = {"Cache-Control": "private, no-cache"}

Json = dict[str, Any]


class _Route(APIRoute):
    """Takes bodies of a bounded size, and keeps the server's folders out of messages."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            size = int(request.headers.get("content-length", 0))
            if size > MAX_CALL_BYTES or "transfer-encoding" in request.headers:
                raise HTTPException(413, "The call is too large.")
            request.state.named = []
            try:
                return await handle(request)
            except (ToolsightError, OSError) as error:
                files = [file for named in request.state.named for file in named()]
                raise HTTPException(400, without_folders(error, *files)) from None

        return guarded


def new_router(prefix: str) -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_Route)


def _context(request: Request) -> AppContext:
    context: AppContext = request.state.context
    return context


def _store(request: Request) -> ResultsStore:
    store = _context(request).store(request)
    request.state.named.append(lambda: [store.folder / "any"])
    return store


Context = Annotated[AppContext, Depends(_context)]
Store = Annotated[ResultsStore, Depends(_store)]


def named_recording(request: Request, store: Store, name: str) -> Recording:
    if (recording := store.recording(name)) is None:
        raise HTTPException(404, f"{name} is no longer here.")
    request.state.named.insert(0, lambda: recording.files)
    return recording


Opened = Annotated[Recording, Depends(named_recording)]


def uploaded(request: Request, path: str) -> Path:
    file = _context(request).upload(request, path)
    request.state.named.insert(0, lambda: [file])
    return file
