"""One recorded video, from its file to its states or its results folder."""

import math
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

import numpy as np

from toolsight.stream.analysis.annotating import Annotation, draw_video
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.distortions.watcher import CHECK_EVERY_S, PictureWatcher
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.report.page import render_report
from toolsight.stream.results import names
from toolsight.stream.results.draft import Draft, FolderTakenError
from toolsight.stream.results.editing import import_table
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.output_folder import choose_folder, is_for
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.source import describe_source
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.view import Area, View
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.text.writing import writing_to
from toolsight.stream.tracking.edits import Edit, added_masks, corrections
from toolsight.stream.tracking.records import Fault
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.drawn_on import view_for_videos
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.geometry import Geometry

PROGRESS_EVERY: Final = 8


def track(
    video: PathLike, settings: Analysis | None = None, detector: HandDetector | None = None
) -> Generator[HandState]:
    """Both hands in every frame of a video. Nothing is written.

    Args:
        video: Its file.
        settings: The smoother, the view, the span and the detection.
        detector: Default: the bundled model.

    Raises:
        InputError: Also after the last state, if the file is damaged.
    """
    settings = settings or Analysis()
    source = VideoFile(Path(video), settings.view, settings.span)
    detector = detector or HandDetector()
    tracker = Tracker(settings.smoothing, detector.tools, source.geometry.region)
    with _pipeline(source, detector, settings, all_pixels=False) as pipeline:
        yield from tracker.follow(record for _, _, record in pipeline)
    if source.problems:
        raise InputError(f"{video}: {'; '.join(source.problems)}")


def detect(
    picture: PathLike | Pixels, view: View | None = None, detector: HandDetector | None = None
) -> HandState:
    """Both hands in one picture.

    Args:
        picture: A file, or an RGB array.
        view: The part of it that is used.
        detector: Default: the bundled model.
    """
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
    """Writes a results folder, unless one is there for this video, model and settings.

    Args:
        video: Its file.
        out: Gets a folder that is named after the video.
        settings: All that decides the results, apart from the model.
        detector: Default: the bundled model.
        overwrite: Analyse this video again, in place of its earlier results. Edits stay.
        progress: Called with the seconds done and the total. An exception from it cancels.
    """
    video, out = Path(video), Path(out)
    settings, detector = settings or Analysis(), detector or HandDetector()
    with writing_to(out):
        folder = choose_folder(out, video, set())
        settings = replace(settings, view=view_for_videos(settings.view, [video], out))
    return analyze_unless_finished(video, folder, settings, detector, overwrite, progress)[0]


def analyze_unless_finished(
    video: Path,
    folder: Path,
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> tuple[Results, bool]:
    """The results, and whether they were there already."""
    while True:
        source = Results(folder).manifest.source if _holds_files(folder) else None
        if source and source.is_whole_of(video) and not overwrite:
            return _finished(folder, settings, detector), True
        try:
            # Results of the video's beginning give way to those of the whole.
            return analyze_into(video, folder, settings, detector, bool(source), progress), False
        except FolderTakenError:
            folder = choose_folder(folder.parent, video, set())


def finished_results(folder: Path, settings: Analysis, detector: HandDetector) -> Results | None:
    """The results that `choose_folder` found for a video, if any. Other settings are an error."""
    return _finished(folder, settings, detector) if _holds_files(folder) else None


def _holds_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _finished(folder: Path, settings: Analysis, detector: HandDetector) -> Results:
    results = Results(folder)
    earlier = results.manifest
    if results.is_format_1 and settings.detection == Detection():  # There was no choice then.
        settings = replace(settings, detection=earlier.settings.detection)
    had, wanted = earlier.settings.to_summary(), settings.to_summary()
    changed = [name for name in wanted if had[name] != wanted[name]]
    if earlier.model != detector.identity:
        changed.append("model")
    if changed:
        raise OutputError(
            f"{folder} holds this video's results with other settings ({', '.join(changed)}): "
            "choose another --out, or add --overwrite, which keeps your edits"
        )
    needed = [names.HANDS, names.SEGMENTS]
    if settings.video:
        needed.append(earlier.video or names.VIDEO)
    if missing := [name for name in needed if not results.path(name).exists()]:
        source = " with --source" if missing[-1] in names.VIDEOS else ""
        raise OutputError(
            f"{folder} has lost its {missing[0]}: run 'toolsight report'{source} to write it again"
        )
    return results


def analyze_into(
    video: Path,
    folder: Path,
    settings: Analysis,
    detector: HandDetector,
    overwrite: bool,
    progress: Progress,
) -> Results:
    """If another run takes a new `folder` first, the results go beside it."""
    source = VideoFile(video, settings.view, settings.span)
    manifest = describe_run(video.name, source.geometry, source.fps, settings, detector)
    manifest = replace(manifest, source=describe_source(video, folder))
    with writing_to(folder), Draft(folder) as draft:
        edits: list[Edit] = []
        if not draft.is_new:
            if not (overwrite and is_for(folder, video)):
                raise FolderTakenError(f"{folder} was written by another run meanwhile")
            manifest, edits = _carry_over(Results(folder), manifest)
        if masks := [Area(box, manifest.picture_wh) for box in added_masks(edits)]:
            source = VideoFile(video, settings.view.with_masks(masks), settings.span)
        draws_at_once = settings.video and not corrections(edits)
        with Recorder(draft, manifest) as recorder:
            _record(source, recorder, detector, draws_at_once, progress)
            manifest = replace(recorder.end(), video=names.VIDEO if settings.video else None)
        if settings.video and not draws_at_once:
            draw_video(draft.results(manifest), draft.path / names.VIDEO, source, progress)
        try:
            return draft.publish(manifest, render_report)
        except FolderTakenError:
            return _publish_elsewhere(draft, video, settings, detector)


def describe_run(
    name: str, geometry: Geometry, fps: float, settings: Analysis, detector: HandDetector
) -> Manifest:
    """What is known before the first state."""
    return Manifest(
        name,
        geometry.picture_wh,
        geometry.region,
        fps,
        detector.tools,
        detector.identity,
        settings,
        detector.runtime.description,
    )


def _pipeline(
    source: VideoFile, detector: HandDetector, settings: Analysis, all_pixels: bool
) -> Pipeline:
    detection = settings.detection
    return Pipeline([source], detector, live=False, detection=detection, all_pixels=all_pixels)


def _carry_over(earlier: Results, manifest: Manifest) -> tuple[Manifest, list[Edit]]:
    """What a new analysis keeps of the one before: its date, its place in time and its edits."""
    with suppress(InputError):  # A table that cannot be read is kept as a copy later.
        import_table(earlier)
    kept = {
        key: getattr(earlier.manifest, key) for key in ("created", "start_utc_s", "run", "camera")
    }
    return replace(manifest, exported=earlier.revision, **kept), earlier.edits()


def _publish_elsewhere(
    draft: Draft, video: Path, settings: Analysis, detector: HandDetector
) -> Results:
    while True:
        folder = choose_folder(draft.folder.parent, video, set())
        if _holds_files(folder):  # The other run had the same video.
            return _finished(folder, settings, detector)
        with suppress(FolderTakenError):
            draft.move_to(folder)
            return Results(folder)


def _record(
    source: VideoFile, recorder: Recorder, detector: HandDetector, draws: bool, progress: Progress
) -> None:
    manifest = recorder.manifest
    settings = manifest.settings
    tracker = Tracker(settings.smoothing, detector.tools, manifest.region)
    start_s = settings.span.start_s
    total_s = min(settings.span.end_s, source.duration_s or math.inf) - start_s
    with ExitStack() as stack:
        video = None
        if draws:
            path = recorder.folder / names.VIDEO
            video = stack.enter_context(Annotation(path, source, tracker.delay, settings))
        watcher = stack.enter_context(closing(PictureWatcher(settings.health, detector.device)))
        # The watcher's frames must be decoded, or a fault's time would depend on --no-video.
        looks = settings.detection.looks
        all_pixels = draws or (isinstance(looks, float) and looks * CHECK_EVERY_S % 1 > 0)
        pipeline = stack.enter_context(_pipeline(source, detector, settings, all_pixels))

        def emit(states: list[HandState]) -> None:
            recorder.add(states)
            if video:
                video.draw(states, recorder.events)

        for _, frame, record in pipeline:
            recorder.log(record)
            for event in watcher.push(frame):
                recorder.log(Fault.of(event))
            if video:
                video.hold(frame, watcher.displaced)
            emit(tracker.push(record))
            if frame.index % PROGRESS_EVERY == 0:
                progress(frame.time_s - start_s, total_s if 0 < total_s < math.inf else None)
        for event in watcher.close():
            recorder.log(Fault.of(event))
        emit(tracker.flush())
    recorder.update(problems=source.problems, notes=[*source.notes, *pipeline.feeds[0].notes])
