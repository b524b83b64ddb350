"""Every request passes here first: which site it is from, and whether its sender has logged in."""

import hashlib
import secrets
from typing import Final
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolsight.ui.web.access.accounts import Accounts, user_of
from toolsight.ui.web.access.bodies import read_body
from toolsight.ui.web.rendering import render
from toolsight.ui.web.settings import Serving, is_loopback

MAX_LOGIN_BYTES: Final = 4096
KEPT_COOKIE_S: Final = 400 * 24 * 3600
"""The longest that browsers allow."""
HEADERS: Final = {
    # The browser itself refuses any other host. Gradio needs inline scripts and eval.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'self'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Asks nginx to pass progress events on as they come.
    "X-Accel-Buffering": "no",
}


class Gate:
    """Leaves in the request's state `visitor`, a name for the sender's files; `user`, the name
    that they logged in with; and `admitted()`, which says whether they still are.
    """

    def __init__(self, app: ASGIApp, serving: Serving) -> None:
        self._app, self._serving = app, serving
        kept_logins = serving.state_files(f"logins-{serving.port}.json")[0]
        self._accounts = serving.users and Accounts(serving.users, kept_logins)
        # A cookie is sent to every port of its host.
        self._cookie = f"toolsight-{serving.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["path"].startswith(f"{self._serving.path_prefix}/"):
            scope["path"] = scope["path"].removeprefix(self._serving.path_prefix)
        connection = HTTPConnection(scope)
        token, new_token = connection.cookies.get(self._cookie, ""), ""
        if not token and not self._accounts and scope["path"] in ("/", "/config"):
            token = new_token = secrets.token_urlsafe()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == "/":
                    # The back button must not bring back a page after its login has ended.
                    headers["Cache-Control"] = "no-store"
                if new_token:
                    headers.append("Set-Cookie", self._cookie_header(connection, new_token))
            await send(message)

        def admitted() -> bool:
            return not self._accounts or self._accounts.admits(token)

        answer: ASGIApp = self._app
        refusal = self._refusal(connection)
        if scope["type"] == "websocket":
            if refusal or not admitted():
                answer = WebSocketClose()
        elif refusal:
            answer = PlainTextResponse(refusal, 403)
        elif self._accounts:
            request = Request(scope, receive)
            answer = await self._before_login(self._accounts, request, token) or answer
        connection.state.visitor = hashlib.sha256(token.encode()).hexdigest()[:32]
        connection.state.user = user_of(token) if self._accounts else ""
        connection.state.admitted = admitted
        return await answer(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> str | None:
        headers, host = connection.headers, connection.headers.get("host", "")
        if not self._accounts:
            # Another name is a proxy, or a site that points its own name at this machine.
            proxied = any(name.startswith(("x-forwarded-", "forwarded")) for name in headers)
            if proxied or not is_loopback(_host_name(host)):
                return "Without a login, toolsight answers only on its own machine's localhost."
        own = {host, headers.get("x-forwarded-host"), urlsplit(self._serving.public_url or "")[1]}
        origin = headers.get("origin")
        # Pictures and videos are fetched without an Origin; a link from elsewhere is welcome.
        embedded = headers.get("sec-fetch-dest", "document") != "document"
        if (origin and (origin.partition("://")[2] or "null") not in own) or (
            embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        ):
            return "Pages of other sites may not use toolsight. Behind a proxy, set --public-url."
        return None

    async def _before_login(
        self, accounts: Accounts, request: Request, token: str
    ) -> Response | None:
        """None lets the request through."""
        call = request.method, request.scope["path"]
        if call == ("POST", "/login"):
            return await self._log_in(accounts, request)
        if call == ("POST", "/logout"):
            accounts.log_out(token)
            return RedirectResponse("./", 303, {"Clear-Site-Data": '"cache"'})
        if call == ("GET", "/login"):
            return RedirectResponse("./", 303)
        if accounts.admits(token, in_use=call != ("GET", "/run")):
            return None
        if call == ("GET", "/"):
            return HTMLResponse(render("login.html", error=None), 401)
        return JSONResponse({"detail": "Log in first."}, 401)

    async def _log_in(self, accounts: Accounts, request: Request) -> Response:
        form = parse_qs((await read_body(request, MAX_LOGIN_BYTES) or b"").decode(errors="replace"))
        name, password = (form.get(field, [""])[0] for field in ("username", "password"))
        address = request.client.host if request.client else ""
        kept = "keep" in form
        if accounts.must_wait(address):
            return HTMLResponse(render("login.html", error="Too many tries. Wait a minute."), 429)
        if (token := accounts.log_in(name, password, address, kept)) is None:
            return HTMLResponse(render("login.html", error="Wrong name or password."), 401)
        # gradio_client takes a redirect for a failure, so only a browser gets one.
        status = 303 if "text/html" in request.headers.get("accept", "") else 200
        cookie = self._cookie_header(request, token)
        if kept:
            cookie += f"; Max-Age={KEPT_COOKIE_S}"
        return Response(None, status, {"Location": "./", "Set-Cookie": cookie})

    def _cookie_header(self, connection: HTTPConnection, token: str) -> str:
        secure = (self._serving.public_url or connection.scope["scheme"]).startswith("https")
        path = self._serving.path_prefix or "/"
        return f"{self._cookie}={token}; Path={path}; HttpOnly; SameSite=Lax{'; Secure' * secure}"


def _host_name(host: str) -> str:
    return (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()
