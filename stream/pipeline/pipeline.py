"""Readers decode, workers detect, and the caller's thread takes the results in order."""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Final, NamedTuple, Protocol, Self

from toolsight.stream.errors import ToolsightError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.feed_detector import FeedDetector
from toolsight.stream.hands.look_times import MayBeDue
from toolsight.stream.hands.states import NotLooked, Observation
from toolsight.stream.pipeline.frame_queue import FrameQueue
from toolsight.stream.pipeline.line import Entry, Line
from toolsight.stream.pipeline.workers import Workers
from toolsight.stream.settings.detection import Detection
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame

READER_GRACE_S: Final = 0.3
"""Opening a network address cannot be cancelled, so a live reader may be left behind."""
EVERY_FRAME: Final = Detection(looks="all")


class Source(Protocol):
    def frames(self, stop: threading.Event) -> Generator[Frame]:
        """Runs on a thread of its own, and ends soon after `stop` is set."""


class Detected(NamedTuple):
    feed: int
    frame: Frame
    observation: Observation | NotLooked


class Pipeline:
    """A context manager. An error on any thread is raised in the caller's."""

    def __init__(
        self,
        sources: Sequence[Source],
        detector: HandDetector,
        *,
        live: bool,
        detection: Detection | Sequence[Detection] = EVERY_FRAME,
        all_pixels: bool = True,
    ) -> None:
        """Without `all_pixels`, a file's frames that are not looked at may come undecoded."""
        self.finished = False
        """Every source has ended, and every frame has been handed out."""
        self._live, self._all_pixels = live, all_pixels
        self._news, self._stop = threading.Event(), threading.Event()
        lanes = detector.runtime.lanes
        self._workers, self._aside = Workers(lanes, self._news), Workers(int(live), self._news)
        # A live look that waits here can no longer pass to a newer frame.
        self._longest_backlog = lanes if live else 2 * lanes
        settings = [detection] * len(sources) if isinstance(detection, Detection) else detection
        self._lines = [
            Line(FrameQueue(live, self._news), detector, own, self._aside if live else None)
            for own in settings
        ]
        self._turns = deque(self._lines)
        self._changes: deque[tuple[int, HandDetector]] = deque()
        self._readers = [
            threading.Thread(target=self._read, args=pair, name="toolsight-read", daemon=True)
            for pair in zip(sources, self._lines, strict=True)
        ]
        self._process = os.getpid()

    @property
    def dropped(self) -> Sequence[int]:
        """Frames dropped so far, for each feed."""
        return [line.queue.dropped for line in self._lines]

    @property
    def feeds(self) -> Sequence[FeedDetector]:
        return [line.feed for line in self._lines]

    @property
    def detectors(self) -> Sequence[HandDetector]:
        """For each feed, the one behind all the results of the last `poll`."""
        return [line.detector for line in self._lines]

    def use_detector(self, feed: int, detector: HandDetector) -> None:
        """From the next `poll` on. Any thread may call it."""
        self._lines[feed].check(detector)
        self._changes.append((feed, detector))

    def __enter__(self) -> Self:
        # A thread that is inside an engine when the interpreter ends aborts the process.
        atexit.register(self.__exit__)
        self._workers.start()
        self._aside.start()
        for reader in self._readers:
            reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        atexit.unregister(self.__exit__)
        if self._stop.is_set() or os.getpid() != self._process:
            return
        self._stop.set()
        for line in self._lines:
            line.queue.close()
        self._workers.stop()
        self._aside.stop()
        deadline = time.monotonic() + READER_GRACE_S
        for reader in self._readers:
            reader.join(max(0, deadline - time.monotonic()) if self._live else None)

    def __iter__(self) -> Iterator[Detected]:
        while not self.finished:
            if self._stop.is_set() or os.getpid() != self._process:
                raise ToolsightError("this video was closed, or opened by another process")
            yield from self.poll()

    def poll(self, timeout_s: float | None = None) -> list[Detected]:
        """The next results, or none if they take longer than this."""
        deadline = None if timeout_s is None else time.monotonic() + timeout_s
        while self._changes:
            feed, detector = self._changes.popleft()
            self._lines[feed].use(detector)
        while True:
            self._news.clear()
            self._dispatch()
            results = [
                Detected(feed, *found)
                for feed, line in enumerate(self._lines)
                for found in line.release()
            ]
            if results:
                self._dispatch()  # Work for while the caller is busy.
                return results
            if self._is_over():
                self.finished = True
                return []
            if not self._news.wait(deadline and max(0, deadline - time.monotonic())):
                return []

    def _is_over(self) -> bool:
        for line in self._lines:
            if line.queue.error and line.finished:
                raise line.queue.error
        # Readers that were stopped have not reached their ends.
        return all(line.finished for line in self._lines) and not self._stop.is_set()

    def _dispatch(self) -> None:
        for line in self._lines:
            line.admit()
        while self._workers.backlog() < self._longest_backlog and self._start_batch():
            pass
        for line in self._lines:
            line.next_look()  # Lets the frames before it through.

    def _start_batch(self) -> bool:
        """Feeds take turns, so that they share the detector and its shortfall evenly."""
        first = next((line for line in self._turns if line.next_look()), None)
        if first is None:
            return False
        detector = first.detector
        batch: list[tuple[Line, Entry]] = []
        waiting = deque(line for line in self._turns if line.detector is detector)
        while waiting and len(batch) < detector.runtime.batch_size:
            if entry := (line := waiting.popleft()).next_look():
                entry.place = len(batch)
                batch.append((line, entry))
                line.started()
                waiting.append(line)
                self._turns.remove(line)
                self._turns.append(line)
        wanted = [(line.feed, entry.frame, entry.plan) for line, entry in batch if entry.plan]
        job = self._workers.submit(partial(detector.look, wanted))
        for _, entry in batch:
            entry.job = job
        return True

    def _read(self, source: Source, line: Line) -> None:
        try:
            looks = line.feed.looks
            if isinstance(source, VideoFile) and not self._all_pixels and looks != "all":
                frames = source.frames(self._stop, MayBeDue(looks, source.span.start_s))
            else:
                frames = source.frames(self._stop)
            with closing(frames):
                for frame in frames:
                    if not line.queue.put(frame):
                        break
        except BaseException as error:
            line.queue.end(error)
        else:
            line.queue.end()
