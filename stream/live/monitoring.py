"""A session's metrics for Prometheus, and its problems for a watchdog."""

import time
from collections.abc import Iterator
from typing import Any, Final, get_args

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.process_collector import ProcessCollector
from prometheus_client.registry import Collector

from toolsight.stream.live.messages import Condition, FeedStatus
from toolsight.stream.live.session import LiveSession

STUCK_AFTER_S: Final = 5.0
FEED_METRICS: Final[tuple[tuple[Any, str, str], ...]] = (
    (CounterMetricFamily, "frames", "Frames analysed"),
    (CounterMetricFamily, "dropped", "Frames dropped to keep up"),
    (CounterMetricFamily, "outages", "Gaps in the timeline"),
    (GaugeMetricFamily, "fps", "Frames analysed in a second, lately"),
    (GaugeMetricFamily, "withheld", "1 while a camera with masks may have moved"),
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
        faults = _gauge("feed_picture_fault", "1 for each fault that lasts", "feed", "fault")
        networks = _gauge("feed_network", "1 for the network in use", "feed", "network")
        misfits = _gauge("feed_model_misfit", "1 while the fast network does not fit", "feed")
        cases = _gauge("feed_case_open", "1 during a case", "feed")
        for feed in feeds:
            alerts.add_metric([feed.name], len(feed.faults))
            misfits.add_metric([feed.name], feed.fits is False)
            cases.add_metric([feed.name], feed.case is not None)
            for fault in set(feed.faults):
                faults.add_metric([feed.name, fault], 1)
            for network in "fast", "general":
                networks.add_metric([feed.name, network], feed.network == network)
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
        yield from (conditions, alerts, faults, networks, misfits, cases, latency, working, lost)


def _gauge(name: str, about: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"toolsight_{name}", about, labels=labels)


def registry_for(session: LiveSession) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Metrics(session))
    ProcessCollector(registry=registry)
    return registry


def problems_of(session: LiveSession) -> list[str]:
    stuck = ["detection is stuck"] * (time.monotonic() - session.ticked_at > STUCK_AFTER_S)
    feeds = [problem for feed in session.status() for problem in _problems_of_feed(feed)]
    return stuck + feeds + [f"{s.name}: {s.problem}" for s in session.sink_status() if s.problem]


def _problems_of_feed(feed: FeedStatus) -> Iterator[str]:
    if feed.condition not in ("up", "ended"):
        yield f"{feed.name} is {feed.condition}"
    for fault in feed.faults:
        if fault != feed.condition:
            yield f"{feed.name} has the picture fault {fault}"
    if feed.fits is False and feed.network == "fast":
        yield f"the model does not fit {feed.name}"
