"""What to watch and where results go. Nothing heavy is imported here."""

import math
import os
import platform
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal, get_args
from urllib.parse import unquote

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.live.addresses import VARIABLE, Url, expand, parse_url
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.view import View

Record = Literal["always", "cases"]

DEFAULT_TIMEOUT_S: Final = 3.0
DEFAULT_SEGMENT_MINUTES: Final = 10.0
MAX_DELAY_S: Final = 30.0
MAX_FEEDS: Final = 256
TOKEN_VARIABLE: Final = "TOOLSIGHT_CONTROL_TOKEN"
SHORTEST_TOKEN: Final = 16
LOOPBACK: Final = "127.0.0.1"
BROKER_PORTS: Final = {"mqtt": 1883, "mqtts": 8883}
STANDARD_OUTPUT: Final = Path("-")
STANDARD_OUTPUT_NAME: Final = "standard output"
NAME: Final = re.compile(r"(?![ .-])[^=@]{1,48}(?<![ .])")
JOINERS: Final = re.compile("[\u200c\u200d]")
"""Unprintable to Python, but part of Persian words and of emoji."""
NOT_IN_FILE_NAMES: Final = re.compile(r'[\\/:*?"<>|]')
CAMERA_SCHEMES: Final = (
    *("rtsp", "rtsps", "srt", "http", "https", "rtmp", "rtmps", "rtmpt", "rtmpts"),
    *("udp", "rtp", "srtp", "tcp", "tls", "mmsh", "mmst", "ftp"),
)


@dataclass(frozen=True)
class LocalCamera:
    wanted: str
    """An index, a device's path, or part of its name."""

    def __str__(self) -> str:
        return f"camera:{self.wanted}"


Origin = Url | LocalCamera | Path


@dataclass(frozen=True)
class FeedSettings:
    name: str
    origin: Origin
    view: View = field(default_factory=View)
    timeout_s: float = DEFAULT_TIMEOUT_S
    """A camera that is silent for this long is down. Too short, and a slow one never connects."""
    loop: bool = False
    """Replay a file again and again."""
    ca_file: Path | None = None
    """Certificates to trust instead of the system's."""
    ffmpeg: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Options for FFmpeg's reader, which override ours."""
    detection: Detection = field(default_factory=Detection)

    def __post_init__(self) -> None:
        if not (NAME.fullmatch(self.name) and JOINERS.sub("", self.name).isprintable()):
            raise SettingsError(
                "a feed's name has 1 to 48 characters, no = or @, no dot at either end, "
                "and no dash at its start"
            )
        check_positive("the timeout", self.timeout_s, 3600)
        check_certificates(self.ca_file)

    @property
    def is_replay(self) -> bool:
        return isinstance(self.origin, Path) and self.origin.suffix.lower() != ".sdp"

    @property
    def file_name(self) -> str:
        """The name as any file system takes it."""
        return NOT_IN_FILE_NAMES.sub("_", self.name)


@dataclass(frozen=True)
class Outputs:
    out: Path | None = None
    """Gets a folder for each feed, with results and recordings."""
    video: bool = True
    segment_minutes: float = DEFAULT_SEGMENT_MINUTES
    keep_hours: float | None = None
    """Recordings that are older are deleted."""
    keep_gb: float | None = None
    """The oldest recordings are deleted once all feeds' together take more."""
    jsonl: Path | None = None
    events: Path | None = None
    mqtt: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    metrics: str | None = None
    """A port on loopback, or `host:port`."""
    record: Record = "always"
    """With "cases", no video is kept but each case's clip."""
    annotate: bool = False
    """Also record a video with the boxes drawn in."""
    find_cases: bool = True
    """At idle gaps. Otherwise there are only the cases that someone starts."""
    library: Path | None = None
    """Gets a results folder for each case. By default, `cases` in `out`."""
    control: bool = False
    """Take commands from the broker, and on the metrics port from those who know the token."""
    keep_results: bool = True
    """Otherwise a feed's own results only serve to cut cases from, and go after a day."""

    @property
    def cases_folder(self) -> Path | None:
        return self.library or (self.out and self.out / "cases")

    @property
    def token(self) -> str:
        """Blank unless commands are taken by HTTP."""
        return os.environ.get(TOKEN_VARIABLE, "").strip() if self.control else ""

    def __post_init__(self) -> None:
        check_positive("--segment-minutes", self.segment_minutes)
        if self.record not in get_args(Record):
            raise SettingsError(f"record is 'always' or 'cases', not {self.record!r}")
        limits = {"--keep-hours": self.keep_hours, "--keep-gb": self.keep_gb}
        for option, limit in limits.items():
            if limit is not None:
                check_positive(option, limit)
        given = limits | {"--annotate": self.annotate, "--record cases": self.record == "cases"}
        for option in filter(given.get, given):
            if not (self.out and self.video):
                raise SettingsError(f"{option} applies to recordings: it needs --out, with video")
        if self.library and not self.out:
            raise SettingsError("cases are cut from a feed's files: a library needs --out")
        if self.control and not (self.mqtt or (self.metrics and self.token)):
            raise SettingsError(f"--control needs --mqtt, or --metrics and {TOKEN_VARIABLE}")
        if 0 < len(self.token) < SHORTEST_TOKEN:
            raise SettingsError(f"{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} characters")
        if self.mqtt is not None:
            parse_broker(self.mqtt)
        if self.metrics is not None:
            parse_metrics_address(self.metrics)
        check_certificates(self.ca_file)


def tidy_name(text: str) -> str:
    """One spelling for accents and spaces, however the name was typed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def check_positive(what: str, value: float, most: float = math.inf) -> None:
    if not 0 < value <= most:
        limit = f" and at most {most:g}" * (most < math.inf)
        raise SettingsError(f"{what} must be more than 0{limit}, not {value:g}")


def check_delay(delay_s: float) -> None:
    if not 0 <= delay_s <= MAX_DELAY_S:
        raise SettingsError(f"a live feed has no end: its delay must be 0 to {MAX_DELAY_S:g} s")


def check_certificates(file: Path | None) -> None:
    if file and not file.is_file():
        raise InputError(f"{file}: no such file of certificates")


def parse_broker(text: str) -> tuple[Url, str]:
    """The broker, and the topic under which all is published."""
    url = parse_url(text)
    if url is None or url.scheme not in BROKER_PORTS or not url.host or url.port == 0:
        raise SettingsError("a broker's address is mqtt[s]://[user:password@]host[:port][/topic]")
    # With the machine's name, so that two machines on one broker keep their own status.
    topic = unquote(url.rest).strip("/") or f"toolsight/{platform.node()}"
    if re.search(r"[#+?]|^\$", topic) or not topic.isprintable():
        raise SettingsError("the broker's topic must not hold # + or ?, nor begin with $")
    return url, topic


def parse_metrics_address(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    if not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise SettingsError(f"--metrics takes a port or host:port, not {text!r}")
    return host.strip("[]") or LOOPBACK, int(port)


def parse_origin(text: str, folder: Path = Path()) -> Origin:
    """A URL, a local camera (`0`, `/dev/video0`, `camera:NAME`), or a file under `folder`."""
    if url := parse_url(text):
        if url.scheme not in CAMERA_SCHEMES:
            raise SettingsError(
                f"{url.scheme}:// cannot be read: use one of {', '.join(CAMERA_SCHEMES)}"
            )
        return url
    typed = text.strip()
    text = expand(typed) if VARIABLE.fullmatch(typed) else typed
    if re.fullmatch(r"[0-9]{1,3}|/dev/(video|v4l/).+", text):
        return LocalCamera(text)
    if text.lower().startswith("camera:") and "@" not in text.removeprefix("camera:@device"):
        return LocalCamera(text.partition(":")[2].strip())
    path = folder / os.path.expanduser(text)  # noqa: PTH111 (Path's raises for an unknown user)
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
        return path
    # What is not a file may be a mistyped address, with its password.
    shown = "a source" if re.search(r"[@?=]|:(?!\\)", typed) or not typed else typed
    raise InputError(f"{shown} is not a file, a camera's number or a URL such as rtsp://host/path")
