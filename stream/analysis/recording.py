"""One recorded video, from its file to its states or its results folder."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import numpy as np

from toolsight.stream.analysis.annotating import draw_video
from toolsight.stream.analysis.earlier import (
    carry_over,
    checked_results,
    holds_files,
    publish_elsewhere,
)
from toolsight.stream.analysis.frames import pipeline_for, record_video
from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState
from toolsight.stream.report.page import render_report
from toolsight.stream.results import names
from toolsight.stream.results.draft import Draft, FolderTakenError
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Event, Manifest
from toolsight.stream.results.output_folder import choose_folder, is_for
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.source import describe_source
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.view import Area, View
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.text.writing import writing_to
from toolsight.stream.tracking.edits import Edit, added_masks, corrections
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.drawn_on import view_for_videos
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.geometry import Geometry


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
    with pipeline_for(source, detector, settings, all_pixels=False) as pipeline:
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
        source = Results(folder).manifest.source if holds_files(folder) else None
        if source and source.is_whole_of(video) and not overwrite:
            return checked_results(folder, settings, detector), True
        try:
            # Results of the video's beginning give way to those of the whole.
            return analyze_into(video, folder, settings, detector, bool(source), progress), False
        except FolderTakenError:
            folder = choose_folder(folder.parent, video, set())


def finished_results(folder: Path, settings: Analysis, detector: HandDetector) -> Results | None:
    """The results that `choose_folder` found for a video, if any. Other settings are an error."""
    return checked_results(folder, settings, detector) if holds_files(folder) else None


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
        outages: list[Event] = []
        if not draft.is_new:
            if not (overwrite and is_for(folder, video)):
                raise FolderTakenError(f"{folder} was written by another run meanwhile")
            manifest, edits = carry_over(earlier := Results(folder), manifest)
            outages = [event for event in earlier.manifest.events if event.kind == "outage"]
        if masks := [Area(box, manifest.picture_wh) for box in added_masks(edits)]:
            source = VideoFile(video, settings.view.with_masks(masks), settings.span)
        draws_at_once = settings.video and not corrections(edits)
        with Recorder(draft, manifest) as recorder:
            record_video(source, recorder, detector, draws_at_once, outages, progress)
            manifest = replace(recorder.end(), video=names.VIDEO if settings.video else None)
        if settings.video and not draws_at_once:
            draw_video(draft.results(manifest), draft.path / names.VIDEO, source, progress)
        try:
            return draft.publish(manifest, render_report)
        except FolderTakenError:
            return publish_elsewhere(draft, video, settings, detector)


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
