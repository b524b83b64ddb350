"""How well a predicted timeline matches the true one, by frame and by segment."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from statistics import fmean
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.errors import InputError

Labels = Sequence[str | None]
"""One hand's tool in each frame; None where it is unknown."""

OVERLAPS_PERCENT: Final = (10, 25, 50)


class Run(NamedTuple):
    """A tool held over some frames, which are counted from 0 without gaps."""

    tool: str | None
    start: int
    stop: int
    """One past the last frame."""


@dataclass(frozen=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    frames: int
    """In the truth."""


@dataclass(frozen=True)
class TimelineScores:
    """Every score lies in 0..1."""

    frames: int
    accuracy: float
    constant_accuracy: float
    """Of always answering with the tool that each hand truly holds longest."""
    unknown_share: float
    macro_f1: float
    """Over the tools that occur in the truth."""
    classes: dict[str, ClassScores]
    edit: float
    f1_at: dict[int, float]
    """Segmental F1 by the least overlap (IoU), in percent."""
    segments: int
    """Stretches of unknown tool count too."""
    true_segments: int


def runs(tools: Iterable[str | None]) -> list[Run]:
    found: list[Run] = []
    for tool, frames in groupby(tools):
        start = found[-1].stop if found else 0
        found.append(Run(tool, start, start + len(list(frames))))
    return found


def score_timelines(pairs: Iterable[tuple[Labels, Labels]]) -> TimelineScores:
    """Scores (truth, prediction) pairs together, such as the two hands of a video.

    Frames without a true tool are left out, but still keep the segments beside them apart. An
    unknown prediction is wrong. As in MS-TCN, the edit score is a mean over the pairs, and all
    other scores pool their counts.
    """
    confusion: Counter[tuple[str, str | None]] = Counter()
    timelines: list[tuple[list[Run], list[Run]]] = []
    constant = 0
    for truth, predicted in pairs:
        frames = [(t, p) for t, p in zip(truth, predicted, strict=True) if t is not None]
        if frames:
            confusion.update(frames)
            constant += max(Counter(tool for tool, _ in frames).values())
            scored = [0, *accumulate(tool is not None for tool in truth)]
            timelines.append((_scored_runs(truth, scored), _scored_runs(predicted, scored)))
    if not timelines:
        raise InputError("the true timeline names no tool in any of the analysed frames")

    in_truth: Counter[str] = Counter()
    in_prediction: Counter[str | None] = Counter()
    for (true_tool, tool), count in confusion.items():
        in_truth[true_tool] += count
        in_prediction[tool] += count
    classes = {
        tool: _class_scores(confusion[tool, tool], in_truth[tool], in_prediction[tool])
        for tool in sorted(filter(None, in_truth.keys() | in_prediction.keys()))
    }
    true_segments = sum(len(truth) for truth, _ in timelines)
    segments = sum(len(predicted) for _, predicted in timelines)
    matches = {
        percent: sum(matched_segments(*pair, percent / 100) for pair in timelines)
        for percent in OVERLAPS_PERCENT
    }
    return TimelineScores(
        frames=confusion.total(),
        accuracy=sum(confusion[tool, tool] for tool in in_truth) / confusion.total(),
        constant_accuracy=constant / confusion.total(),
        unknown_share=in_prediction[None] / confusion.total(),
        macro_f1=fmean(classes[tool].f1 for tool in in_truth),
        classes=classes,
        edit=fmean(edit_score(*pair) for pair in timelines),
        f1_at={at: 2 * count / (segments + true_segments) for at, count in matches.items()},
        segments=segments,
        true_segments=true_segments,
    )


def edit_score(truth: Sequence[Run], predicted: Sequence[Run]) -> float:
    """1 minus the Levenshtein distance between the two orders of tools, over the longer one."""
    shorter, longer = sorted((truth, predicted), key=len)
    codes = {tool: code for code, tool in enumerate({run.tool for run in longer})}
    tools = np.array([codes[run.tool] for run in longer])
    positions = np.arange(len(longer) + 1)
    distances = positions.copy()
    for run in shorter:
        replaced = distances[:-1] + (tools != codes.get(run.tool, -1))
        distances += 1
        np.minimum(distances[1:], replaced, out=distances[1:])
        # Insertions depend on the cell to the left, which a running minimum does in one pass.
        distances = np.minimum.accumulate(distances - positions) + positions
    return 1 - int(distances[-1]) / max(len(longer), 1)


def matched_segments(truth: Sequence[Run], predicted: Sequence[Run], min_iou: float) -> int:
    """How many true segments are the best match of a predicted one, by at least this overlap."""
    stops = [run.stop for run in truth]
    matched = set()
    for run in predicted:
        touched = truth[bisect_right(stops, run.start) : bisect_right(stops, run.stop) + 1]
        overlaps = {other: _iou(run, other) for other in touched if other.tool == run.tool}
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        if best is not None and overlaps[best] >= min_iou:
            matched.add(best)
    return len(matched)


def _scored_runs(tools: Labels, scored: Sequence[int]) -> list[Run]:
    """`scored` says how many frames before each are scored; places count those frames alone."""
    moved = (Run(tool, scored[start], scored[stop]) for tool, start, stop in runs(tools))
    return [run for run in moved if run.stop > run.start]


def _iou(first: Run, second: Run) -> float:
    shared = min(first.stop, second.stop) - max(first.start, second.start)
    return shared / (max(first.stop, second.stop) - min(first.start, second.start))


def _class_scores(right: int, true: int, predicted: int) -> ClassScores:
    return ClassScores(
        right / max(predicted, 1), right / max(true, 1), 2 * right / (true + predicted), true
    )
