"""A timeline from any of the formats, as each hand's tool in each analysed frame."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError, SettingsError
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.results.segment_rows import read_segment_tools
from toolsight.stream.text.reading import read_text
from toolsight.stream.timelines import boris, elan
from toolsight.stream.timelines.annotations import Annotation, tool_stretches
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.tracking.series import Series

LENGTH_TOLERANCE: Final = 0.05

Tools = dict[Side, list[str | None]]


@dataclass(frozen=True)
class TimelineFiles:
    """One file for both hands, or a file of frame ranges for one hand or each."""

    both: Path | None = None
    hands: Mapping[Side, Path] = field(default_factory=dict)

    @classmethod
    def of(
        cls, both: PathLike | None, left: PathLike | None, right: PathLike | None
    ) -> "TimelineFiles":
        if bool(both) == bool(left or right):
            raise SettingsError(
                "give the timeline either as one file for both hands, "
                "or as files of frame ranges for the left and the right"
            )
        hands = {side: Path(path) for side, path in zip(SIDES, (left, right), strict=True) if path}
        return cls(Path(both) if both else None, hands)


class Timeline(NamedTuple):
    tools: Tools
    """None where the file names no tool."""
    warnings: list[str]


def read_timeline(
    files: TimelineFiles,
    analysed: Series,
    video_name: str,
    fps: float | None = None,
    gaps_empty: bool = False,
) -> Timeline:
    """`fps` is the rate at which frame ranges count, if it is not the video's."""
    if fps is not None and not (files.hands and 0 < fps < math.inf):
        raise SettingsError("a frame rate must be above 0, and is for files of frame ranges only")
    if not len(analysed):
        raise InputError(f"no frame of {video_name} was analysed")
    if files.both:
        timeline = _one_file(files.both, analysed, video_name)
    else:
        timeline = _frame_ranges(files.hands, analysed, fps)
    if gaps_empty:
        for tools in timeline.tools.values():
            tools[:] = [tool or EMPTY for tool in tools]
    return timeline


def tools_of(series: Series) -> Tools:
    names = np.array([*series.tools, None])
    return {side: names[series.tool[:, hand]].tolist() for hand, side in enumerate(SIDES)}


def _one_file(path: Path, analysed: Series, video_name: str) -> Timeline:
    """Known by its content, since an upload may have lost its name."""
    start = read_text(path).lstrip()[:20_000]
    if start.startswith("<"):
        annotations = elan.read_eaf(path)
    elif start.startswith("{"):
        annotations = boris.read_project(path, video_name)
    elif any(_names_boris_columns(line) for line in start.lower().split("\n")):
        annotations = boris.read_events(path, video_name)
    else:
        return Timeline(read_segment_tools(path, analysed), [])
    return _annotated(annotations, analysed, path)


def _names_boris_columns(line: str) -> bool:
    return all(column in line for column in boris.COLUMNS) and "tool" not in line


def _annotated(annotations: Iterable[Annotation], analysed: Series, path: Path) -> Timeline:
    stretches, warnings = tool_stretches(annotations, path)
    middles_s = (analysed.times_s + analysed.ends_s) / 2
    sides = {stretch.side for stretch in stretches}
    tools: Tools = {side: [None] * len(analysed) for side in SIDES if side in sides}
    for side, tool, start_s, end_s in stretches:
        first, stop = middles_s.searchsorted([start_s, end_s]).tolist()
        tools[side][first:stop] = [tool] * (stop - first)
    last_s, end_s = max(stretch.end_s for stretch in stretches), analysed.span.end_s
    if last_s > end_s * (1 + LENGTH_TOLERANCE):
        warnings.append(
            f"{path} runs to {last_s:.1f} s and the results to {end_s:.1f} s: "
            "are both of the same video?"
        )
    return Timeline(tools, warnings)


def _frame_ranges(paths: Mapping[Side, Path], analysed: Series, fps: float | None) -> Timeline:
    frames = analysed.frames
    if fps:
        frames = np.floor((analysed.times_s + analysed.ends_s) / 2 * fps).astype(int)
    timeline, last = Timeline({}, []), int(frames[-1])
    for side, path in paths.items():
        tools = read_frame_ranges(path)
        timeline.tools[side] = [tools[f] if 0 <= f < len(tools) else None for f in frames.tolist()]
        if abs(len(tools) - last - 1) > (last + 1) * LENGTH_TOLERANCE:
            timeline.warnings.append(
                f"{path} runs to frame {len(tools) - 1} and the results to {last}: do both count "
                "the frames of the same video? If it counts at another frame rate, state that rate"
            )
    return timeline
