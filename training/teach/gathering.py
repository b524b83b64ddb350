"""From results folders, data sets and videos to a lesson's pictures. Nothing here needs torch."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES
from toolsight.stream.results.folder import Results
from toolsight.stream.results.names import SUMMARY
from toolsight.stream.results.recordings import recorded_footage
from toolsight.stream.settings.analysis import Span
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.tracking.edits import boxed_frames
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.dataset import Still, read_dataset
from toolsight.training.teach.moments import Moment, checked_moments, plain_moments, range_moments
from toolsight.training.teach.shots import LARGEST_WH, Mark, Shot, spread

MOST_STILLS: Final = 300
MOST_CHECKED_STILLS: Final = 40


class Budget(NamedTuple):
    """How many frames one source may give, beyond those that a person boxed."""

    timeline: int
    video: int


def gather(sources: Sequence[Path], budget: Budget, pool: Executor) -> list[Shot]:
    """The budget is shared among the sources."""
    each = Budget(*(max(4, -(-count // len(sources))) for count in budget))
    return [shot for source in sources for shot in _read(source, each, pool)]


def _read(source: Path, budget: Budget, pool: Executor) -> Iterator[Shot]:
    if not source.exists():
        raise InputError(f"{source}: no such results folder, data set or video")
    if (source / SUMMARY).is_file():
        return _from_results(Results(source), budget, pool)
    if source.suffix.lower() in VIDEO_SUFFIXES:
        return _from_video(VideoFile(source), budget, pool)
    return _from_data_set(source, pool)


def _from_results(results: Results, budget: Budget, pool: Executor) -> Iterator[Shot]:
    series, name = results.series(), results.manifest.name
    moments = checked_moments(series, boxed_frames(results.edits()), budget.timeline, name)
    moments += plain_moments(series.span, moments, budget.video)
    hidden = results.hidden_stretches()
    moments = [m for m in moments if not any(a <= m.time_s <= (b or math.inf) for a, b in hidden)]
    path = results.source_path()
    video = VideoFile(path, results.view) if path else recorded_footage(results, Span())
    if video is None:
        raise InputError(f"{name}: its video is no longer where it was analysed")
    return _decoded(video, moments, name, pool)


def _from_video(video: VideoFile, budget: Budget, pool: Executor) -> Iterator[Shot]:
    """With `NAME.left.txt` and `NAME.right.txt` beside it, those are its timelines."""
    files = [video.path.with_suffix(f".{side}.txt") for side in SIDES]
    if any(file.is_file() for file in files):
        tools = [read_frame_ranges(file) if file.is_file() else [] for file in files]
        # Each of these frames needs a look of the detector, for its boxes.
        moments = range_moments(tools, video.fps, video.duration_s, budget.timeline // 2)
    else:
        length_s = video.duration_s or max(frame.time_s for frame in video.frames())
        moments = plain_moments((0, length_s), [], 2 * budget.video)
    return _decoded(video, moments, video.path.name, pool)


def _decoded(
    video: VideoFile, moments: Sequence[Moment], name: str, pool: Executor
) -> Iterator[Shot]:
    def shot(moment: Moment) -> Shot:
        frame = video.frame_at(moment.time_s)
        return Shot.of(frame, moment.marks, moment.origin, moment.held_out, name)

    return pool.map(shot, moments)


def _from_data_set(path: Path, pool: Executor) -> Iterator[Shot]:
    """It is checked on its valid split, or else on its test split."""
    data_set = read_dataset(path)
    classes = ClassList.covering([data_set])
    pairs = [classes.pairs[number] for number in classes.numbers_of(data_set.names)]
    learned = spread(data_set.splits.get("train", ()), MOST_STILLS)
    kept_back = data_set.splits.get("valid") or data_set.splits.get("test", ())

    def shot(still: Still) -> Shot:
        picture = np.asarray(Frame.from_rgb(read_picture(still.picture)).to_rgb(LARGEST_WH))
        marks = tuple(Mark(*pairs[class_id], box) for class_id, box in still.labels)
        return Shot(picture, marks, "boxes", still not in learned, still.picture.name)

    return pool.map(shot, [*learned, *spread(kept_back, MOST_CHECKED_STILLS)])
