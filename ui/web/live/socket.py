"""The one WebSocket of a page. static/connection.js is its other end."""

import asyncio
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

from fastapi import APIRouter, Request, WebSocket, WebSocketDisconnect
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from toolsight.stream.errors import InputError
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.live import webcam
from toolsight.ui.web.live.commands import Command
from toolsight.ui.web.live.viewer import DELAYS_S, ViewRequest, pack
from toolsight.ui.web.live.visit import Visit

MAX_MESSAGE_BYTES: Final = 2 << 20
MAX_VIEWERS: Final = 100
WAITING_COMMANDS: Final = 20
CHECK_LOGIN_EVERY_S: Final = 0.25
REFUSED: Final = 1008
TRY_LATER: Final = 1013


@dataclass(frozen=True)
class Note:
    """From the page: one of these."""

    clock: FiniteFloat | None = None
    """The page's own time. It is answered with the feeds' status."""
    drawn: str | None = None
    """It has drawn a frame of this feed."""
    view_request: ViewRequest | None = None
    command: Command | None = None


NOTES: Final = TypeAdapter(Note)


class Conversation:
    def __init__(self, socket: WebSocket, visit: Visit) -> None:
        self._socket, self._visit, self._viewer = socket, visit, visit.viewer
        # In order, and to the end: a page that leaves at once still meant what it asked.
        self._worker = ThreadPoolExecutor(1, "toolsight-page")
        self._answers: asyncio.Queue[Future[str | None]] = asyncio.Queue(WAITING_COMMANDS)

    async def run(self) -> None:
        jobs = self._listen, self._send_frames, self._answer_commands, self._check_login
        tasks = [asyncio.create_task(job()) for job in jobs]
        try:
            await next(asyncio.as_completed(tasks))
        except (InputError, ValidationError) as error:
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.close(REFUSED, str(error).partition("\n")[0][:100])
        finally:
            for task in tasks:
                task.cancel()
            self._worker.submit(self._visit.close)
            self._worker.shutdown(wait=False)
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (jpeg := message.get("bytes")) is not None:
                await asyncio.to_thread(self._visit.take_frame, jpeg)
                await self._say({"taken": True})
            else:
                await self._heed(NOTES.validate_json(message["text"]))

    async def _heed(self, note: Note) -> None:
        if note.drawn is not None:
            return self._viewer.confirm(note.drawn)
        if note.command:
            return await self._answers.put(self._worker.submit(self._visit.obey, note.command))
        if note.clock is not None:
            self._viewer.read_clock(note.clock)
        if request := note.view_request:
            if request.delay not in DELAYS_S:
                raise InputError("that delay is not offered")
            self._viewer.view_request = request
            if request.focus != webcam.KEY and (webcam_run := self._visit.release_webcam()):
                self._worker.submit(webcam_run.close)
        return await self._say(self._visit.status())

    async def _send_frames(self) -> None:
        while await self._viewer.woken.wait():
            self._viewer.woken.clear()
            for content in self._viewer.due():
                await self._send(content)

    async def _answer_commands(self) -> None:
        while True:
            problem = await asyncio.shield(asyncio.wrap_future(await self._answers.get()))
            await self._say(self._visit.status() | {"done": True, "problem": problem})

    async def _check_login(self) -> None:
        while self._socket.state.admitted():
            await asyncio.sleep(CHECK_LOGIN_EVERY_S)
        raise InputError("logged out")

    async def _say(self, content: dict[str, Any]) -> None:
        stamp = {"at": time.monotonic(), "clock_offset": self._viewer.clock_offset_s}
        await self._send(pack(content | stamp))

    async def _send(self, content: bytes) -> None:
        # Only `_listen` may find that the page has left, after the commands that it sent before.
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.send_bytes(content)


def live_routes(context: AppContext) -> APIRouter:
    router, viewers = APIRouter(), context.wall.viewers

    @router.websocket("/live")
    async def live(socket: WebSocket) -> None:
        await socket.accept()
        if len(viewers) >= MAX_VIEWERS:
            return await socket.close(TRY_LATER, f"{MAX_VIEWERS} pages are watching already")
        visit = Visit(context, socket.state.visitor)
        viewers.add(visit.viewer)
        try:
            return await Conversation(socket, visit).run()
        finally:
            viewers.discard(visit.viewer)

    @router.get("/live/models")
    def models(request: Request) -> list[str]:
        return list(context.store(request).models())

    return router
