"""A file's frames through the detector and the `Tracker`, into a `Recorder`."""

import math
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, closing
from typing import Final

from toolsight.stream.analysis.annotating import Annotation
from toolsight.stream.analysis.knocks import ShortKnocks
from toolsight.stream.common.progress import Progress
from toolsight.stream.distortions.watcher import CHECK_EVERY_S, PictureWatcher
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import HandState
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.results import names
from toolsight.stream.results.manifest import Event
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.tracking.records import Fault, Outage
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.file import VideoFile

PROGRESS_EVERY: Final = 8


def pipeline_for(
    source: VideoFile, detector: HandDetector, settings: Analysis, all_pixels: bool
) -> Pipeline:
    detection = settings.detection
    return Pipeline([source], detector, live=False, detection=detection, all_pixels=all_pixels)


def record_video(
    source: VideoFile,
    recorder: Recorder,
    detector: HandDetector,
    draws: bool,
    outages: Iterable[Event],
    progress: Progress,
) -> None:
    """`outages` are those of the feed that the file was recorded from, in order."""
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
        pipeline = stack.enter_context(pipeline_for(source, detector, settings, all_pixels))

        knocks = ShortKnocks(recorder.log)

        def emit(states: list[HandState]) -> None:
            recorder.add(states)
            if video:
                video.draw(states, recorder.events)

        gaps, previous_s = deque(outages), start_s
        for _, frame, record in pipeline:
            # The footage's times are rounded, so an outage is placed by its middle.
            while gaps and frame.time_s > (gaps[0].start + (gaps[0].end or math.inf)) / 2:
                recorder.log(outage := Outage(previous_s, gaps.popleft().reason or ""))
                emit(tracker.push(outage))
            previous_s = frame.time_s
            recorder.log(record)
            for event in watcher.push(frame):
                recorder.log(Fault.of(event))
            if source.geometry.masks and frame.decoded:
                knocks.follow(frame.time_s, watcher)
            if video:
                if detector.general_is_loaded:  # It needs the memory more.
                    video.spare_memory()
                video.hold(frame, watcher.displaced)
            emit(tracker.push(record))
            if frame.index % PROGRESS_EVERY == 0:
                progress(frame.time_s - start_s, total_s if 0 < total_s < math.inf else None)
        knocks.end(knocks.latest_s + 1 / source.fps)
        for event in watcher.close():
            recorder.log(Fault.of(event))
        emit(tracker.flush())
    problems = list(dict.fromkeys([*manifest.problems, *source.problems]))
    recorder.update(problems=problems, notes=[*source.notes, *pipeline.feeds[0].notes])
