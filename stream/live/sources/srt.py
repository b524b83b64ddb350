"""SRT through the system's libsrt, since the FFmpeg in PyAV's wheels is built without it."""

import ctypes
import ctypes.util
import socket
import struct
import sys
import time
from functools import cache
from typing import Final
from urllib.parse import unquote

from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.live.addresses import Url

LIBRARY_NAMES: Final = ("srt", "srt-gnutls")
RCVSYN, RCVTIMEO, LATENCY, PASSPHRASE, CONNTIMEO, STREAMID = 2, 14, 23, 26, 36, 46
"""Of SRT_SOCKOPT in srt.h."""
TIMED_OUT: Final = (1001, 6003)
PARAMETERS: Final = ("streamid", "passphrase", "latency", "mode")
MESSAGE_BYTES: Final = 1500
LOG_NOTHING: Final = 0


@cache
def load_library() -> ctypes.CDLL:
    if not (name := next(filter(None, map(ctypes.util.find_library, LIBRARY_NAMES)), None)):
        raise InputError("SRT needs libsrt: apt install libsrt1.5-gnutls, or brew install srt")
    library = ctypes.CDLL(name)
    library.srt_getlasterror_str.restype = ctypes.c_char_p
    library.srt_setloglevel(LOG_NOTHING)  # Its log would quote the stream id.
    library.srt_startup()
    return library


def parameters_of(url: Url) -> dict[str, str]:
    """FFmpeg's names and units. A `#` or a `+` is part of the value, as stream ids hold them."""
    pairs = (pair.partition("=") for pair in url.rest.partition("?")[2].split("&") if pair)
    given = {name.lower(): unquote(value) for name, _, value in pairs}
    known = given.keys() <= {*PARAMETERS, "pkt_size", "pbkeylen", "transtype"}
    fits = given.get("mode", "caller") in ("caller", "listener") and url.port
    if not (known and fits and given.get("latency", "0").isdecimal()):
        raise SettingsError(
            "an SRT address is srt://host:port, optionally with "
            "?streamid=ID&passphrase=SECRET&latency=MICROSECONDS&mode=caller|listener"
        )
    return given


class SrtSocket:
    """A connected socket that FFmpeg reads like a file."""

    def __init__(self, url: Url, timeout_s: float) -> None:
        self._srt, given = load_library(), parameters_of(url)
        self._socket: int = self._check(self._srt.srt_create_socket())
        self._message, self._unread = ctypes.create_string_buffer(MESSAGE_BYTES), b""
        self._failed = False
        try:
            for option in RCVTIMEO, CONNTIMEO:
                self._set(option, round(1000 * timeout_s))
            if "latency" in given:
                self._set(LATENCY, min(int(given["latency"]) // 1000, 60_000))
            for option, name in (STREAMID, "streamid"), (PASSPHRASE, "passphrase"):
                if name in given:
                    self._set(option, given[name].encode())
            address = _socket_address(url)
            if given.get("mode") == "listener":
                self._accept(address, timeout_s)
            else:
                self._check(self._srt.srt_connect(self._socket, address, len(address)))
        except BaseException:
            self.close()
            raise

    def read(self, size: int) -> bytes:
        """Ends like a file on any failure: PyAV would print an exception that is raised here."""
        if not (self._unread or self._failed):
            length = self._srt.srt_recvmsg(self._socket, self._message, MESSAGE_BYTES)
            self._failed, self._unread = length <= 0, self._message.raw[: max(length, 0)]
        data, self._unread = self._unread[:size], self._unread[size:]
        return data

    def close(self) -> None:
        self._srt.srt_close(self._socket)

    def _accept(self, address: bytes, timeout_s: float) -> None:
        self._set(RCVSYN, 0)  # A blocking accept has no timeout.
        self._check(self._srt.srt_bind(self._socket, address, len(address)))
        self._check(self._srt.srt_listen(self._socket, 1))
        deadline = time.monotonic() + timeout_s
        while (accepted := self._srt.srt_accept(self._socket, None, None)) < 0:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.05)
        self.close()
        self._socket = accepted
        self._set(RCVSYN, 1)

    def _set(self, option: int, value: int | bytes) -> None:
        data = struct.pack("i", value) if isinstance(value, int) else value
        self._check(self._srt.srt_setsockflag(self._socket, option, data, len(data)))

    def _check(self, result: int) -> int:
        if result >= 0:
            return result
        if self._srt.srt_getlasterror(None) in TIMED_OUT:
            raise TimeoutError
        raise ConnectionError(self._srt.srt_getlasterror_str().decode())


def _socket_address(url: Url) -> bytes:
    """A C `sockaddr`."""
    family, *_, place = socket.getaddrinfo(url.host or "0.0.0.0", url.port, 0, socket.SOCK_DGRAM)[0]
    host = socket.inet_pton(family, str(place[0]))
    body = host + bytes(8) if family == socket.AF_INET else bytes(4) + host + bytes(4)
    head = bytes([4 + len(body), family]) if sys.platform == "darwin" else struct.pack("H", family)
    return head + struct.pack("!H", url.port) + body
