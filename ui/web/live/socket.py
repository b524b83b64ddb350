"""The one WebSocket of a page. static/connection.js is its other end."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import TypeAdapter, ValidationError

from toolsight.stream.errors import InputError
from toolsight.ui.web.live.tracks import DELAYS_S
from toolsight.ui.web.live.viewer import Viewer, ViewRequest, pack
from toolsight.ui.web.live.wall import Wall
from toolsight.ui.web.live.webcam import Webcam

MAX_MESSAGE_BYTES: Final = 2 << 20
MAX_VIEWERS: Final = 100
STATUS_EVERY_S: Final = 0.5
REFUSED: Final = 1008
TRY_LATER: Final = 1013


@dataclass(frozen=True)
class Note:
    """From the page: what it wants to see, or that it has drawn a frame of a feed."""

    view_request: ViewRequest | None = None
    drawn: int | None = None


def live_routes(wall: Wall) -> APIRouter:
    router, notes = APIRouter(), TypeAdapter(Note)

    async def listen(socket: WebSocket, viewer: Viewer) -> None:
        webcam = Webcam(wall.detector, wall.smoothing.method)
        while (message := await socket.receive())["type"] == "websocket.receive":
            if (jpeg := message.get("bytes")) is not None:
                await socket.send_bytes(
                    await asyncio.to_thread(webcam.answer, jpeg, viewer.view_request)
                )
            elif (note := notes.validate_json(message["text"])).drawn is not None:
                viewer.confirm(note.drawn)
            elif note.view_request and note.view_request.delay in DELAYS_S:
                viewer.view_request = note.view_request
            else:
                raise InputError("that delay is not offered")

    async def send_frames(socket: WebSocket, viewer: Viewer) -> None:
        while await viewer.woken.wait():
            viewer.woken.clear()
            for content in viewer.due():
                await socket.send_bytes(content)

    async def send_status(socket: WebSocket, viewer: Viewer) -> None:
        while socket.state.admitted():
            feeds = wall.status()
            for number, feed in enumerate(feeds):
                feed["dropped"] += viewer.skipped[number]
                feed["latency_ms"] = viewer.latency_ms.get(number)
            await socket.send_bytes(pack({"status": feeds}))
            await asyncio.sleep(STATUS_EVERY_S)
        raise InputError("logged out")

    @router.websocket("/live")
    async def live(socket: WebSocket) -> None:
        await socket.accept()
        if len(wall.viewers) >= MAX_VIEWERS:
            return await socket.close(TRY_LATER, f"{MAX_VIEWERS} pages are watching already")
        viewer = Viewer()
        wall.viewers.add(viewer)
        tasks = [
            asyncio.create_task(job(socket, viewer)) for job in (listen, send_frames, send_status)
        ]
        try:
            await next(asyncio.as_completed(tasks))
        except (InputError, ValidationError) as error:
            with suppress(WebSocketDisconnect, RuntimeError):
                await socket.close(REFUSED, str(error).partition("\n")[0])
        except (WebSocketDisconnect, RuntimeError):  # The page left while it was being sent to.
            pass
        finally:
            wall.viewers.discard(viewer)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        return None

    return router
