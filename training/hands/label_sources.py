"""What `toolsight label` reads: videos and results, with what a person knows of their tools."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.files import PathLike, as_paths, find_videos, real_path
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.results import names
from toolsight.stream.results.folder import Results, find_results
from toolsight.stream.settings.view import View
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.video.drawn_on import view_for_videos
from toolsight.stream.video.file import VideoFile

SETTLING_S: Final = 0.5
"""This near a change of tool, a timeline and the picture often differ."""


class LabelSource(NamedTuple):
    video: VideoFile
    timeline: Mapping[Side, Mapping[int, str]]
    """The tool by frame number, where a person has named it."""

    def tool_at(self, side: Side, frame: int) -> str | None:
        tools, reach = self.timeline.get(side, {}), round(SETTLING_S * self.video.fps)
        tool = tools.get(frame)
        is_settled = tools.get(frame - reach, tool) == tool == tools.get(frame + reach, tool)
        return tool if is_settled else None


def find_sources(
    paths: PathLike | Iterable[PathLike], view: View, failures: list[str]
) -> list[LabelSource]:
    """Results bring their own video, masks and corrections. Unreadable ones go to `failures`."""
    given = as_paths(paths)
    folders = [folder for folder in find_results(given) if (folder / names.SUMMARY).is_file()]
    analysed: dict[Path, Results] = {}
    for folder in folders:
        try:
            if (video := (results := Results(folder)).source_path()) is None:
                raise InputError(f"{folder}: the video of these results cannot be found")
            analysed[real_path(video)] = results
        except InputError as error:
            failures.append(str(error))
    plain = [
        path
        for path in find_videos(given)
        if real_path(path) not in analysed
        and not any(path.is_relative_to(f) or f.is_relative_to(path) for f in folders)
    ]
    view, sources = view_for_videos(view, [*analysed, *plain]), []
    for path in *analysed, *plain:
        try:
            own = analysed.get(path)
            sources.append(_of_results(path, own, view) if own else _of_video(path, view))
        except InputError as error:
            failures.append(str(error))
    return sources


def _of_video(path: Path, view: View) -> LabelSource:
    video = VideoFile(path, view)
    files = {side: path.with_suffix(f".{side}.txt") for side in SIDES}
    timeline = {
        side: {frame: tool for frame, tool in enumerate(read_frame_ranges(file)) if tool}
        for side, file in files.items()
        if file.is_file()
    }
    return LabelSource(video, timeline)


def _of_results(path: Path, results: Results, more: View) -> LabelSource:
    view = results.view.with_masks(more.masks)
    view = replace(view, crop=more.crop or view.crop, hands_only=more.hands_only or view.hands_only)
    series, timeline = results.series(), {}
    for hand, side in enumerate(SIDES):
        rows = np.flatnonzero(series.checked[:, hand] & (series.tool[:, hand] >= 0))
        tools = (series.tools[tool] for tool in series.tool[rows, hand])
        timeline[side] = dict(zip(series.frames[rows].tolist(), tools, strict=True))
    return LabelSource(VideoFile(path, view, results.manifest.settings.span), timeline)
