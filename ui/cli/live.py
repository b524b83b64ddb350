"""toolsight live"""

import gc
import math
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from toolsight.stream.live import settings as live_defaults
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import (
    STANDARD_OUTPUT,
    STANDARD_OUTPUT_NAME,
    TOKEN_VARIABLE,
    Outputs,
    Record,
    check_delay,
    check_positive,
)
from toolsight.stream.live.sources import blocked_readers
from toolsight.stream.settings.analysis import parse_time
from toolsight.stream.settings.detection import (
    DEFAULT_DEVICE,
    DEFAULT_NETWORK,
    Detection,
    parse_looks,
)
from toolsight.stream.settings.smoothing import (
    DEFAULT_LIVE_DELAY_S,
    DEFAULT_SMOOTHER,
    Smoothing,
    parse_delay,
)
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import say

if TYPE_CHECKING:
    from toolsight.stream.live.session import LiveSession

app = typer.Typer()

OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Gets results and recordings.")
]
NoVideoOption = Annotated[bool, typer.Option("--no-video", help="Record no video in --out.")]
SegmentOption = Annotated[
    float, typer.Option("--segment-minutes", metavar="N", help="The length of each recording.")
]
KeepHoursOption = Annotated[
    float | None, typer.Option("--keep-hours", metavar="N", help="Delete older recordings.")
]
KeepGbOption = Annotated[
    float | None,
    typer.Option("--keep-gb", metavar="N", help="Delete the oldest recordings beyond this size."),
]
JsonlOption = Annotated[
    Path | None, typer.Option("--jsonl", metavar="FILE|-", help="A line per frame and delay.")
]
EventsOption = Annotated[
    Path | None, typer.Option("--events", metavar="FILE|-", help="A line per event.")
]
MqttOption = Annotated[
    str | None,
    typer.Option("--mqtt", metavar="URL", help="mqtt[s]://[user:password@]host[:port][/topic]"),
]
MetricsOption = Annotated[
    str | None,
    typer.Option("--metrics", metavar="[HOST:]PORT", help="Serve /metrics and /healthz."),
]
CaFileOption = Annotated[
    Path | None,
    typer.Option("--ca-file", metavar="PEM", help="Certificates to trust: cameras' and broker's."),
]
TimeoutOption = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", help="A camera silent this long is down.")
]
LoopOption = Annotated[bool, typer.Option("--loop", help="Replay files again and again.")]
RecordOption = Annotated[
    Record, typer.Option("--record", help="With cases, keep no video but each case's clip.")
]
AnnotateOption = Annotated[
    bool, typer.Option("--annotate", help="Also record a video with the boxes drawn in.")
]
FindCasesOption = Annotated[
    bool, typer.Option("--find-cases/--no-find-cases", help="Begin and end cases at idle gaps.")
]
ControlOption = Annotated[
    bool,
    typer.Option("--control", help=f"Take commands by MQTT, and by HTTP with ${TOKEN_VARIABLE}."),
]


@app.command()
def live(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A URL, a camera's number, camera:NAME or a video file, each optionally after "
            "NAME=; or a .toml file of feeds. ${VARIABLE} is read from the environment.",
        ),
    ],
    delay: Annotated[
        str, typer.Option(metavar="SECONDS", help="Of the look-ahead state; 0 is causal only.")
    ] = str(DEFAULT_LIVE_DELAY_S),
    duration: Annotated[
        str | None, typer.Option(metavar="SECONDS", help="Stop after this long; also h:mm:ss.")
    ] = None,
    out: OutOption = None,
    no_video: NoVideoOption = False,
    segment_minutes: SegmentOption = live_defaults.DEFAULT_SEGMENT_MINUTES,
    keep_hours: KeepHoursOption = None,
    keep_gb: KeepGbOption = None,
    record: RecordOption = "always",
    annotate: AnnotateOption = False,
    find_cases: FindCasesOption = True,
    library: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets the cases. Default: cases in --out.")
    ] = None,
    jsonl: JsonlOption = None,
    events: EventsOption = None,
    mqtt: MqttOption = None,
    metrics: MetricsOption = None,
    control: ControlOption = False,
    smoother: options.SmootherOption = DEFAULT_SMOOTHER,
    model: options.ModelOption = None,
    device: options.DeviceOption = DEFAULT_DEVICE,
    network: options.NetworkOption = DEFAULT_NETWORK,
    looks: options.LooksOption = None,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
    hands_only: options.HandsOnlyOption = False,
    confirm_view: Annotated[
        bool,
        typer.Option("--confirm-view", help="The masks are right for the cameras as they are."),
    ] = False,
    health: options.HealthOption = False,
    timeout: TimeoutOption = live_defaults.DEFAULT_TIMEOUT_S,
    ca_file: CaFileOption = None,
    loop: LoopOption = False,
) -> None:
    """Cameras to states, events and recordings, until it is stopped."""
    smoothing = Smoothing(smoother, parse_delay(delay))
    check_delay(smoothing.delay_s)
    duration_s = parse_time(duration) if duration else math.inf
    check_positive("--duration", duration_s)
    outputs = Outputs(
        out,
        not no_video,
        segment_minutes,
        keep_hours,
        keep_gb,
        jsonl,
        events,
        mqtt,
        ca_file,
        metrics,
        record,
        annotate,
        find_cases,
        library,
        control,
    )
    view = options.view_from(mirror, crop, mask, hands_only)
    detection = Detection(network, parse_looks(looks))
    feeds = list_feeds(
        sources, view=view, timeout_s=timeout, loop=loop, ca_file=ca_file, detection=detection
    )
    from toolsight.stream.live.factory import live_session

    session = live_session(feeds, smoothing, outputs, health=health, model=model, device=device)
    for settings in feeds if confirm_view else ():
        session.confirm_view(settings.name)
    favour_latency()
    with _stop_signals() as signals, session:
        _attend(session, outputs, time.monotonic() + duration_s, signals)
    for feed in session.status():
        counts = f"{feed.frames} frames, {feed.dropped} dropped, {feed.outages} outages"
        say(f"{feed.name}: {counts}" + f", {feed.network} network" * bool(feed.network))
    if failures := session.failures:
        say("\n".join(f"error: {failure}" for failure in failures))
    leave(1 if failures else 0)


def leave(status: int) -> NoReturn:
    """Exits after a session has ended, without waiting for cameras that do not answer."""
    if blocked_readers.any_left():
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    raise typer.Exit(status)


def _attend(session: "LiveSession", outputs: Outputs, until: float, signals: list[int]) -> None:
    from toolsight.ui.cli.live_table import status_table

    prints = STANDARD_OUTPUT in (outputs.jsonl, outputs.events)
    wanted = {outputs.jsonl, outputs.events, outputs.out, outputs.mqtt, outputs.metrics}
    only_prints = wanted <= {STANDARD_OUTPUT, None}
    visible = sys.stderr.isatty() and not (prints and sys.stdout.isatty())
    with status_table(session, visible) as show:
        while not (signals or session.wait(min(0.1, until - time.monotonic()))):
            broken = [sink.name for sink in session.sink_status() if sink.problem]
            if time.monotonic() >= until or (only_prints and STANDARD_OUTPUT_NAME in broken):
                return
            show()


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Notes them. A handler that did more could interrupt a thread that holds a lock."""
    received: list[int] = []
    numbers = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    # nohup has asked for SIGHUP to be ignored.
    numbers = [n for n in numbers if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    earlier = [signal.signal(n, lambda number, _: received.append(number)) for n in numbers]
    try:
        yield received
    finally:
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)


def favour_latency() -> None:
    """No frame should wait for a sink to yield the interpreter, nor for a full collection."""
    sys.setswitchinterval(0.001)
    gc.freeze()
