"""One recorded video, from its file to its states or its results folder."""

import math
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, Final

import numpy as np

from toolsight import __version__
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.events import HealthEvent
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.clipping import clipped
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.results import folder as files
from toolsight.stream.results.folder import Results
from toolsight.stream.results.observations import ObservationWriter
from toolsight.stream.results.output_folder import choose_folder, describe_source, staging
from toolsight.stream.results.video import AnnotatedVideo, alerts_at
from toolsight.stream.results.writer import ResultsWriter
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.methods import make_smoother, unsmoothed
from toolsight.stream.text.writing import writing_to
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.geometry import Geometry

PROGRESS_EVERY: Final = 8


def track(
    video: PathLike, settings: Analysis | None = None, detector: HandDetector | None = None
) -> Generator[HandState]:
    """Both hands in every frame of a video. Nothing is written."""
    settings = settings or Analysis()
    source = VideoFile(Path(video), settings.view, settings.span)
    detector = detector or HandDetector()
    smoother = make_smoother(settings.smoothing, detector.tools)
    region = source.geometry.region
    with Pipeline([source], detector, live=False) as pipeline:
        for _, _, observation in pipeline:
            yield from (clipped(state, region) for state in smoother.push(observation))
    yield from (clipped(state, region) for state in smoother.flush())
    if source.problems:
        raise InputError(f"{video}: {'; '.join(source.problems)}")


def detect(
    picture: PathLike | Pixels, view: View | None = None, detector: HandDetector | None = None
) -> HandState:
    """Both hands in one picture: a file, or an RGB array."""
    from toolsight.stream.video.pictures import read_picture

    rgb = picture if isinstance(picture, np.ndarray) else read_picture(Path(picture))
    detector = detector or HandDetector(goal="latency")
    try:
        return unsmoothed(detector.observe_picture(rgb, view), detector.tools)
    except InputError as error:
        if rgb is picture:
            raise
        raise InputError(f"{picture}: {error}") from None


def analyze(
    video: PathLike,
    out: PathLike,
    settings: Analysis | None = None,
    detector: HandDetector | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> Results:
    """Writes a folder under `out`, unless one is there for this video, model and settings."""
    folder = choose_folder(Path(out), Path(video), set(), overwrite)
    settings, detector = settings or Analysis(), detector or HandDetector()
    return analyze_unless_finished(Path(video), folder, settings, detector, overwrite, progress)[0]


def analyze_unless_finished(
    video: Path,
    folder: Path,
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> tuple[Results, bool]:
    """The results, and whether they were there already."""
    if not overwrite and (earlier := finished_results(folder, settings, detector)):
        return earlier, True
    return analyze_into(video, folder, settings, detector, overwrite, progress), False


def finished_results(folder: Path, settings: Analysis, detector: HandDetector) -> Results | None:
    """The results that `choose_folder` found for a video, if any."""
    if not (folder / files.SUMMARY).exists():
        return None
    results = Results(folder)
    earlier, wanted = results.summary.get("settings", {}), settings.to_summary()
    changed = [name for name in wanted if earlier.get(name) != wanted[name]]
    changed += ["model"] * (results.summary.get("model") != detector.identity)
    if changed:
        raise OutputError(
            f"{folder} holds this video's results with other settings ({', '.join(changed)}): "
            "choose another --out, or add --overwrite"
        )
    video = results.summary.get("video") or files.VIDEO
    needed = files.HANDS, files.SEGMENTS, *[video] * settings.video
    if missing := [name for name in needed if not (folder / name).exists()]:
        # --overwrite would also discard the user's corrections.
        cure = "run 'toolsight report' with --source" if missing == [video] else "add --overwrite"
        raise OutputError(f"{folder} has lost its {missing[0]}: {cure} to write it again")
    return results


def analyze_into(
    video: Path,
    folder: Path,
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> Results:
    source = VideoFile(video, settings.view, settings.span)
    about = describe_run(video.name, source.geometry, source.fps, settings, detector)
    about |= {"source": describe_source(video), "video": files.VIDEO if settings.video else None}
    with (
        writing_to(folder),
        staging(folder, overwrite) as scratch,
        closing(ResultsWriter(scratch, about)) as writer,
    ):
        events = _run(source, writer, settings, detector, progress)
        writer.finish(problems=source.problems, events=events)
    return Results(folder)


def describe_run(
    name: str, geometry: Geometry, fps: float, settings: Analysis, detector: HandDetector
) -> dict[str, Any]:
    """The entries of a summary that are known before the first state."""
    return {
        "name": name,
        "toolsight": __version__,
        "picture_wh": geometry.picture_wh,
        "region": geometry.region,
        "fps": fps,
        "tools": detector.tools,
        "model": detector.identity,
        "device": detector.runtime.description,
        "settings": settings.to_summary(),
    }


def _run(
    source: VideoFile,
    writer: ResultsWriter,
    settings: Analysis,
    detector: HandDetector,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Returns the feed-health events."""
    smoother = make_smoother(settings.smoothing, detector.tools)
    region, start_s = source.geometry.region, settings.span.start_s
    total_s = min(settings.span.end_s, source.duration_s or math.inf) - start_s
    events: dict[tuple[str, float], dict[str, Any]] = {}

    def note(changes: Iterable[HealthEvent]) -> None:
        events.update({(event.kind, event.start): asdict(event) for event in changes})

    def emit(states: list[HandState]) -> None:
        for state in states:
            state = clipped(state, region)
            writer.add(state)
            if video:
                video.add(state, alerts_at(state.time_s, events.values()))

    with ExitStack() as stack:
        stored = ObservationWriter(writer.folder / files.OBSERVATIONS, len(detector.tools))
        stack.callback(stored.close)
        video = health = None
        if settings.video:
            path = writer.folder / files.VIDEO
            video = AnnotatedVideo(path, source, smoother.delay, settings.keep_audio)
            stack.enter_context(video)
        if settings.health:
            from toolsight.stream.distortions.health import FeedHealth

            health = FeedHealth(device=detector.device)
            stack.callback(lambda: note(health.close()))
        for _, frame, observation in stack.enter_context(Pipeline([source], detector, live=False)):
            stored.add(observation)
            writer.observe(observation)
            if video:
                video.hold(frame)
            if health:
                note(health.offer(frame.time_s, frame.to_rgb))
            emit(smoother.push(observation))
            if frame.index % PROGRESS_EVERY == 0:
                progress(frame.time_s - start_s, total_s if 0 < total_s < math.inf else None)
        emit(smoother.flush())
    return list(events.values())
