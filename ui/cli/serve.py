"""toolsight serve"""

import gc
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.live import settings as live_defaults
from toolsight.stream.live.feed_list import list_feeds
from toolsight.stream.live.settings import Outputs, check_delay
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
from toolsight.stream.settings.view import View
from toolsight.ui.cli import live, options
from toolsight.ui.cli.terminal import say
from toolsight.ui.web.access.users import Users
from toolsight.ui.web.settings import LOGIN_VARIABLE, Serving, is_loopback

FEEDS_IN_LIBRARY: Final = ".feeds"

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(metavar="N")] = Serving.port,
    sources: Annotated[
        list[str] | None,
        typer.Option(
            "--source",
            metavar="[NAME=]URL",
            help="A camera, video or feeds file, as for `live`. May be repeated.",
        ),
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A library that lasts, shared by all users.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but this machine's own needs a login.")
    ] = Serving.host,
    login: Annotated[
        str | None, typer.Option(metavar="NAME:PASSWORD", envvar=LOGIN_VARIABLE, help="One user.")
    ] = None,
    users: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A NAME:PASSWORD on each line.")
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="PEM", help="Serve HTTPS, which a remote webcam needs.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate's key.")] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The app's address behind a reverse proxy.")
    ] = None,
    max_upload_gb: Annotated[float, typer.Option(help="For each file.")] = Serving.max_upload_gb,
    model: options.ModelOption = None,
    circle_model: Annotated[Path | None, typer.Option(help="Default: the bundled one.")] = None,
    distortion_model: Annotated[Path | None, typer.Option(help="Default: the bundled one.")] = None,
    device: options.DeviceOption = DEFAULT_DEVICE,
    network: options.NetworkOption = DEFAULT_NETWORK,
    looks: options.LooksOption = None,
    smoother: options.SmootherOption = DEFAULT_SMOOTHER,
    delay: Annotated[
        str,
        typer.Option(metavar="SECONDS", help="The feeds' look-ahead. A page can change its own."),
    ] = str(DEFAULT_LIVE_DELAY_S),
    out: live.OutOption = None,
    no_video: live.NoVideoOption = False,
    segment_minutes: live.SegmentOption = live_defaults.DEFAULT_SEGMENT_MINUTES,
    keep_hours: live.KeepHoursOption = None,
    keep_gb: live.KeepGbOption = None,
    record: live.RecordOption = "always",
    annotate: live.AnnotateOption = False,
    find_cases: live.FindCasesOption = True,
    jsonl: live.JsonlOption = None,
    events: live.EventsOption = None,
    mqtt: live.MqttOption = None,
    metrics: live.MetricsOption = None,
    control: live.ControlOption = False,
    mirror: options.MirrorOption = False,
    crop: options.CropOption = None,
    mask: options.MaskOption = None,
    hands_only: options.HandsOnlyOption = False,
    health: options.HealthOption = False,
    timeout: live.TimeoutOption = live_defaults.DEFAULT_TIMEOUT_S,
    ca_file: live.CaFileOption = None,
    loop: live.LoopOption = False,
) -> None:
    """The web app: watch feeds, and analyse, correct, teach and compare recordings.

    The options from --out on are those of `live`, and apply to the feeds of --source alone.
    """
    allowed = Users(login, users) if login or users else None
    serving = Serving(host, port, allowed, public_url, certificate, key, results, max_upload_gb)
    smoothing = Smoothing(smoother, parse_delay(delay))
    check_delay(smoothing.delay_s)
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
        control=control,
    )
    view = options.view_from(mirror, crop, mask, hands_only)
    detection = Detection(network, parse_looks(looks))
    if not sources and (outputs != Outputs() or view != View() or health or loop):
        raise SettingsError("the options from --out on apply to feeds: add --source")
    # A file that only a page shows would be over before anyone looks.
    loop = loop or outputs == Outputs()
    feeds = sources and list_feeds(
        sources, view=view, timeout_s=timeout, loop=loop, ca_file=ca_file, detection=detection
    )
    if feeds and results:
        outputs = _with_library(outputs, results)
    # Collecting the imports' many objects would slow the start, and later hold up frames.
    gc.disable()
    from toolsight.stream.live.factory import live_session
    from toolsight.ui.web import server
    from toolsight.ui.web.live.choices import Choices
    from toolsight.ui.web.live.wall import Wall
    from toolsight.ui.web.models import Models

    gc.freeze()
    gc.enable()
    _stop_cleanly_on_signals()
    if not (certificate or public_url or is_loopback(host)):
        say("warning: without --certificate, passwords and video cross the network unencrypted")
    with suppress(KeyboardInterrupt), server.listen(serving) as listener:
        models = Models(model, circle_model, distortion_model, device, network)
        session = None
        if feeds:
            session = live_session(feeds, smoothing, outputs, health=health, detector=models.hands)
        choices = Choices(serving.state_files("live-tab.json") if feeds else ())
        with Wall(
            models.hands, smoothing, detection, session, choices, outputs.cases_folder
        ) as wall:
            server.serve(serving, listener, models, wall, _announce)
    live.leave(0)


def _with_library(outputs: Outputs, library: Path) -> Outputs:
    """Cases go into it. Without --out, the only video stored is of cases that a person starts."""
    if outputs.out:
        return replace(outputs, library=library)
    out = library / FEEDS_IN_LIBRARY
    record = "cases" if outputs.video else outputs.record
    return replace(
        outputs, out=out, library=library, record=record, find_cases=False, keep_results=False
    )


def _stop_cleanly_on_signals() -> None:
    """Uvicorn raises a signal again once it has stopped; unhandled, it would leave files behind."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _announce(url: str) -> None:
    say(f"Open {url} (Ctrl+C stops it)")
