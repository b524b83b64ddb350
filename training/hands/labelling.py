"""Videos in, a model-labelled YOLO data set out, for a person to correct."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box
from toolsight.stream.common.files import PathLike, find_videos
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import EMPTY, Observation
from toolsight.stream.pipeline.pipeline import Pipeline
from toolsight.stream.settings.detection import DEFAULT_DEVICE, Device
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.text.writing import write_table
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.frame import Frame
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import DataSetWriter, class_ids, class_names
from toolsight.training.hands.frame_choice import Glimpse, Reason, choose_frames
from toolsight.training.hands.label_settings import DEFAULT_FRAMES, LabelSettings, tool_names
from toolsight.training.hands.layouts import Split

MIN_STEP_S: Final = 0.19
"""Frames closer in time than this are much alike."""
MAX_GLIMPSES: Final = 5000
"""A long video is looked at more sparsely."""
GLIMPSE_WH: Final = (128, 128)
VALID_SHARE: Final = 0.2
MAX_NAME_LETTERS: Final = 50


class Pick(NamedTuple):
    """A row of frames.csv."""

    picture: str
    split: Split
    video: str
    frame: int
    time: float
    reason: Reason


@dataclass(frozen=True)
class LabelledSet:
    folder: Path
    archive: Path
    """The same set as one file, for CVAT."""
    picks: tuple[Pick, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...]
    """Videos that could not be read, or only in part."""


class _Survey(NamedTuple):
    video: VideoFile
    chosen: dict[int, tuple[Observation, Reason]]
    """By frame number, rising."""


class _Thinned(NamedTuple):
    """A source of a few frames a second."""

    video: VideoFile

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        step_s, due_s = max(MIN_STEP_S, (self.video.duration_s or 0) / MAX_GLIMPSES), 0.0
        with closing(self.video.frames(stop)) as frames:
            for frame in frames:
                if frame.time_s >= due_s:
                    due_s = frame.time_s + step_s
                    yield frame


def label_videos(
    videos: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    frames: int = DEFAULT_FRAMES,
    tools: Iterable[str] = (),
    model: PathLike | None = None,
    device: Device = DEFAULT_DEVICE,
    view: View | None = None,
    progress: Progress = no_progress,
) -> LabelledSet:
    """Picks up to `frames` from each video or folder of videos. No video is in two splits,
    unless it is the only one."""
    settings = LabelSettings(frames, tool_names(tools))
    folder = Path(out)
    paths = find_videos(videos)
    detector = HandDetector(model, device)
    set_tools = settings.tools_given(detector.tools)
    writer = DataSetWriter(folder, class_names(set_tools))

    def report(step: int, share: float) -> None:
        progress(step + share, 2 * len(paths))

    surveys, failures = [], []
    for step, path in enumerate(paths):
        try:
            surveys.append(_survey(VideoFile(path, view), detector, frames, partial(report, step)))
            failures += [f"{path}: {problem}" for problem in surveys[-1].video.problems]
        except InputError as error:
            failures.append(str(error))
    if not surveys:
        raise InputError(failures[0] if failures else "no video was given")

    ids = class_ids(set_tools)
    picks: list[Pick] = []
    guesses: Counter[str] = Counter()
    stand_in = next((tool for tool in set_tools if tool not in (*detector.tools, EMPTY)), None)
    for step, (survey, name) in enumerate(zip(surveys, _unique_names(surveys), strict=True)):
        for frame, split in zip(_chosen_frames(survey), _splits(surveys, step), strict=True):
            observation, reason = survey.chosen[frame.index]
            labels = []
            for hand in unsmoothed(observation, detector.tools).hands:
                if hand.box and hand.tool:
                    tool = hand.tool if hand.tool in set_tools else stand_in or set_tools[0]
                    guesses[tool] += tool != hand.tool
                    labels.append(Label(ids[hand.side, tool], _in_still(hand.box, frame)))
            still, picture = f"{name}_{frame.index:06d}", frame.to_rgb()
            # The detector sees a mirrored camera's picture flipped back, so it must learn that.
            writer.add(split, still, picture[:, :: -1 if view and view.mirror else 1], labels)
            source = str(survey.video.path), frame.index, round(frame.time_s, 3)
            picks.append(Pick(f"{still}.jpg", split, *source, reason))
        report(len(paths) + step, 1)
    writer.finish("Model-labelled by `toolsight label`: correct the boxes before you train.")
    archive = writer.archive("cvat.zip")
    write_table(folder / "frames.csv", Pick._fields, picks)

    warnings = [
        f"the model gave {count} boxes a tool that is not on your list: they are marked {tool}"
        for tool, count in (+guesses).items()
    ]
    if len(surveys) == 1:
        warnings.append("with one video, its last part is the valid split, whose figures flatter")
    return LabelledSet(
        folder,
        archive,
        tuple(picks),
        tuple(warnings),
        tuple(failures),
    )


def _survey(
    video: VideoFile, detector: HandDetector, count: int, report: Callable[[float], None]
) -> _Survey:
    glimpses = []
    with Pipeline([_Thinned(video)], detector, live=False) as pipeline:
        for _, frame, observation in pipeline:
            glimpses.append(Glimpse.of(observation, frame.to_rgb(GLIMPSE_WH)))
            report(min(frame.time_s / (video.duration_s or math.inf), 1))
    reasons = choose_frames(glimpses, len(detector.tools), count)
    chosen = ((glimpses[index].observation, reason) for index, reason in reasons.items())
    return _Survey(video, {seen.frame: (seen, reason) for seen, reason in chosen})


def _chosen_frames(survey: _Survey) -> Iterator[Frame]:
    """Decodes again, since holding every candidate's pixels would take gigabytes."""
    last = max(survey.chosen)
    with closing(survey.video.frames()) as frames:
        for frame in frames:
            if frame.index in survey.chosen:
                yield frame
            if frame.index == last:
                return


def _splits(surveys: list[_Survey], index: int) -> list[Split]:
    """For each chosen frame of one video. Valid videos are spread over the list, ending it."""
    count = len(surveys[index].chosen)
    if len(surveys) == 1:
        held_out = min(math.ceil(count * VALID_SHARE), count - 1)
    else:
        held_out = count if (len(surveys) - 1 - index) % round(1 / VALID_SHARE) == 0 else 0
    return ["train" if position < count - held_out else "valid" for position in range(count)]


def _unique_names(surveys: list[_Survey]) -> list[str]:
    """Cameras name their files alike from folder to folder."""
    names: dict[str, None] = {}
    for survey in surveys:
        name = stem = canonical_name(survey.video.path.stem)[:MAX_NAME_LETTERS] or "video"
        repeats = 1
        while name in names:
            name = f"{stem}_{(repeats := repeats + 1)}"
        names[name] = None
    return list(names)


def _in_still(box: Box, frame: Frame) -> Box:
    x1, y1, x2, y2 = frame.geometry.to_output(box, (1, 1))
    return (1 - x2, y1, 1 - x1, y2) if frame.geometry.view.mirror else (x1, y1, x2, y2)
