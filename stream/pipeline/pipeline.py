"""Readers decode, workers detect, and the caller's thread takes the results in order."""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import Final, NamedTuple, Protocol, Self

from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import Observation
from toolsight.stream.pipeline.frame_queue import FrameQueue
from toolsight.stream.video.frame import Frame

LIVE_CAPACITY: Final = 3
"""TCP delivers frames in bursts, which a shorter queue would drop."""
FILE_CAPACITY: Final = 6
READER_GRACE_S: Final = 0.3
"""Opening a network address cannot be cancelled, so a live reader may be left behind."""


class Source(Protocol):
    def frames(self, stop: threading.Event) -> Generator[Frame]:
        """Runs on a thread of its own, and ends soon after `stop` is set."""


class Detected(NamedTuple):
    feed: int
    frame: Frame
    observation: Observation


class Pipeline:
    """A context manager. An error on any thread is raised in the caller's."""

    def __init__(self, sources: Sequence[Source], detector: HandDetector, *, live: bool) -> None:
        self._detector, self._live = detector, live
        runtime = detector.runtime
        capacity = LIVE_CAPACITY if live else max(FILE_CAPACITY, 2 * runtime.batch_size)
        self._queue = FrameQueue(len(sources), capacity, drop_oldest=live)
        self._batches: SimpleQueue[Future[list[Detected]]] = SimpleQueue()
        self._next: Future[list[Detected]] | None = None
        self._slots = threading.Semaphore(2 * runtime.lanes + 1)
        self._turn = threading.Lock()
        self._stop = threading.Event()
        self._readers = [self._thread("read", self._read, *feed) for feed in enumerate(sources)]
        self._workers = [self._thread("detect", self._detect) for _ in range(runtime.lanes)]
        self.finished = False
        """Every source has ended, and every frame has been handed out."""

    @property
    def dropped(self) -> Sequence[int]:
        """Frames dropped so far, for each feed."""
        return self._queue.dropped

    def __enter__(self) -> Self:
        for thread in (*self._readers, *self._workers):
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._queue.close()
        self._slots.release(len(self._workers))
        for worker in self._workers:
            worker.join()
        deadline = time.monotonic() + READER_GRACE_S
        for reader in self._readers:
            reader.join(max(0, deadline - time.monotonic()) if self._live else None)

    def __iter__(self) -> Iterator[Detected]:
        while not self.finished:
            yield from self.poll()

    def poll(self, timeout_s: float | None = None) -> list[Detected]:
        """The next results, or none if they take longer than this."""
        try:
            self._next = self._next or self._batches.get(timeout=timeout_s)
        except Empty:
            return []
        if timeout_s is not None and not self._next.done():
            wait([self._next], timeout_s)
            if not self._next.done():
                return []
        batch, self._next = self._next.result(), None
        self._slots.release()
        self.finished = not batch
        return batch

    @staticmethod
    def _thread(job: str, target: Callable[..., None], *arguments: object) -> threading.Thread:
        return threading.Thread(target=target, args=arguments, name=f"toolsight-{job}", daemon=True)

    def _read(self, feed: int, source: Source) -> None:
        try:
            with closing(source.frames(self._stop)) as frames:
                for frame in frames:
                    if not self._queue.put(feed, frame):
                        break
        except BaseException as error:
            self._reserve().set_exception(error)
        finally:
            self._queue.finish_writing()

    def _detect(self) -> None:
        while self._slots.acquire():
            # A batch takes its place in line as it leaves the queue, so results keep their order.
            with self._turn:
                batch = self._queue.take(self._detector.runtime.batch_size)
                place = self._reserve()
            if not batch:
                place.set_result([])
                return
            try:
                found = self._detector.observe([frame for _, frame in batch])
                place.set_result([Detected(*a, b) for a, b in zip(batch, found, strict=True)])
            except BaseException as error:
                place.set_exception(error)

    def _reserve(self) -> Future[list[Detected]]:
        place: Future[list[Detected]] = Future()
        self._batches.put(place)
        return place
