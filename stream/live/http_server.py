"""`/metrics` for Prometheus, `/healthz` for a watchdog, and commands for those with the token."""

import hmac
import json
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest

from toolsight.stream.errors import OutputError, SettingsError, ToolsightError, first_line
from toolsight.stream.live.commands import MAX_BODY_BYTES, run_command
from toolsight.stream.live.monitoring import problems_of, registry_for
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import TOKEN_VARIABLE, parse_metrics_address


class _Handler(BaseHTTPRequestHandler):
    timeout = 5

    def __init__(
        self, session: LiveSession, registry: CollectorRegistry, token: str, *request: Any
    ) -> None:
        self._session, self._registry, self._token = session, registry, token
        super().__init__(*request)

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._answer(HTTPStatus.OK, CONTENT_TYPE_PLAIN_0_0_4, generate_latest(self._registry))
        elif path == "/healthz":
            problems = problems_of(self._session)
            status = HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK
            self._answer_json(status, {"healthy": not problems, "problems": problems})
        else:
            self._answer(HTTPStatus.NOT_FOUND, "text/plain", b"try /metrics or /healthz\n")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not (length.isdecimal() and len(length) < 10):
            return self._refuse(HTTPStatus.LENGTH_REQUIRED, "send a Content-Length")
        # Read first: closing a socket with unread data would cut off the answer.
        body = self.rfile.read(min(int(length), MAX_BODY_BYTES + 1))
        parts = self.path.partition("?")[0].split("/")
        given = self.headers.get("Authorization", "").encode()
        if not self._token:
            self._refuse(HTTPStatus.FORBIDDEN, f"commands need --control and {TOKEN_VARIABLE}")
        elif not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            self._refuse(HTTPStatus.UNAUTHORIZED, "send the header Authorization: Bearer TOKEN")
        elif len(parts) != 4 or parts[1] != "feeds":
            self._refuse(HTTPStatus.NOT_FOUND, "post to /feeds/FEED/COMMAND")
        else:
            self._obey(unquote(parts[2]), parts[3], body)
        return None

    def _obey(self, feed: str, command: str, body: bytes) -> None:
        try:
            answer = run_command(self._session, feed, command, body)
        except ToolsightError as error:
            is_unknown = isinstance(error, SettingsError)
            self._refuse(HTTPStatus.NOT_FOUND if is_unknown else HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._answer_json(HTTPStatus.OK, {"ok": True} | answer)

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self._answer_json(status, {"ok": False, "error": why})

    def _answer_json(self, status: HTTPStatus, content: object) -> None:
        self._answer(status, "application/json", json.dumps(content).encode())

    def _answer(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def serving(address: str, session: LiveSession, token: str) -> Iterator[None]:
    """Without a token, it takes no commands."""
    host, port = parse_metrics_address(address)

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: object, **__: object) -> None:
            """A client that hangs up is no news."""

    try:
        server = Server((host, port), partial(_Handler, session, registry_for(session), token))
    except OSError as error:
        raise OutputError(f"metrics cannot be served on {address}: {first_line(error)}") from error
    with server:
        threading.Thread(None, server.serve_forever, "toolsight-http", [0.1], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
