"""A folder of results, and the jobs that add to it: one visitor's own, or the shared library."""

import secrets
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final, Literal

from toolsight.stream.analysis.recording import analyze_into, finished_results
from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.report.rebuilding import rebuild
from toolsight.stream.report.stored import segments_were_changed
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import Results
from toolsight.stream.results.output_folder import choose_folder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json
from toolsight.ui.web.jobs import Job

UPLOADS: Final = "uploads"
"""The videos are kept, since another smoother draws them again."""
REMOVED: Final = ".removed"
PENDING: Final = ".pending.json"
MAX_JOBS: Final = 500
SHOWN: Final = frozenset({"name", "duration", "complete", "settings", "edited", "procedure"})


@dataclass(frozen=True)
class Entry:
    name: str
    """Of its folder."""
    changed_at: float
    summary: dict[str, Any] | None
    job: Job | None
    """One that is at work, or has failed."""
    at_work: bool

    @property
    def title(self) -> str:
        """The video's name, with the number that tells it from an earlier one of that name."""
        video = Path(self.summary["name"] if self.summary else self.job.title if self.job else "")
        return self.name + video.suffix * (video.suffix.lower() in VIDEO_SUFFIXES)


@dataclass(frozen=True)
class Pending:
    """Lies beside an upload until it has been analysed, so that a restart takes it up again."""

    format_version: Literal[1]
    video: str
    settings: dict[str, Any]


class ResultsStore:
    def __init__(
        self, folder: Path, detector: HandDetector, pool: ThreadPoolExecutor, lasting: bool
    ) -> None:
        self.folder, self.lasting = folder, lasting
        self._detector, self._pool = detector, pool
        self._jobs: dict[str, Job] = {}
        self._summaries: dict[str, tuple[float, dict[str, Any] | None]] = {}
        self._lock = threading.RLock()
        self._closing = False

    @property
    def busy(self) -> bool:
        return any(job.busy for job in self._jobs.copy().values())

    def entries(self) -> list[Entry]:
        """Newest first."""
        names = {folder.name for folder in self.folder.iterdir()} | self._jobs.keys()
        found = filter(None, map(self.entry, names))
        return sorted(found, key=lambda entry: -entry.changed_at)

    def entry(self, name: str) -> Entry | None:
        if not name or name.startswith(".") or Path(name).name != name:
            return None
        # The job first: when it is over, its results are there.
        job = self._jobs.get(name)
        at_work = bool(job and job.busy)
        job = job if job and (at_work or job.error) else None
        with suppress(OSError, ValueError):
            changed_at = (self.folder / name / files.SUMMARY).stat().st_mtime
            if summary := self._summary(name, changed_at):
                return Entry(name, changed_at, summary, job, at_work)
        return Entry(name, job.added_at, None, job, at_work) if job else None

    def finished(self, name: str) -> Entry | None:
        """Waits for the job."""
        if job := self._jobs.get(name):
            wait([job.future])
        return self.entry(name)

    def add(self, upload: Path, settings: Analysis) -> str:
        """Takes the file away, and returns the name of its results."""
        video = self.folder / UPLOADS / secrets.token_hex(8) / upload.name
        if sum(job.busy for job in self._jobs.copy().values()) >= MAX_JOBS:
            raise InputError(f"{upload.name}: {MAX_JOBS} videos are waiting already")
        video.parent.mkdir(parents=True)
        upload.rename(video)
        pending = {"format_version": 1, "video": video.name, "settings": settings.to_summary()}
        write_json(video.with_name(PENDING), pending)
        return self._analyse(video, settings)

    def resume(self) -> None:
        for file in self.folder.glob(f"{UPLOADS}/*/{PENDING}"):
            pending = read_config(file, Pending)
            self._analyse(file.with_name(pending.video), Analysis.from_summary(pending.settings))

    def smooth_again(self, name: str, smoothing: Smoothing) -> None:
        with self._lock:
            entry = self.entry(name)
            if not (entry and entry.summary) or entry.at_work:
                return
            folder = self.folder / name
            if entry.summary["edited"] or segments_were_changed(Results(folder)):
                raise OutputError("This timeline was corrected; smoothing again would replace it.")
            work = partial(rebuild, folder, smoothing.method, smoothing.delay_s)
            self._jobs[name] = Job(name, lambda tell: work(progress=tell), self._pool, (folder,))

    def cancel(self, name: str) -> None:
        """Stops a job, or forgets one that failed."""
        with self._lock:
            if job := self._jobs.get(name):
                job.cancel()
                if not job.busy:
                    del self._jobs[name]

    def remove(self, name: str) -> None:
        """From a lasting library, results and upload only move to a folder out of sight."""
        with self._lock:
            entry = self.entry(name)
            if not (entry and entry.summary) or entry.at_work:
                return
            target = self.folder / REMOVED / secrets.token_hex(8)
            target.mkdir(parents=True)
            (self.folder / name).rename(target / name)
            upload = Path((entry.summary.get("source") or {}).get("path", "")).parent
            if upload.parent == self.folder / UPLOADS and upload.is_dir():
                upload.rename(target / UPLOADS)
            self._jobs.pop(name, None)
            if not self.lasting:
                shutil.rmtree(target)

    def close(self) -> None:
        self._closing = True
        for job in self._jobs.copy().values():
            job.cancel()

    def _summary(self, name: str, changed_at: float) -> dict[str, Any] | None:
        """None for one that is unfinished or damaged. A page asks several times a second."""
        if self._summaries.get(name, [None])[0] != changed_at:
            summary = None
            with suppress(InputError):
                summary = Results(self.folder / name).summary
            self._summaries[name] = changed_at, summary if set(summary or ()) >= SHOWN else None
        return self._summaries[name][1]

    def _analyse(self, video: Path, settings: Analysis) -> str:
        with self._lock:
            taken = {UPLOADS} | {name.casefold() for name, job in self._jobs.items() if job.busy}
            while True:
                folder = choose_folder(self.folder, video, taken, overwrite=False)
                with suppress(OutputError):  # The same video with other settings: both are kept.
                    earlier = finished_results(folder, settings, self._detector)
                    break
            if earlier:
                self._tidy(video, folder)
            else:
                work = partial(analyze_into, video, folder, settings, self._detector, False)
                job = self._jobs[folder.name] = Job(video.name, work, self._pool, (video, folder))
                job.future.add_done_callback(lambda _: self._tidy(video, folder))
        return folder.name

    def _tidy(self, video: Path, folder: Path) -> None:
        """An upload is kept only if results were made from it, or will be after a restart."""
        with suppress(InputError):
            if Results(folder).summary["source"]["path"] == str(video):
                video.with_name(PENDING).unlink(missing_ok=True)
                return
        if not self._closing:
            shutil.rmtree(video.parent, ignore_errors=True)
