"""The table of feeds that `live` keeps at the bottom of a terminal."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from toolsight.stream.hands.drawing import tool_title
from toolsight.stream.live.messages import FeedStatus, SinkStatus
from toolsight.stream.live.session import LiveSession
from toolsight.ui.cli.terminal import printable

REFRESH_S: Final = 1.0
HEADER: Final = (
    "feed",
    "condition",
    "network",
    "fps",
    "ms",
    "dropped",
    "outages",
    "left",
    "right",
    "",
)


@contextmanager
def status_table(session: LiveSession, visible: bool) -> Iterator[Callable[[], None]]:
    """Yields a function to call often. Messages scroll by above the table."""
    if not visible:
        yield lambda: None
        return
    from rich import console, live, text

    shown_at = 0.0

    def show() -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= REFRESH_S:
            shown_at = time.monotonic()
            lines = table_text(session.status(), session.sink_status())
            display.update(text.Text(lines, no_wrap=True, overflow="ellipsis"), refresh=True)

    terminal = console.Console(stderr=True)
    display = live.Live(console=terminal, auto_refresh=False, transient=True, redirect_stdout=False)
    with display:
        yield show


def table_text(feeds: Sequence[FeedStatus], sinks: Sequence[SinkStatus]) -> str:
    """Plain text: laying out a table with rich would cost several frames' time."""
    rows = [HEADER, *map(_row, feeds)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    troubled = [sink for sink in sinks if sink.problem or sink.dropped]
    lines += [f"{s.name}: {s.problem or 'works'}, {s.dropped} dropped" for s in troubled]
    return printable("\n".join(lines))


def _row(feed: FeedStatus) -> tuple[str, ...]:
    tools = [tool_title(hand.tool) for hand in feed.state.hands] if feed.state else ["-", "-"]
    latency = "-" if feed.latency_ms is None or not feed.fps else f"{feed.latency_ms:.1f}"
    counts = f"{feed.fps:.1f}", latency, str(feed.dropped), str(feed.outages)
    notes = [feed.reason] if feed.reason else list(feed.alerts)
    if feed.withheld:
        notes.append("hidden until the camera is back or its view is confirmed")
    if feed.case:
        notes.append(f"in a case {feed.case.name}".strip())
    return feed.name, feed.condition, feed.network or "-", *counts, *tools, ", ".join(notes)
