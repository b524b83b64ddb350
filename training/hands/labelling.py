"""Videos in, a model-labelled YOLO data set out, for a person to correct."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.common.arrays import Pixels
from toolsight.stream.common.boxes import Box
from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import EMPTY, Observation
from toolsight.stream.settings.detection import (
    DEFAULT_DEVICE,
    DEFAULT_NETWORK,
    Device,
    NetworkChoice,
)
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.text.writing import write_table
from toolsight.stream.video.frame import Frame
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.dataset_writer import DataSetWriter, class_ids, class_names
from toolsight.training.hands.frame_choice import Reason, choose_frames
from toolsight.training.hands.glimpsing import look_through
from toolsight.training.hands.label_settings import DEFAULT_FRAMES, LabelSettings, tool_names
from toolsight.training.hands.label_sources import LabelSource, find_sources
from toolsight.training.hands.layouts import Split

VALID_SHARE: Final = 0.2
MAX_NAME_LETTERS: Final = 50


class Pick(NamedTuple):
    """A row of frames.csv."""

    picture: str
    split: Split
    video: str
    """The file's name, without its folder."""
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
    source: LabelSource
    chosen: dict[int, tuple[Observation, Reason]]
    """By frame number, rising."""
    notes: list[str]


def label_videos(
    videos: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    frames: int = DEFAULT_FRAMES,
    tools: Iterable[str] = (),
    model: PathLike | None = None,
    device: Device = DEFAULT_DEVICE,
    network: NetworkChoice = DEFAULT_NETWORK,
    view: View | None = None,
    progress: Progress = no_progress,
) -> LabelledSet:
    """Writes a model-labelled data set. No video is in two splits, unless it is the only one.

    Args:
        videos: Videos, results folders, or folders of either. Frames are favoured where the model
            disagrees with corrected results, or with `NAME.left.txt` and `NAME.right.txt`.
        out: A new or empty folder.
        frames: The most to pick from each video.
        tools: The set's tools, in place of the model's.
        model: Its folder or file. Default: the bundled model.
        device: Where the model runs.
        network: Which of the model's networks draws the boxes.
        view: The part of the picture that is used and saved.
        progress: Called with the amount done and the total. An exception from it cancels.
    """
    settings, folder = LabelSettings(frames, tool_names(tools)), Path(out)
    failures: list[str] = []
    sources = find_sources(videos, view or View(), failures)
    detector = HandDetector(model, device, network=network)
    named = {tool for s in sources for hand in s.timeline.values() for tool in hand.values()}
    set_tools = settings.tools_given((*detector.tools, *sorted(named)))
    writer = DataSetWriter(folder, class_names(set_tools))

    def report(step: int, share: float) -> None:
        progress(step + share, 2 * len(sources))

    surveys = []
    for step, source in enumerate(sources):
        try:
            surveys.append(_survey(source, detector, frames, partial(report, step)))
            failures += [f"{source.video.path}: {problem}" for problem in source.video.problems]
        except InputError as error:
            failures.append(str(error))
    if not surveys:
        raise InputError(failures[0] if failures else "no video was given")

    labeller = _Labeller(detector.tools, set_tools)
    picks: list[Pick] = []
    for step, (survey, (stem, name)) in enumerate(zip(surveys, _names(surveys), strict=True)):
        for frame, split in zip(_chosen_frames(survey), _splits(surveys, step), strict=True):
            observation, reason = survey.chosen[frame.index]
            still = f"{stem}_{frame.index:06d}"
            writer.add(split, still, *labeller.still(frame, observation, survey.source))
            picks.append(
                Pick(f"{still}.jpg", split, name, frame.index, round(frame.time_s, 3), reason)
            )
        report(len(sources) + step, 1)
    writer.finish("Model-labelled by `toolsight label`: correct the boxes before you train.")
    archive = writer.archive("cvat.zip")
    write_table(folder / "frames.csv", Pick._fields, picks)

    warnings = [
        f"the model gave {count} boxes a tool that is not on your list: they are marked {tool}"
        for tool, count in (+labeller.guesses).items()
    ]
    if len(surveys) == 1:
        warnings.append("with one video, its last part is the valid split, whose figures flatter")
    warnings += [f"{s.source.video.path}: {note}" for s in surveys for note in s.notes]
    return LabelledSet(folder, archive, tuple(picks), tuple(warnings), tuple(failures))


class _Labeller:
    def __init__(self, model_tools: tuple[str, ...], set_tools: tuple[str, ...]) -> None:
        self._model_tools, self._ids = model_tools, class_ids(set_tools)
        new_tools = (tool for tool in set_tools if tool not in (*model_tools, EMPTY))
        self._stand_in = next(new_tools, set_tools[0])
        self.guesses: Counter[str] = Counter()

    def still(
        self, frame: Frame, observation: Observation, source: LabelSource
    ) -> tuple[Pixels, list[Label]]:
        """The model's boxes, with the timeline's tools where there is one."""
        hands, labels = unsmoothed(observation, self._model_tools).hands, []
        for hand in hands:
            if hand.box and (tool := source.tool_at(hand.side, frame.index) or hand.tool):
                if (hand.side, tool) not in self._ids:
                    self.guesses[tool := self._stand_in] += 1
                labels.append(Label(self._ids[hand.side, tool], _in_still(hand.box, frame)))
        picture = frame.showing(hands).to_rgb()
        # The detector sees a mirrored camera's picture flipped back, so it must learn that.
        return picture[:, ::-1] if frame.geometry.view.mirror else picture, labels


def _survey(
    source: LabelSource, detector: HandDetector, count: int, report: Callable[[float], None]
) -> _Survey:
    glimpses, notes = look_through(source, detector, count, report)
    if not glimpses:
        raise InputError(f"{source.video.path}: no frame can be shown under its masks")
    reasons = choose_frames(glimpses, len(detector.tools), count)
    chosen = ((glimpses[index].observation, reason) for index, reason in reasons.items())
    return _Survey(source, {seen.frame: (seen, reason) for seen, reason in chosen}, notes)


def _chosen_frames(survey: _Survey) -> Iterator[Frame]:
    """Decodes again, since holding every candidate's pixels would take gigabytes."""
    last = max(survey.chosen)
    times_ms = {round(seen.time_s * 1000) for seen, _ in survey.chosen.values()}

    def wanted(time_s: float) -> bool:
        return any(round(time_s * 1000) + slack in times_ms for slack in (-1, 0, 1))

    with closing(survey.source.video.frames(wanted=wanted)) as frames:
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


def _names(surveys: list[_Survey]) -> list[tuple[str, str]]:
    """For its pictures, and for frames.csv. Cameras name their files alike from folder to folder.

    A folder may bear a patient's name, so it is never used to tell them apart.
    """
    names: dict[str, str] = {}
    for survey in surveys:
        path, repeats = survey.source.video.path, 1
        name = stem = canonical_name(path.stem)[:MAX_NAME_LETTERS] or "video"
        while name in names:
            name = f"{stem}_{(repeats := repeats + 1)}"
        names[name] = path.name if repeats == 1 else f"{path.name} ({repeats})"
    return list(names.items())


def _in_still(box: Box, frame: Frame) -> Box:
    x1, y1, x2, y2 = frame.geometry.to_output(box, (1, 1))
    return (1 - x2, y1, 1 - x1, y2) if frame.geometry.view.mirror else (x1, y1, x2, y2)
