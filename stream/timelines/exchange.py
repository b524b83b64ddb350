"""Timelines out to and in from frame ranges (T# files), BORIS and ELAN."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from toolsight.stream.common.files import PathLike
from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.hands.states import SIDES, Segment
from toolsight.stream.results.editing import Edited, edit
from toolsight.stream.results.folder import Results
from toolsight.stream.text.writing import write_text, writing_to
from toolsight.stream.timelines import Format, boris, elan
from toolsight.stream.timelines.frame_ranges import frame_ranges_text
from toolsight.stream.timelines.metrics import runs
from toolsight.stream.timelines.reading import TimelineFiles, read_timeline
from toolsight.stream.tracking.edits import AddTool, Edit, SetTool


class ImportedTimeline(NamedTuple):
    edited: Edited
    warnings: list[str]


def timeline_texts(results: Results, form: Format, fps: float | None = None) -> dict[str, str]:
    """The files of one format, by their names. Edits are applied."""
    if form not in get_args(Format):
        raise SettingsError(f"unknown format {form!r}: choose from {', '.join(get_args(Format))}")
    if fps is not None and not (form == "vts" and 0 < fps < math.inf):
        raise SettingsError("a frame rate must be above 0, and is for files of frame ranges only")
    manifest, series = results.manifest, results.series()
    stem, segments = results.folder.resolve().name, series.segments()
    video_name = source.name if (source := results.source_path()) else manifest.name
    if form == "elan":
        return {f"{stem}.eaf": elan.eaf_text(segments, video_name)}
    if form == "boris":
        return {
            f"{stem}.boris": boris.project_text(segments, series.tools, video_name, manifest.fps)
        }
    return {
        f"{stem}.{side}.txt": _ranges([s for s in segments if s.side == side], fps)
        for side in SIDES
    }


def export_timeline(
    results: PathLike,
    form: Format,
    out: PathLike,
    fps: float | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Writes a recording's timeline for another program, and returns the files.

    Args:
        results: A results folder.
        form: `vts` (frame ranges with T0 to T3, a file for each hand), `boris` or `elan`.
        out: The folder to write into. BORIS and ELAN look for the video beside the file.
        fps: For `vts`: count frames at this rate. Default: the video's own frame numbers.
        overwrite: Replace earlier files.
    """
    texts = timeline_texts(Results(results), form, fps)
    paths = [Path(out, name) for name in texts]
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        raise OutputError(f"{taken[0]} exists already, and overwrite is not set")
    with writing_to(Path(out)):
        Path(out).mkdir(parents=True, exist_ok=True)
        for path, text in zip(paths, texts.values(), strict=True):
            write_text(path, text)
    return paths


def import_timeline(
    results: Results | PathLike,
    timeline: PathLike | None = None,
    *,
    left: PathLike | None = None,
    right: PathLike | None = None,
    fps: float | None = None,
    gaps_empty: bool = False,
    add_tools: bool = False,
    by: str = "",
) -> ImportedTimeline:
    """Stores a person's timeline as corrections, in one step. All that it covers counts as checked.

    Args:
        results: The recording, or its results folder.
        timeline: An ELAN file, a BORIS project or its exported events, or a segments.csv.
        left: Instead, the left hand's frame ranges.
        right: Likewise.
        fps: The rate at which those count frames, if it is not the video's.
        gaps_empty: Where the timeline names no tool, the hand is empty. Default: left as it is.
        add_tools: Accept tools that the recording does not know yet.
        by: Who does so.
    """
    files = TimelineFiles.of(timeline, left, right)
    results = results if isinstance(results, Results) else Results(results)
    series = results.series()
    tools, warnings = read_timeline(files, series, results.manifest.name, fps, gaps_empty)
    stretches = [
        SetTool(side, float(series.times_s[start]), float(series.ends_s[stop - 1]), tool)
        for side, own in tools.items()
        for tool, start, stop in runs(own)
        if tool
    ]
    if not stretches:
        raise InputError("the timeline names no tool in any of the analysed frames")
    new = sorted({stretch.tool for stretch in stretches if stretch.tool} - set(series.tools))
    if new and not add_tools:
        raise InputError(
            f"the timeline names {', '.join(new[:8])}, but the recording knows only "
            f"{', '.join(series.tools)}: correct the names, or have the new tools added"
        )
    edits: list[Edit] = [*map(AddTool, new), *stretches]
    return ImportedTimeline(edit(results, *edits, by=by), warnings)


def _ranges(segments: Sequence[Segment], fps: float | None) -> str:
    if fps is None:
        return frame_ranges_text((s.start_frame, s.end_frame, s.tool) for s in segments)
    ranges = ((round(s.start_s * fps), round(s.end_s * fps) - 1, s.tool) for s in segments)
    return frame_ranges_text(one for one in ranges if one[0] <= one[1])
