"""The threads that run the networks."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

from toolsight.stream.hands.feed_detector import Look


class Job:
    """Some looks, made together."""

    def __init__(self, work: Callable[[], list[Look]]) -> None:
        self.done = False
        self._work: Callable[[], list[Look]] | None = work
        self._looks: list[Look] = []
        self._error: BaseException | None = None

    def run(self) -> None:
        work, self._work = self._work, None  # Lets go of its frames.
        try:
            self._looks = work() if work else []
        except BaseException as error:
            self._error = error
        self.done = True

    def result(self, place: int) -> Look:
        if self._error:
            raise self._error
        return self._looks[place]


class Workers:
    """Not a `ThreadPoolExecutor`, which refuses work as soon as the main thread has ended."""

    def __init__(self, count: int, news: threading.Event) -> None:
        """`news` is set whenever a job is done."""
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._unfinished: list[Job] = []
        self._news, self._stopping = news, False
        self._threads = [
            threading.Thread(target=self._work, name="toolsight-detect", daemon=True)
            for _ in range(count)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Waits for the jobs that have begun, and forgets the others."""
        self._stopping = True
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def submit(self, work: Callable[[], list[Look]]) -> Job:
        self._unfinished.append(job := Job(work))
        self._jobs.put(job)
        return job

    def backlog(self) -> int:
        self._unfinished = [job for job in self._unfinished if not job.done]
        return len(self._unfinished)

    def _work(self) -> None:
        while (job := self._jobs.get()) and not self._stopping:
            job.run()
            self._news.set()
