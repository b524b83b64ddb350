"""Opens a camera with the least delay that FFmpeg allows, and words its failures."""

import errno
import logging
import ssl
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Final

import av
from av.container import InputContainer

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.live.addresses import Url
from toolsight.stream.live.settings import CAMERA_SCHEMES, FeedSettings, LocalCamera
from toolsight.stream.live.sources import local_cameras, srt
from toolsight.stream.video.containers import ANY_TAG_ENCODING, DECODER_OPTIONS

HANDSHAKE_S: Final = 2.0
"""Opening may take this much longer than the feed's timeout."""
NETWORK_PROTOCOLS: Final = ",".join((*CAMERA_SCHEMES, "crypto", "httpproxy", "ffrtmphttp"))
"""Without `file`, so that no playlist can point at this machine's disk."""
SHORT_PROBE: Final = {"analyzeduration": "100000", "fpsprobesize": "0"}
RTSP_OPTIONS: Final = {
    "rtsp_flags": "prefer_tcp",  # FFmpeg turns to UDP when a camera refuses TCP.
    "allowed_media_types": "video",
    "probesize": "32",
    "buffer_size": str(4 << 20),  # A keyframe over UDP overflows the default.
}
NON_BLOCKING: Final = {"fflags": f"+{av.container.Flags.non_block.value}"}
"""No timeout reaches a driver that waits for its device. FFmpeg has no word for this flag."""
IGNORES_CA_FILE: Final = sys.platform == "win32"
"""There, FFmpeg leaves TLS to the system."""
WINDOWS_CURE: Final = "Windows ignores a CA file for cameras: import it with certlm.msc"
TLS_SCHEMES: Final = frozenset({"rtsps", "https", "rtmps", "rtmpts", "tls"})
LOGIN_ERRORS: Final = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)

# Which options apply shows only as a stream opens: it may redirect to TLS, for one.
warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)


def check_readable(settings: FeedSettings) -> None:
    """Refuses at once what no retry could mend."""
    if isinstance(settings.origin, Url) and settings.origin.scheme == "srt":
        srt.parameters_of(settings.origin)
        srt.load_library()
    if IGNORES_CA_FILE and settings.ca_file and _is_secure(settings):
        logging.getLogger("toolsight").warning("%s: %s", settings.name, WINDOWS_CURE)


def _is_secure(settings: FeedSettings) -> bool:
    return isinstance(settings.origin, Url) and settings.origin.scheme in TLS_SCHEMES


def is_snapshot(container: InputContainer) -> bool:
    """Whether it begins with a bare picture, as the answer to a snapshot address does."""
    name: str = container.format.name
    return name in ("image2", "mjpeg") or name.endswith("_pipe")


@contextmanager
def open_camera(settings: FeedSettings) -> Iterator[InputContainer]:
    """Its errors hold the URL with the password: pass them to `explain`, and show nothing else."""
    origin, timeout_s = settings.origin, settings.timeout_s
    options, driver = dict(SHORT_PROBE), None
    target: Any
    with ExitStack() as stack:
        if isinstance(origin, LocalCamera):
            driver = local_cameras.DRIVER
            target = local_cameras.locate(origin.wanted, local_cameras.list_cameras())
            options |= NON_BLOCKING
            if driver == "avfoundation":  # Its default, 29.97, is one that Mac cameras refuse.
                options["framerate"] = "30"
        elif not isinstance(origin, Url):
            target, driver = f"file:{origin}", "sdp"
            options["protocol_whitelist"] = "file,udp,rtp,srtp"
        elif origin.scheme == "srt":
            target = stack.enter_context(closing(srt.SrtSocket(origin, timeout_s)))
            driver = "mpegts"
        else:
            target = origin.with_secrets()
            options |= _network_options(origin, settings)
        yield stack.enter_context(
            av.open(
                target,
                "r",
                driver,
                options=dict(DECODER_OPTIONS),
                container_options=options | dict(settings.ffmpeg),
                timeout=(timeout_s + HANDSHAKE_S, timeout_s),
                **ANY_TAG_ENCODING,
            )
        )


def _network_options(url: Url, settings: FeedSettings) -> dict[str, str]:
    # PyAV's own timeout does not cover closing, which may wait for a frozen camera.
    timeout_us = str(round((settings.timeout_s + HANDSHAKE_S) * 1e6))
    options = {"protocol_whitelist": NETWORK_PROTOCOLS, "rw_timeout": timeout_us, "tls_verify": "1"}
    if url.scheme.startswith("rtsp"):
        options |= RTSP_OPTIONS | {"timeout": timeout_us}
    elif url.scheme == "udp":
        options["overrun_nonfatal"] = "1"
    # The wheel's TLS library does not know where this system keeps its certificates.
    if trusted := settings.ca_file or ssl.get_default_verify_paths().cafile:
        options["ca_file"] = str(trusted)
    return options


def explain(error: Exception, settings: FeedSettings, silent_s: float, was_up: bool) -> str:
    """In words that hold nothing of the address."""
    if isinstance(error, LOGIN_ERRORS):
        return "the user name or password was refused"
    if isinstance(error, av.ExitError | TimeoutError) or silent_s >= settings.timeout_s:
        return f"no answer for {settings.timeout_s:g} s"
    if was_up and isinstance(error, av.FFmpegError):
        return "the connection was lost"
    if isinstance(error, av.InvalidDataError):
        return "the answer is not a video stream"
    if _is_secure(settings) and getattr(error, "errno", None) == errno.EIO:
        if IGNORES_CA_FILE:
            return f"TLS failed: is the certificate trusted, and for this host? {WINDOWS_CURE}"
        return "TLS failed: is the certificate trusted (--ca-file), and made out to this host?"
    has_plain_words = isinstance(error, av.FFmpegError | OSError | InputError)
    return first_line(error) if has_plain_words else type(error).__name__
