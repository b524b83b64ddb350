"""annotated.mp4: drawn and encoded on a thread of its own."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Final, Self

import av

from toolsight.stream.errors import InputError, OutputError, first_line
from toolsight.stream.hands.drawing import Annotator
from toolsight.stream.hands.states import HandState
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import SAME_MOMENT_S
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.sound import Sound
from toolsight.stream.video.writer import VideoWriter

FREELY_HELD_BYTES: Final = 64 << 20
"""Frames that wait for their states may take this much in each video."""
MAX_HELD_BYTES: Final = 200 << 20
"""And this much in one video at a time: 2 s of 1080p30. Other frames are decoded again."""
BACKLOG: Final = 4

_large_hold = threading.Lock()


class AnnotatedVideo:
    """A context manager. Give it every frame with `hold`, and every state with `add`."""

    def __init__(self, path: Path, source: VideoFile, delay_s: float, keep_audio: bool) -> None:
        self._path, self._source, self._keep_audio = path, source, keep_audio
        width, height = source.geometry.picture_wh
        self._held_bytes = delay_s * source.fps * width * height * 1.5
        self._held: deque[Frame] | None = None
        self._has_large_hold = False
        self._second_pass = source.again().frames()
        self._ahead: Frame | None = None
        self._annotator = Annotator()
        self._writer: VideoWriter | None = None
        self._thread = ThreadPoolExecutor(1, "toolsight-encode")
        self._backlog: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        if FREELY_HELD_BYTES < self._held_bytes <= MAX_HELD_BYTES:
            self._has_large_hold = _large_hold.acquire(blocking=False)
        if self._has_large_hold or self._held_bytes <= FREELY_HELD_BYTES:
            self._held = deque()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._has_large_hold:
            _large_hold.release()
        self._second_pass.close()
        self._submit(self._close)
        self._thread.shutdown()
        if error_type is None:
            self._wait(0)

    def spare_memory(self) -> None:
        """Gives up a large hold: the frames that wait, and all later ones, are decoded again."""
        if self._has_large_hold:
            self._held = None

    def hold(self, frame: Frame) -> None:
        if self._held is not None:
            self._held.append(frame)

    def add(self, state: HandState, alerts: Sequence[str] = (), hidden: bool = False) -> None:
        """A `hidden` frame is black under its boxes."""
        frame = self._held.popleft() if self._held else None
        if frame is None or not frame.decoded:
            frame = self._decode_again(state)
        if frame is not None:
            shown = frame.hidden() if hidden else frame
            self._submit(lambda: self._write(shown, state, alerts))
            self._wait(BACKLOG)

    def _submit(self, work: Callable[[], None]) -> None:
        self._backlog.append(self._thread.submit(work))

    def _wait(self, backlog: int) -> None:
        try:
            while len(self._backlog) > backlog:
                self._backlog.popleft().result()
        except (av.FFmpegError, OSError) as error:
            raise OutputError(f"{self._path} cannot be written: {first_line(error)}") from error

    def _decode_again(self, state: HandState) -> Frame | None:
        """None where a feed's recording lacks the frame."""
        frame = self._ahead or next(self._second_pass, None)
        while frame and frame.time_s < state.time_s - SAME_MOMENT_S:
            frame = next(self._second_pass, None)
        if frame and frame.time_s <= state.time_s + SAME_MOMENT_S:
            self._ahead = None
            return frame
        if not self._source.is_segmented:
            raise InputError(f"{self._source.path} has changed: frame {state.frame} is missing")
        self._ahead = frame
        return None

    def _write(self, frame: Frame, state: HandState, alerts: Sequence[str]) -> None:
        if self._writer is None:
            sound = Sound(self._source, frame.time_s) if self._keep_audio else None
            self._writer = VideoWriter(self._path, self._source.fps, sound=sound)
        self._writer.write(self._annotator.draw(frame, state, alerts), frame.time_s)

    def _close(self) -> None:
        if self._writer:
            self._writer.close()
