"""A network or local camera as a source that reconnects for ever."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, Final

import av
from av.container import InputContainer

from toolsight.stream.errors import InputError
from toolsight.stream.live.settings import FeedSettings
from toolsight.stream.live.sources.blocked_readers import reading
from toolsight.stream.live.sources.camera_clock import SHORTEST_STEP_S, CameraClock
from toolsight.stream.live.sources.opening import (
    LOGIN_ERRORS,
    check_readable,
    explain,
    is_snapshot,
    open_camera,
)
from toolsight.stream.live.sources.source import LiveSource
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.view import View
from toolsight.stream.video.containers import main_video
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.geometry import Geometry

FIRST_RETRY_S: Final = 0.1
LONGEST_RETRY_S: Final = 1.0
LONGEST_LOGIN_RETRY_S: Final = 60.0
"""Cameras lock an account after a run of wrong passwords."""
RATE_OVER_S: Final = 1.0
STABLE_S: Final = 5.0
KEYFRAME_WAIT_S: Final = 20.0
MAX_BEHIND_S: Final = 0.5
CATCH_UP_S: Final = 2.0
"""A backlog drains at once when nothing is decoded. If not, the timestamps run slow."""
INVENTS_STAMPS: Final = frozenset({"mpjpeg", "h264", "hevc"})
COMES_IN_CHUNKS: Final = frozenset({"hls", "dash"})
ONE_CORE_PIXELS: Final = 1920 * 1200
SNAPSHOT_EVERY_S: Final = 0.2
DEVICE_POLL_S: Final = 0.003
JUMPS_IN_A_ROW: Final = 2
"""Stamps that jump at so many frames in a row tell nothing."""


class Camera(LiveSource):
    is_fixed = True

    def __init__(self, settings: FeedSettings, out: Path | None = None) -> None:
        super().__init__(settings, out)
        self._whole: Geometry | None = None
        self._clock: CameraClock | None = None
        self._decoded, self._size = 0, (0, 0)
        self._first = 0, 0.0
        """The number and the time of the frame that began this timeline."""
        check_readable(settings)

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        wait_s = 0.0
        while not stop.wait(wait_s):
            began = self.heard_at = time.monotonic()
            reason, longest_s, decoded = "the stream was closed", LONGEST_RETRY_S, self._decoded
            try:
                with reading(), open_camera(self.settings) as container:
                    yield from self._read(container, stop)
                    if self._decoded == decoded + 1 and is_snapshot(container):
                        wait_s = max(0.0, began + SNAPSHOT_EVERY_S - time.monotonic())
                        continue
            except Exception as error:  # Also PyAV's odd ones, whose text may hold the password.
                silent_s = time.monotonic() - self.heard_at
                reason = explain(error, self.settings, silent_s, self._clock is not None)
                if isinstance(error, LOGIN_ERRORS):
                    wait_s, longest_s = max(wait_s, LONGEST_RETRY_S), LONGEST_LOGIN_RETRY_S
            was_stable = self._clock and time.monotonic() - began > STABLE_S
            self._break_timeline(reason)
            wait_s = FIRST_RETRY_S if was_stable else min(2 * wait_s or FIRST_RETRY_S, longest_s)

    def _read(self, container: InputContainer, stop: threading.Event) -> Iterator[Frame]:
        stream = main_video(container, "the stream", self.settings.view.track)
        paced = container.format.name in COMES_IN_CHUNKS or bool(container.duration)
        trust_stamps = not (paced or is_snapshot(container))
        trust_stamps &= container.format.name not in INVENTS_STAMPS
        has_stamps, due_at, last_stamp_s, jumps = trust_stamps, 0.0, None, 0
        for image in self._decode(container, stream, stop):
            stamp_s = _stamp_s(image.pts, stream)
            if paced and stamp_s is not None:
                step_s = 0 if last_stamp_s is None else min(max(stamp_s - last_stamp_s, 0), 1)
                due_at, last_stamp_s = max(due_at + step_s, time.monotonic() - step_s), stamp_s
                stop.wait(due_at - time.monotonic())
            if self._clock and self._size != (image.width, image.height):
                self._break_timeline(f"the picture changed to {image.width}x{image.height}")
            self._size = image.width, image.height
            is_early = self._awaits_peers()  # First, or a size could come in between.
            geometry = self._geometry_for(image, stream)
            if is_early:
                continue
            now_s = self.now_s()
            jumps = jumps + 1 if self._clock and self._clock.jumps(stamp_s, now_s) else 0
            if jumps:
                trust_stamps &= jumps < JUMPS_IN_A_ROW
                self._break_timeline("the timestamps jumped")
            if self._clock is None:
                start_s = max(now_s, self._time_s + SHORTEST_STEP_S)
                self._clock = CameraClock(self.fps, start_s, trust_stamps)
                self._first = self._decoded + self.skipped, start_s
            self._index, self._decoded = self._decoded + self.skipped, self._decoded + 1
            self._time_s = self._clock.place(stamp_s, now_s)
            if has_stamps and not self._clock.trust_stamps:
                self._note("its timestamps do not keep time, so frames are timed by their arrival")
            # Measured: the rate that a camera declares is often missing, or twice the true one.
            if (elapsed_s := self._time_s - self._first[1]) >= RATE_OVER_S:
                self.fps = round((self._index - self._first[0]) / elapsed_s, 2) or 0.01
            yield Frame(self._index, self._time_s, image, geometry, self._connection)

    def _break_timeline(self, reason: str) -> None:
        self._interrupt(reason)
        self._clock = None

    def _geometry_for(self, image: av.VideoFrame, stream: av.VideoStream) -> Geometry:
        """The first picture's, so that boxes, crop and masks keep their meaning."""
        whole = self._whole or Geometry.of(image, View(), stream.sample_aspect_ratio)
        self._whole = whole.following(image, stream.codec_context.sample_aspect_ratio)
        if not (geometry := self._place_view(self._whole)).fits(self._size):
            raise InputError(
                f"the picture changed its shape to {image.width}x{image.height}, "
                "so the mask or crop may no longer hide what it should"
            )
        return geometry

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, stop: threading.Event
    ) -> Iterator[av.VideoFrame]:
        decoder = stream.codec_context
        # Each further thread holds back a frame.
        is_large = decoder.width * decoder.height > ONE_CORE_PIXELS
        decoder.thread_type, decoder.thread_count = (
            "AUTO",
            min(usable_cores(), 3) if is_large else 1,
        )
        decoded_at, whole = time.monotonic(), False
        for packet in self._without_backlog(self._packets(container, stream, stop), stream):
            try:
                images = stream.decode(packet)
            except av.FFmpegError:
                images = []
            for image in images:
                # Until the first keyframe, a decoder may give grey guesses.
                if whole := whole or not image.is_corrupt:
                    yield image
                    decoded_at = time.monotonic()
            if time.monotonic() - decoded_at > KEYFRAME_WAIT_S + self.settings.timeout_s:
                raise InputError("its video cannot be decoded")

    def _packets(
        self, container: InputContainer, stream: av.VideoStream, stop: threading.Event
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        self.heard_at, wanted = time.monotonic(), stream.index
        for packet in _demux(container):
            if stop.is_set():
                return
            # FFmpeg answers its first timeout with the frame that its parser still held.
            if time.monotonic() - self.heard_at >= self.settings.timeout_s:
                raise TimeoutError
            if packet is not None and packet.size and packet.stream_index == wanted:
                yield packet
                self.heard_at = time.monotonic()

    def _without_backlog(
        self, packets: Iterator["av.Packet[av.VideoStream]"], stream: av.VideoStream
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """When decoding itself is too slow, skips to a keyframe that is on time."""
        give_up_at = math.inf
        for packet in packets:
            if (clock := self._clock) and clock.behind_s > MAX_BEHIND_S:
                give_up_at = min(give_up_at, time.monotonic() + CATCH_UP_S)
                late_s = clock.lateness_s(_stamp_s(packet.pts, stream), self.now_s())
                on_time = late_s < MAX_BEHIND_S
                if not (packet.is_keyframe and (on_time or time.monotonic() > give_up_at)):
                    self.skipped += 1
                    continue
                stream.codec_context.flush_buffers()
                clock.trust_stamps, clock.behind_s, give_up_at = on_time, 0.0, math.inf
            yield packet


def _demux(container: InputContainer) -> Iterator["av.Packet[Any] | None"]:
    """None while a local camera has no frame ready."""
    while True:
        try:
            # Every stream, since sound that goes on would hide a stalled picture from the timeout.
            yield from container.demux()
            return
        except BlockingIOError:
            time.sleep(DEVICE_POLL_S)
            yield None


def _stamp_s(stamp: int | None, stream: av.VideoStream) -> float | None:
    base = stream.time_base
    return None if stamp is None or not base else stamp * base.numerator / base.denominator
