"""Lets through only what the app needs of Gradio.

Gradio has routes that fetch a URL or serve any cached file. It also opens whatever path or URL
is named by an object in a call's data, even in the place of a slider's value.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Final

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolsight.ui.web.access.bodies import read_body
from toolsight.ui.web.arguments import padded
from toolsight.ui.web.scratch import Scratch

MAX_CALL_BYTES: Final = 256 << 10
PAGES: Final = re.compile(r"/(config/?|theme\.css|robots\.txt|(assets|static|svelte)/.+)?")
ANSWERS: Final = re.compile(r"/gradio_api/(info/?|app_id|queue/data|heartbeat/\w[\w-]*|call/.+)")
CALLS: Final = re.compile(r"/gradio_api/(queue/join|cancel|reset/?|call/.+)")


class GradioGuard:
    def __init__(self, app: ASGIApp, scratch: Scratch, argument_counts: Mapping[str, int]) -> None:
        """`argument_counts` are the endpoints', by name."""
        self._app, self._scratch, self._argument_counts = app, scratch, argument_counts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await WebSocketClose()(scope, receive, send)
        answer: ASGIApp = PlainTextResponse("Not found.", 404)
        path, reads = scope["path"], scope["method"] in ("GET", "HEAD")
        if reads and PAGES.fullmatch(path):
            # `deep_link` would load a stored state from a path.
            answer, scope = self._app, {**scope, "query_string": b""}
        elif reads and ANSWERS.fullmatch(path):
            answer = self._app
        elif scope["method"] == "POST" and CALLS.fullmatch(path):
            request = Request(scope, receive)
            body = await read_body(request, MAX_CALL_BYTES)
            if body is None:
                answer = PlainTextResponse("The call is too large.", 413)
            elif not self._names_only_own_files(body, request.state.visitor):
                answer = PlainTextResponse("Only files that you uploaded can be used.", 403)
            else:
                count = self._argument_counts.get(path.removeprefix("/gradio_api/call/"), 0)
                answer, receive = self._app, _replaying(padded(body, count), receive)
        return await answer(scope, receive, send)

    def _names_only_own_files(self, body: bytes, visitor: str) -> bool:
        try:
            return all(self._scratch.own_file(visitor, path) for path in _paths(json.loads(body)))
        except (ValueError, RecursionError):
            return False


def _paths(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield from (value[key] for key in ("path", "url") if value.get(key) is not None)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _paths(item)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
