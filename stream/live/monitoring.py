"""`/metrics` for Prometheus and `/healthz` for a watchdog."""

import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Final, get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.process_collector import ProcessCollector
from prometheus_client.registry import Collector

from toolsight.stream.errors import OutputError, first_line
from toolsight.stream.live.messages import Condition
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import parse_metrics_address

STUCK_AFTER_S: Final = 5.0
FEED_METRICS: Final[tuple[tuple[Any, str, str], ...]] = (
    (CounterMetricFamily, "frames", "Frames analysed"),
    (CounterMetricFamily, "dropped", "Frames dropped to keep up"),
    (CounterMetricFamily, "outages", "Gaps in the timeline"),
    (GaugeMetricFamily, "fps", "Frames analysed in a second, lately"),
)


class _Metrics(Collector):
    def __init__(self, session: LiveSession) -> None:
        self._session = session

    def collect(self) -> Iterator[Metric]:
        feeds, sinks = self._session.status(), self._session.sink_status()
        for family, field, about in FEED_METRICS:
            metric = family(f"toolsight_feed_{field}", about, labels=["feed"])
            for feed in feeds:
                metric.add_metric([feed.name], getattr(feed, field))
            yield metric
        conditions = _gauge("feed_condition", "1 for the feed's condition", "feed", "condition")
        alerts = _gauge("feed_picture_faults", "Picture faults that last now", "feed")
        latency = _gauge(
            "feed_latency_seconds", "Decoded frame to causal state", "feed", "quantile"
        )
        for feed in feeds:
            alerts.add_metric([feed.name], len(feed.alerts))
            for condition in get_args(Condition):
                conditions.add_metric([feed.name, condition], feed.condition == condition)
            for quantile, ms in ("0.5", feed.latency_ms), ("0.99", feed.latency_p99_ms):
                if ms is not None:
                    latency.add_metric([feed.name, quantile], ms / 1000)
        working = _gauge("sink_up", "1 while the sink works", "sink")
        lost = CounterMetricFamily("toolsight_sink_dropped", "Results dropped", labels=["sink"])
        for sink in sinks:
            working.add_metric([sink.name], not sink.problem)
            lost.add_metric([sink.name], sink.dropped)
        yield from (conditions, alerts, latency, working, lost)


def _gauge(name: str, about: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"toolsight_{name}", about, labels=labels)


def problems_of(session: LiveSession) -> list[str]:
    stuck = ["detection is stuck"] * (time.monotonic() - session.ticked_at > STUCK_AFTER_S)
    feeds = [
        f"{feed.name} is {feed.condition}"
        for feed in session.status()
        if feed.condition not in ("up", "ended")
    ]
    return stuck + feeds + [f"{s.name}: {s.problem}" for s in session.sink_status() if s.problem]


@contextmanager
def monitoring(address: str, session: LiveSession) -> Iterator[None]:
    host, port = parse_metrics_address(address)
    registry = CollectorRegistry()
    registry.register(_Metrics(session))
    ProcessCollector(registry=registry)

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(HTTPStatus.OK, CONTENT_TYPE_PLAIN_0_0_4, generate_latest(registry))
            elif path == "/healthz":
                problems = problems_of(session)
                status = HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK
                body = json.dumps({"healthy": not problems, "problems": problems})
                self._answer(status, "application/json", body.encode())
            else:
                self._answer(HTTPStatus.NOT_FOUND, "text/plain", b"try /metrics or /healthz\n")

        def _answer(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object, **__: object) -> None:
            pass

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: object, **__: object) -> None:
            """A client that hangs up is no news."""

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise OutputError(f"metrics cannot be served on {address}: {first_line(error)}") from error
    with server:
        threading.Thread(
            None, server.serve_forever, "toolsight-metrics", [0.1], daemon=True
        ).start()
        try:
            yield
        finally:
            server.shutdown()
