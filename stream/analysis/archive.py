"""Many videos: on this machine's cores, or on a cluster."""

import threading
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Final

from toolsight.stream.analysis.cluster import spread
from toolsight.stream.analysis.recording import analyze_unless_finished
from toolsight.stream.common.files import PathLike, find_videos, real_path, size_of
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.results.folder import Results
from toolsight.stream.results.output_folder import choose_folder
from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.text.writing import writing_to
from toolsight.stream.video.drawn_on import view_for_videos

CORES_PER_VIDEO: Final = 4
"""More than one reader can keep busy."""


@dataclass(frozen=True)
class Outcome:
    video: Path
    results: Results | None = None
    skipped: bool = False
    """The results were there already."""
    error: str | None = None
    """Why the video failed, or why its results are incomplete."""


def analyze_many(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    settings: Analysis | None = None,
    model: PathLike | None = None,
    device: Device = DEFAULT_DEVICE,
    *,
    overwrite: bool = False,
    cluster: str | None = None,
    progress: Progress = no_progress,
) -> Generator[Outcome]:
    """Analyses videos, and yields each as it finishes. One bad video does not stop the rest.

    Args:
        paths: Videos, and folders of them.
        out: Gets a folder for each video.
        settings: All that decides the results, apart from the model.
        model: A model folder or ONNX file. Default: the bundled model.
        device: "auto", "cuda" or "cpu".
        overwrite: Analyse again the videos that have results already. Edits stay.
        cluster: The address of a Ray cluster to run on.
        progress: Called with the amount done and the total. An exception from it cancels.
    """
    taken: set[str] = set()
    with writing_to(Path(out)):
        jobs = [(v, choose_folder(Path(out), v, taken)) for v in find_videos(paths)]
        settings = settings or Analysis()
        view = view_for_videos(settings.view, [video for video, _ in jobs], Path(out))
    settings = replace(settings, view=view)
    if cluster is None:
        with ThreadPoolExecutor(1) as beside:
            beside.submit(_compile_report)
            detector = HandDetector(model, device)
        yield from _here(jobs, settings, detector, overwrite, progress)
        return
    work = partial(
        _on_worker, settings, Path(model).resolve() if model else None, device, overwrite
    )
    named = {(real_path(video), folder.resolve()): video for video, folder in jobs}

    def failed(job: tuple[Path, Path], cause: str) -> Outcome:
        return Outcome(named[job], error=f"{named[job]}: {cause}")

    finished = spread(work, named, cluster, use_gpus=device != "cpu", failed=failed)
    for count, (job, outcome) in enumerate(finished, 1):
        progress(count, len(jobs))
        yield replace(outcome, video=named[job])


def videos_at_once() -> int:
    """At least two, so that the cores work on while a file is opened or finished."""
    return 1 + max(1, usable_cores() // CORES_PER_VIDEO)


def _compile_report() -> None:
    """Loading the model leaves a core idle, and this is much of a short clip's time."""
    from toolsight.stream.report.rendering import environment

    environment().get_template("report.html")


def _here(
    jobs: list[tuple[Path, Path]],
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> Generator[Outcome]:
    sizes = {video: size_of(video) for video, _ in jobs}
    total, running = sum(sizes.values()), dict[Path, float]()
    finished = 0
    stopped = threading.Event()

    def report(video: Path, done_s: float, total_s: float | None) -> None:
        if stopped.is_set():
            raise CancelledError
        running[video] = sizes[video] * min(1, done_s / total_s) if total_s else 0
        progress(finished + sum(running.copy().values()), total)

    with ThreadPoolExecutor(videos_at_once()) as pool:
        try:
            done: SimpleQueue[Future[Outcome]] = SimpleQueue()
            for job in jobs:
                tell = partial(report, job[0])
                future = pool.submit(_one, *job, settings, detector, overwrite, tell)
                future.add_done_callback(done.put)
            for _ in jobs:
                outcome = _next_done(done).result()
                running.pop(outcome.video, None)
                finished += sizes[outcome.video]
                yield outcome
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


def _next_done(done: SimpleQueue[Future[Outcome]]) -> Future[Outcome]:
    """Wakes often: a signal that lands on another thread does not end an endless wait."""
    while True:
        with suppress(Empty):
            return done.get(timeout=0.05)


def _one(
    video: Path,
    folder: Path,
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> Outcome:
    try:
        results, skipped = analyze_unless_finished(
            video, folder, settings, detector, overwrite, progress
        )
    except (InputError, OutputError) as error:
        return Outcome(video, error=str(error))
    problems = "; ".join(results.manifest.problems)
    return Outcome(video, results, skipped, f"{video}: {problems}" if problems else None)


_worker_detector = cache(HandDetector)


def _on_worker(
    settings: Analysis, model: Path | None, device: Device, overwrite: bool, job: tuple[Path, Path]
) -> Outcome:
    return _one(*job, settings, _worker_detector(model, device), overwrite, no_progress)
