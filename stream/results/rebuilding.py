"""The log, the states and the edits of earlier results, carried into a draft or smoothed anew."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Final

from toolsight.stream.common.progress import Progress
from toolsight.stream.errors import InputError
from toolsight.stream.results import names
from toolsight.stream.results.commit import checksum, link_or_copy
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.edit_log import EditLog, Line
from toolsight.stream.results.folder import Results
from toolsight.stream.results.log import open_log
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.source import describe_source
from toolsight.stream.tracking.edits import Edit
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.footage import cover_video

PROGRESS_EVERY: Final = 256
CUT_OFF: Final = "the run was cut off"


def rebuild_states(
    earlier: Results, draft: Draft, smoothing: Mapping[str, Any], progress: Progress
) -> Manifest:
    """`smoothing` holds the fields of `Smoothing` that change. Returns the manifest to publish."""
    before = manifest = earlier.stored_manifest
    open_log(earlier.stored(names.OBSERVATIONS))[0].close()
    settings = replace(before.settings, smoothing=replace(before.settings.smoothing, **smoothing))
    if smoothing or not before.finished or not _has_states(earlier):
        manifest = _smooth(earlier, draft, replace(before, settings=settings), progress)
        states = earlier.stored(names.STATES), draft.path / names.STATES
        if before.video and smoothing and checksum(states[0]) != checksum(states[1]):
            manifest = replace(manifest, video=names.OUTDATED_VIDEO)
    elif draft.is_new:
        for name in names.OBSERVATIONS, names.STATES:
            link_or_copy(earlier.stored(name), draft.path / name)
    if draft.is_new:
        if before.video and earlier.path(before.video).is_file():
            link_or_copy(earlier.path(before.video), draft.path / before.video)
        if before.source and (video := earlier.source_path()):
            routes = describe_source(video, draft.folder).routes
            manifest = replace(manifest, source=replace(before.source, routes=routes))
    return manifest


def copy_edits(
    earlier: Results, draft: Draft, typed: Sequence[Edit], further: Sequence[Edit]
) -> None:
    """For a new folder. `typed` came from segments.csv."""
    copy = EditLog(draft.path / names.EDITS)
    if revision := earlier.revision:
        copy.path.write_bytes(earlier.edit_log.path.read_bytes()[:revision])
    if typed:
        copy.append(Line(by=names.SEGMENTS, edits=tuple(typed)))
    for edit in further:
        copy.append(Line(edits=(edit,)))


def cover_clip(results: Results, draft: Draft, manifest: Manifest) -> Manifest:
    """A live case's clip, which is its source. A user's own video is never changed."""
    clip, source = results.path(names.FOOTAGE), manifest.source
    if not (manifest.run and source and clip.is_file() and source.is_in(clip)):
        return manifest
    link_or_copy(clip, new := draft.path / names.FOOTAGE)
    cover_video(new, manifest.picture_wh, manifest.settings.view, results.view)
    draft.notes.append(f"the mask is painted into {names.FOOTAGE} for good")
    return replace(manifest, source=replace(describe_source(new, draft.path), routes=source.routes))


def _has_states(results: Results) -> bool:
    try:
        results.unedited(0, 0)
    except InputError:
        return False
    return True


def _smooth(earlier: Results, draft: Draft, before: Manifest, progress: Progress) -> Manifest:
    tracker = Tracker(before.settings.smoothing, before.tools, before.region)
    with Recorder(draft, before) as recorder:
        for count, record in enumerate(earlier.records()):
            recorder.log(record)
            try:
                recorder.add(tracker.push(record))
            except ValueError as error:
                raise InputError(f"{earlier.folder} has a damaged log: {error}") from error
            if count % PROGRESS_EVERY == 0:
                progress(count, max(count, before.frames))
        recorder.add(tracker.flush())
        manifest = recorder.end()
    if before.finished and manifest.frames != before.frames:
        raise InputError(
            f"{earlier.folder} is damaged: it holds {manifest.frames} of {before.frames} frames"
        )
    return manifest if before.finished else replace(manifest, problems=(*before.problems, CUT_OFF))
