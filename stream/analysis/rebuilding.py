"""A results folder brought up to date without the detector: its tables, report and video."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from toolsight.stream.analysis.annotating import draw_video
from toolsight.stream.common.files import PathLike
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.report.page import render_report
from toolsight.stream.results import names
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.editing import import_table, store, upgrade
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.rebuilding import copy_edits, cover_clip, rebuild_states
from toolsight.stream.results.recordings import cover_recordings
from toolsight.stream.results.source import describe_source
from toolsight.stream.settings.smoothing import Method, Window
from toolsight.stream.settings.view import View
from toolsight.stream.text.writing import writing_to
from toolsight.stream.tracking.edits import AddMask, Edit, Revert, added_masks, corrections
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.regions import in_pixels


class Rebuilt(NamedTuple):
    results: Results
    notes: list[str]
    """What became of the earlier timeline and video, in words for the user."""


def rebuild(
    folder: PathLike,
    smoother: Method | None = None,
    delay_s: float | None = None,
    *,
    window: Window | None = None,
    masks: Iterable[Any] = (),
    out: PathLike | None = None,
    source: PathLike | None = None,
    redraw: bool = True,
    discard_corrections: bool = False,
    progress: Progress = no_progress,
) -> Rebuilt:
    """Makes the tables, the report and the video again. Changes to segments.csv become edits.

    Args:
        folder: The results.
        smoother: Smooth the log again by this method. Edits stay.
        delay_s: Smooth it again with this look-ahead.
        window: Smooth it again with these sizes and weights for the `window` method.
        masks: Further regions to paint over, in any form that `View` takes. Without `out`, they
            are also painted for good into the footage that a live feed stored.
        out: Write a new folder under this one, and leave `folder` as it is.
        source: The original video, if it has moved, or to add a video to results without one.
        redraw: False never draws the video again. One with old labels is renamed instead.
        discard_corrections: Go back to the detector's timeline. This can be undone.
        progress: Called with the frames done and their number. An exception from it cancels.
    """
    earlier = Results(folder)
    target = Path(out) / earlier.folder.resolve().name if out else earlier.folder
    if out and target.exists():
        raise OutputError(f"{target} exists already: choose another --out")
    asked: dict[str, Any] = {"method": smoother, "delay_s": delay_s, "window": window}
    changes = {key: value for key, value in asked.items() if value is not None}
    replace(earlier.manifest.settings.smoothing, **changes)  # Refuses a wrong value at once.
    footage = _given_footage(earlier, Path(source)) if source else None
    new_masks = _new_masks(earlier.manifest, masks)
    edits: list[Edit] = [*new_masks]
    if discard_corrections:
        edits.append(Revert())
    if not out:
        upgrade(earlier)
    with (
        writing_to(target),
        Draft(target, exclusive=True, wait=earlier.manifest.finished) as draft,
    ):
        typed = _take_edits(earlier, draft, edits, discard_corrections)
        manifest = rebuild_states(earlier, draft, changes, progress)
        if footage and manifest.source:
            routes = describe_source(footage, target).routes
            manifest = replace(manifest, source=replace(manifest.source, routes=routes))
        results = draft.results(manifest)
        if redraw and (footage or (_needs_drawing(results) and (footage := earlier.source_path()))):
            manifest = replace(manifest, video=names.VIDEO, exported=results.revision)
            video = VideoFile(footage, results.view, manifest.settings.span)
            draw_video(results, draft.path / names.VIDEO, video, progress)
        if new_masks and not out:
            manifest = cover_clip(earlier, draft, manifest)
        results = draft.publish(manifest, render_report)
    if new_masks and not out:
        draft.notes += cover_recordings(results)
    notes = ["applied the corrections in segments.csv", *draft.notes] if typed else draft.notes
    if results.manifest.video_outdated:
        notes.append(
            f"the video still shows the earlier labels, so it is named {names.OUTDATED_VIDEO}: "
            "to draw it again, run 'toolsight report' with --source and the original video"
        )
    return Rebuilt(results, notes)


def refresh(folder: PathLike) -> Results:
    """Rebuilds finished results if their tables and report are behind. No video is drawn."""
    results = Results(folder)
    if results.manifest.finished and (results.stale or results.pending_corrections):
        return rebuild(folder, redraw=False).results
    return results


def _take_edits(earlier: Results, draft: Draft, edits: Sequence[Edit], discard: bool) -> bool:
    """Whether segments.csv held corrections. With `discard`, it need not even be readable."""
    try:
        typed = earlier.corrections_in_table()
    except InputError:
        if not discard:
            raise
        typed = []
    if draft.is_new:
        copy_edits(earlier, draft, typed, edits)
    else:
        if typed:
            import_table(earlier)
        for edit in edits:
            store(earlier, edit)
    return bool(typed) and not discard


def _given_footage(results: Results, video: Path) -> Path:
    source = results.manifest.source
    if not (source and video.is_file() and source.is_in(video)):
        raise InputError(f"{video} is not the video that {results.folder} was made from")
    return video


def _new_masks(manifest: Manifest, masks: Iterable[Any]) -> list[AddMask]:
    regions = View(masks=masks).masks  # type: ignore[arg-type]
    return [AddMask(in_pixels(region, manifest.picture_wh, "mask")) for region in regions]


def _needs_drawing(results: Results) -> bool:
    manifest = results.manifest
    shown, edits = results.edit_log.edits(manifest.exported), results.edits()
    return bool(manifest.video) and (
        manifest.video_outdated
        or not results.path(names.VIDEO).is_file()
        or (corrections(shown), added_masks(shown)) != (corrections(edits), added_masks(edits))
    )
