"""The server: the gate in front, our own routes behind it, and Gradio for the rest."""

import asyncio
import logging
import os
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from typing import Final

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request
from starlette.responses import FileResponse, JSONResponse
from starlette.staticfiles import StaticFiles

from toolsight.stream.errors import InputError, OutputError, ToolsightError, first_line
from toolsight.ui.web.access.gate import Gate
from toolsight.ui.web.access.gradio_guard import GradioGuard
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library_parts import library_routes, open_stores
from toolsight.ui.web.live.socket import MAX_MESSAGE_BYTES, live_routes
from toolsight.ui.web.live.wall import Wall
from toolsight.ui.web.models import Models
from toolsight.ui.web.page import HEAD, STATIC, build_page, theme
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving

EXPIRE_EVERY_S: Final = 300


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # An open page's event streams never end; cutting them off is no error.
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def serve(
    serving: Serving,
    listener: socket.socket,
    models: Models,
    wall: Wall,
    ready: Callable[[str], None],
) -> None:
    """Until interrupted. `ready` is given the app's address."""
    with ExitStack() as stack:
        if serving.library:
            serving.library.mkdir(parents=True, exist_ok=True)
        scratch = stack.enter_context(closing(Scratch(serving.library)))
        stores = stack.enter_context(
            closing(open_stores(serving, scratch, models, wall.cases_folder))
        )
        context = AppContext(serving, models, scratch, stores, wall)
        config = uvicorn.Config(
            Gate(_application(context, lambda: ready(_address(serving, listener))), serving),
            log_level="warning",
            server_header=False,
            ssl_certfile=serving.certificate,
            ssl_keyfile=serving.key,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        try:
            config.load()
        except (ssl.SSLError, OSError) as error:
            raise InputError(
                f"{serving.certificate} and its key cannot be used: {first_line(error)}"
            ) from error
        if stores.library:
            stores.library.resume()
        _Server(config).run([listener])


def _application(context: AppContext, ready: Callable[[], None]) -> FastAPI:
    serving, scratch = context.serving, context.scratch
    # Gradio reads a file only below this folder, and keeps nothing elsewhere.
    os.environ["GRADIO_TEMP_DIR"] = str(scratch.root)
    page = build_page(context)
    gradio = gr.mount_gradio_app(
        FastAPI(openapi_url=None),
        page,
        "/",
        root_path=serving.public_url and serving.public_url.rstrip("/"),
        footer_links=["api"],
        max_file_size=serving.max_upload_bytes,
        run_history=False,
        show_error=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
        theme=theme(),
        css_paths=sorted(STATIC.glob("*.css"), key=lambda sheet: sheet.name != "app.css"),
        head=HEAD,
    )

    async def expire() -> None:
        while True:
            await asyncio.to_thread(context.stores.expire)
            await asyncio.sleep(EXPIRE_EVERY_S)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(gradio.router.lifespan_context(gradio))
            stack.callback(asyncio.create_task(expire()).cancel)
            ready()
            yield

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.include_router(live_routes(context))
    for router in library_routes(context):
        app.include_router(router)
    app.add_route("/run", lambda _: JSONResponse(context.run))
    app.add_exception_handler(ToolsightError, _refuse)
    app.add_route("/favicon.ico", lambda _: FileResponse(STATIC / "icon.svg"))
    app.mount("/app", StaticFiles(directory=STATIC))
    argument_counts = {str(fn.api_name): len(fn.inputs) for fn in page.fns.values()}
    app.mount("", GradioGuard(gradio, scratch, argument_counts))
    return app


def _refuse(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400)


def listen(serving: Serving) -> socket.socket:
    family = socket.AF_INET6 if ":" in serving.host else socket.AF_INET
    try:
        listener = socket.create_server((serving.host, serving.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else first_line(error)
        raise OutputError(
            f"cannot serve on {serving.host}, port {serving.port} ({cause}): see --host and --port"
        ) from error
    # Each connection inherits it. Otherwise a small message may wait 40 ms for company.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(serving: Serving, listener: socket.socket) -> str:
    host = socket.gethostname() if serving.host in ("0.0.0.0", "::") else serving.host
    host = f"[{host}]" if ":" in host else host
    scheme = "https" if serving.certificate else "http"
    return serving.public_url or f"{scheme}://{host}:{listener.getsockname()[1]}"
