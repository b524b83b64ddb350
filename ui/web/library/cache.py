"""Files that are made when they are first asked for. They expire like other temporary files."""

import hashlib
import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.text.writing import writing_to
from toolsight.ui.web.jobs import Job

Maker = Callable[[Path, Progress], object]


class Cache:
    """A file has a name, and a version that stands for all that it was made from."""

    def __init__(self, parent: Path, pool: ThreadPoolExecutor) -> None:
        self._folder, self._pool = parent / secrets.token_hex(8), pool
        self._locks: dict[str, threading.Lock] = {}
        self._jobs: dict[str, Job] = {}

    def made(
        self, name: str, version: object, make: Maker, progress: Progress = no_progress
    ) -> Path:
        path = self._folder / f"{digest(version)}-{name}"
        with self._locks.setdefault(name, threading.Lock()), writing_to(path):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.touch()
            if not path.exists():
                for outdated in self._folder.glob(f"*-{name}"):
                    outdated.unlink(missing_ok=True)
                unfinished = path.with_name(f"unfinished-{name}")
                try:
                    make(unfinished, progress)
                    unfinished.replace(path)
                finally:
                    unfinished.unlink(missing_ok=True)
        return path

    def prepare(
        self, name: str, work: Callable[[Progress], object], files: tuple[Path, ...]
    ) -> Job:
        """Starts the work in the background, unless it is running."""
        if not ((job := self._jobs.get(name)) and job.busy):
            job = self._jobs[name] = Job(name, work, self._pool, (*files, self._folder / name))
        return job

    def preparing(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def clear(self) -> None:
        for job in self._jobs.copy().values():
            job.cancel()
        shutil.rmtree(self._folder, ignore_errors=True)


def digest(version: object) -> str:
    return hashlib.sha256(repr(version).encode(errors="replace")).hexdigest()[:16]
