"""A folder of results, and the jobs that add to it: one visitor's own, or the shared library."""

import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Final

from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.analysis.recording import analyze_into, finished_results
from toolsight.stream.common.progress import Progress
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.results.output_folder import choose_folder
from toolsight.stream.results.source import describe_source
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.ui.web.jobs import Job
from toolsight.ui.web.library.catalog import Catalog, Listing, title_of
from toolsight.ui.web.library.compared import Compared
from toolsight.ui.web.library.recording import Recording, Recordings
from toolsight.ui.web.library.removed import MODELS, Removed, put_aside
from toolsight.ui.web.library.taught import TaughtModels
from toolsight.ui.web.library.teaching import Teaching
from toolsight.ui.web.library.waiting import UPLOADS, Upload, left_waiting
from toolsight.ui.web.library.workers import Workers

FEED_PREFIX: Final = ".feed-"
MAX_JOBS: Final = 500


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    listing: Listing | None
    job: Job | None
    """One that is at work."""
    error: str | None


class ResultsStore:
    def __init__(
        self, folder: Path, workers: Workers, lasting: bool, feed_cases: Path | None = None
    ) -> None:
        """The results in `feed_cases` are listed too."""
        self.folder, self.lasting, self._workers = folder, lasting, workers
        self.catalog = Catalog({"": folder} | ({FEED_PREFIX: feed_cases} if feed_cases else {}))
        self.compared = Compared(folder, self.catalog)
        self.taught = TaughtModels(folder / MODELS, lasting)
        self.removed = Removed([folder, *filter(None, [feed_cases])])
        self.teaching = Teaching(self.taught, workers.standard_model)
        self._recordings = Recordings(workers)
        self._jobs: dict[str, Job] = {}
        self._uploads: dict[str, Upload] = {}
        """Those that wait, or have failed."""
        self._lock = threading.RLock()
        self._closing = False

    @property
    def busy(self) -> bool:
        return self.teaching.busy or any(job.busy for job in self._jobs.copy().values())

    def models(self) -> dict[str, Path]:
        return self.taught.all()

    def unsettled(self) -> list[Entry]:
        """Those that wait, are worked on or have failed, newest first."""
        with self._lock:
            entries = map(self.entry, reversed(self._uploads | self._jobs))
            return [entry for entry in entries if entry and (entry.job or entry.error)]

    def entry(self, name: str) -> Entry | None:
        # The job first: when it is over, its results are there.
        job = self._jobs.get(name)
        at_work = job if job and job.busy else None
        upload, listing = self._uploads.get(name), self.catalog.get(name)
        error = upload.pending.error if upload else None
        if job:
            error = None if at_work else job.error
        if listing:
            return Entry(name, listing.title, listing, at_work, error)
        if upload and (at_work or error):
            return Entry(name, title_of(name, upload.pending.video), None, at_work, error)
        return None

    def recording(self, name: str) -> Recording | None:
        listing = self.catalog.get(name)
        return self._recordings.open(listing) if listing else None

    def finished(self, name: str) -> Entry | None:
        """Waits for the job."""
        if job := self._jobs.get(name):
            job.wait()
        return self.entry(name)

    def take(self, files: Sequence[Path], settings: Analysis, model: str = "") -> Upload:
        """Moves the files into the store. Then `add`, `adopt` or discard them."""
        self.taught.path(model)
        self._require_room(files[0].name)
        return Upload.take(self.folder, files, settings, model)

    def add(self, upload: Upload) -> str:
        """Returns the name of its results."""

        def work(progress: Progress) -> None:
            detector = self._workers.detector(self.taught.path(upload.pending.model))
            analyze_into(upload.video, folder, upload.settings, detector, False, progress)

        with self._lock:
            folder = self._free_folder(upload)
            self._uploads[folder.name] = upload
            files, settle = (upload.video, folder), partial(self._settle, folder.name)
            self._jobs[folder.name] = Job(folder.name, work, self._workers.pool, files, settle)
        return folder.name

    def results_of(self, video: Path, settings: Analysis) -> Recording:
        """For programs, which wait, and need exactly these settings. Takes the file away."""
        upload = self.take([video], settings)
        for known in filter(None, map(self.recording, self.holding(upload.video))):
            with suppress(OutputError):
                if finished_results(known.folder, settings, self._workers.detector(None)):
                    upload.discard()
                    return known
        entry = self.finished(self.add(upload))
        if not (entry and (recording := self.recording(entry.name))):
            raise InputError(entry.error if entry else "it was cancelled")
        return recording

    def adopt(self, recording: Recording, upload: Upload) -> None:
        """Gives results whose video was lost this copy of it."""
        upload.keep()
        work = partial(rebuild, recording.folder, source=upload.video, redraw=False)
        self._rework(recording, lambda progress: work(progress=progress))

    def holding(self, video: Path) -> list[str]:
        """The names of this very video's results, and of those that are on their way."""
        source = describe_source(video, self.folder)
        with self._lock:
            waiting = [name for name, one in self._uploads.items() if source.is_in(one.video)]
        listings = reversed(self.catalog.all())
        return [*(one.name for one in listings if one.fingerprint == source.fingerprint), *waiting]

    def resume(self) -> None:
        """Takes up what an earlier run of the server has left."""
        for upload in left_waiting(self.folder):
            done = (self.recording(name) for name in self.holding(upload.video))
            if any(one and one.results.source_path() == upload.video for one in done):
                upload.keep()
            elif upload.pending.error:
                self._uploads[self._free_folder(upload).name] = upload
            else:
                self.add(upload)
        self.teaching.tidy()
        self._workers.pool.submit(self.compared.now)  # So that the first page finds it read.

    def smooth_again(self, recording: Recording, smoothing: Smoothing) -> None:
        work = partial(rebuild, recording.folder, smoothing.method, smoothing.delay_s, redraw=False)
        self._rework(recording, lambda progress: work(progress=progress))

    def analyse_again(
        self, recording: Recording, settings: Analysis, model: str | None, copy: Path | None = None
    ) -> None:
        """Its edits stay. Without a `model`, the taught one that it had is used again.

        A `copy` of its video takes the place of the one that was lost.
        """
        video, settings = copy or recording.video_to_analyse(), replace(settings, video=False)
        path = self.model_of(recording) if model is None else self.taught.path(model)

        def work(progress: Progress) -> None:
            detector = self._workers.detector(path)
            analyze_into(video, recording.folder, settings, detector, True, progress)

        self._rework(recording, work)

    def model_of(self, recording: Recording) -> Path | None:
        listing = self.catalog.get(recording.name)
        return self.models().get(listing.model) if listing else None

    def cancel(self, name: str) -> None:
        """Stops a job, or forgets one that failed."""
        with self._lock:
            if (job := self._jobs.get(name)) and job.busy:
                job.cancel()
                return
            self._jobs.pop(name, None)
            if upload := self._uploads.pop(name, None):
                upload.discard()

    def remove(self, recording: Recording) -> None:
        """From a lasting library, results and upload only move to a folder out of sight."""
        self._require_idle(recording)  # At once, and not when the job has let go of it.
        with recording.changing, self._lock:
            self._require_idle(recording)
            video, root = recording.results.source_path(), recording.folder.parent
            target = put_aside(recording.folder, root)
            if video and self.is_upload(video) and not self.holding(video):
                (target / UPLOADS).mkdir()
                video.parent.rename(target / UPLOADS / video.parent.name)
            self._jobs.pop(recording.name, None)
            self._recordings.forget(recording)
            if root == self.folder and not self.lasting:
                shutil.rmtree(target)

    def put_back(self, key: str) -> None:
        with self._lock:
            self.removed.put_back(key, reserved=self._uploads)

    def is_upload(self, video: Path | None) -> bool:
        return video is not None and video.parent.parent == self.folder / UPLOADS

    def close(self) -> None:
        self._closing = True
        self.teaching.cancel()
        self._recordings.close()
        for job in self._jobs.copy().values():
            job.cancel()

    def _require_room(self, title: str) -> None:
        if sum(job.busy for job in self._jobs.copy().values()) >= MAX_JOBS:
            raise InputError(f"{title}: {MAX_JOBS} videos are waiting already")

    def _require_idle(self, recording: Recording) -> None:
        if (job := self._jobs.get(recording.name)) and job.busy:
            raise InputError(f"{recording.title} is being worked on. Try again when that is done.")

    def _rework(self, recording: Recording, work: Callable[[Progress], object]) -> None:
        def alone(progress: Progress) -> None:
            with recording.changing:
                work(progress)

        with self._lock:
            self._require_idle(recording)
            self._require_room(recording.title)
            job = Job(recording.title, alone, self._workers.pool, recording.files)
            self._jobs[recording.name] = job

    def _free_folder(self, upload: Upload) -> Path:
        names = [UPLOADS, *self._uploads, *(path.name for path in self.folder.iterdir())]
        return choose_folder(self.folder, upload.video, {name.casefold() for name in names})

    def _settle(self, name: str, job: Job) -> None:
        """An upload is kept only if results were made from it, or will be after a restart."""
        with self._lock:
            if job.error:
                self._uploads[name] = self._uploads[name].failed(job.error)
            elif (self.folder / name).exists():
                self._uploads.pop(name).keep()
            elif not self._closing:
                self._uploads.pop(name).discard()
