"""A case, cut out of a feed's results and recordings into a results folder of its own."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.analysis.rebuilding import refresh
from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.hands.states import NotLooked, Observation
from toolsight.stream.live.feed_folder import FOR_CASES, FeedFolder
from toolsight.stream.live.messages import LiveCase
from toolsight.stream.report.page import render_report
from toolsight.stream.results.draft import Draft
from toolsight.stream.results.editing import edit, store
from toolsight.stream.results.folder import Results
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.results.names import FOOTAGE
from toolsight.stream.results.recorder import Recorder
from toolsight.stream.results.recordings import NAME_ROUNDING_S
from toolsight.stream.results.source import describe_source, routes_to
from toolsight.stream.settings.analysis import Span
from toolsight.stream.settings.view import View
from toolsight.stream.tracking.edits import CaseDetails, CaseSpans
from toolsight.stream.tracking.records import Fault, Outage, Record
from toolsight.stream.tracking.tracker import Tracker
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.footage import write_footage
from toolsight.stream.video.frame import LARGEST_VIDEO_WH
from toolsight.stream.video.geometry import Geometry, Orientation

LATE_FOOTAGE_S: Final = 2.0
"""A case begins with its footage if that is this late at most. If later, it gets no clip."""
RESTARTED: Final = "toolsight was restarted"
STOPPED: Final = "the run stopped during this case"
NO_CLIP: Final = "there is no clip: the recording of the case's beginning is gone or damaged"
CHANGED: Final = "the case's beginning had another picture size, crop or model, and is left out"


class _Part(NamedTuple):
    """What one of the feed's results folders holds of the case, in that folder's time."""

    results: Results
    zero_utc_s: float
    start_s: float
    end_s: float


def cut_case(case: LiveCase, feed: FeedFolder, out: Path) -> Path | None:
    """None if there was no frame. A folder that exists is replaced, and keeps its edits."""
    videos = [v for v in (*feed.videos(), *feed.videos(FOR_CASES)) if v.run in case.runs]
    start_utc_s = case.start_utc_s
    if videos and 0 < (late_s := min(videos).utc_s - start_utc_s) <= LATE_FOOTAGE_S:
        start_utc_s += late_s - NAME_ROUNDING_S
    if not (every := _parts(case, feed, start_utc_s)):
        return None
    parts = [part for part in every if _form(part) == _form(every[-1])]
    zero_utc_s = parts[0].zero_utc_s + parts[0].start_s
    length_s = round(parts[-1].zero_utc_s + parts[-1].end_s - zero_utc_s, 6)
    manifest, place = _for_the_clip(parts[-1].results.manifest, zero_utc_s)
    with Draft(out) as draft, Recorder(draft, manifest) as recorder:
        tracker = Tracker(manifest.settings.smoothing, manifest.tools, manifest.region)
        for record in _records(parts, zero_utc_s, place):
            recorder.log(record)
            recorder.add(tracker.push(record))
        recorder.add(tracker.flush())
        recorder.update(problems=[STOPPED] * (not case.end_utc_s) + [CHANGED] * (parts != every))
        segments = [(video.path, video.utc_s - zero_utc_s) for video in videos]
        if _write_clip(parts, segments, length_s, clip := draft.path / FOOTAGE):
            routes = routes_to([out.resolve() / FOOTAGE], out)
            recorder.update(source=replace(describe_source(clip, draft.path), routes=routes))
        elif videos:
            recorder.update(notes=(*manifest.notes, NO_CLIP))
        manifest = recorder.end()
        whole = CaseSpans(0.0, None, ((0.0, length_s),))
        store(draft.results(manifest), whole, CaseDetails(0.0, length_s, dict(case.details)))
        draft.publish(manifest, render_report)
    for results, _, start_s, end_s in parts:
        # So that a comparison of the whole folder does not count the case twice.
        with suppress(ToolsightError):
            moved = CaseDetails(start_s, end_s, {"moved_to": case.id})
            keep = edit if results.manifest.finished else store  # Only then are there figures.
            keep(results, CaseSpans(start_s, end_s, ((start_s, end_s),)), moved)
    return out


def _for_the_clip(manifest: Manifest, zero_utc_s: float) -> tuple[Manifest, Callable[[Box], Box]]:
    """The clip is the case's source, so boxes move to its pixels, and the view hides no more."""
    geometry = Geometry(manifest.picture_wh, manifest.settings.view, Orientation(), 1)
    size_wh = geometry.size_within(LARGEST_VIDEO_WH, enlarge=False)
    return replace(
        manifest,
        picture_wh=size_wh,
        region=(0, 0, *size_wh),
        settings=replace(manifest.settings, view=View(geometry.view.mirror)),
        start_utc_s=round(zero_utc_s, 6),
        created=zero_utc_s,
        exported=0,
        dropped=None,
    ), lambda box: geometry.to_output(box, size_wh)


def _write_clip(
    parts: Sequence[_Part], segments: Sequence[tuple[Path, float]], length_s: float, clip: Path
) -> bool:
    first = parts[0].results.manifest
    recorded, span = first.settings.view, Span(0, length_s)
    view = recorded.with_masks(mask for part in parts for mask in part.results.view.masks)
    if any(start_s <= NAME_ROUNDING_S for _, start_s in segments):
        with suppress(InputError):
            video = VideoFile.of_segments(segments, first.picture_wh, recorded, view, span)
            write_footage(video, clip)
            return True
    return False


def describe_case(folder: Path, details: Mapping[str, str]) -> None:
    """For a case that is named after it was saved."""
    if details:
        edit(folder, CaseDetails(0.0, None, dict(details)))
        refresh(folder)


def _parts(case: LiveCase, feed: FeedFolder, start_utc_s: float) -> list[_Part]:
    parts, end_utc_s = [], case.end_utc_s or math.inf
    for stored in feed.results(case.runs):
        with suppress(InputError):  # A kill or a full disk may have left it without a manifest.
            results = Results(stored.path)
            zero_utc_s = results.manifest.start_utc_s or 0.0
            span = start_utc_s - zero_utc_s, end_utc_s - zero_utc_s
            if len(series := results.unedited(*span).between(*span)):
                first_s, last_s = float(series.times_s[0]), float(series.ends_s[-1])
                parts.append(_Part(results, zero_utc_s, first_s, last_s))
    return parts


def _form(part: _Part) -> object:
    manifest = part.results.manifest
    return manifest.picture_wh, manifest.region, manifest.tools


def _records(
    parts: Sequence[_Part], zero_utc_s: float, place: Callable[[Box], Box]
) -> Iterator[Record]:
    """Numbered and timed from the case's start."""
    number, time_s, run = 0, -math.inf, parts[0].results.manifest.run
    for results, own_zero_utc_s, start_s, end_s in parts:
        manifest, shift_s = results.manifest, own_zero_utc_s - zero_utc_s
        if manifest.run != run:
            run = manifest.run
            yield Outage(time_s, RESTARTED)
        for fault in manifest.events:
            a, b = max(fault.start, start_s), min(end_s if fault.end is None else fault.end, end_s)
            if fault.kind != "outage" and a < b:
                yield Fault(fault.kind, a + shift_s, b + shift_s, fault.box and place(fault.box))
        for record in results.records(start_s, end_s):
            if isinstance(record, Outage) and number:
                yield Outage(time_s, record.reason)
            elif isinstance(record, Observation | NotLooked):
                shifted_s = round(record.time_s + shift_s, 6) if number else 0.0
                if shifted_s > time_s:  # Unless the machine's clock was set back.
                    time_s = shifted_s
                    yield _moved(record._replace(frame=number, time_s=time_s), place)
                    number += 1


def _moved(record: Observation | NotLooked, place: Callable[[Box], Box]) -> Record:
    if isinstance(record, NotLooked):
        return record
    left, right = (tuple(c._replace(box=place(c.box)) for c in side) for side in record.candidates)
    return record._replace(candidates=(left, right))
