"""Routes for the list of recordings, and for the jobs that add or change one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from fastapi import Request

from toolsight.stream.common.boxes import Box
from toolsight.stream.errors import InputError
from toolsight.stream.report.wording import duration, plural
from toolsight.stream.results.manifest import Manifest
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import NetworkChoice
from toolsight.stream.settings.smoothing import Method, parse_delay
from toolsight.stream.settings.view import Area, View
from toolsight.ui.web import examples
from toolsight.ui.web.library.catalog import Listing
from toolsight.ui.web.library.recording import KEPT_HIDDEN
from toolsight.ui.web.library.removed import RemovedItem
from toolsight.ui.web.library.routing import Context, Json, Opened, Store, new_router, uploaded
from toolsight.ui.web.results_store import Entry, ResultsStore

MAX_LISTED: Final = 8
"""Of finished recordings. The Library tab has the rest."""

router = new_router("/api")


@dataclass(frozen=True)
class NewRecording:
    uploads: list[str]
    """A video, or the chapters of one take."""
    model: str = ""
    mirror: bool = False
    hands_only: bool = False
    sound: bool = False
    health: bool = False

    def applied_to(self, settings: Analysis) -> Analysis:
        """Only adds to them: an upload never uncovers what a colleague has hidden."""
        view = settings.view
        mirror, hands_only = view.mirror or self.mirror, view.hands_only or self.hands_only
        return replace(
            settings,
            view=replace(view, mirror=mirror, hands_only=hands_only),
            keep_audio=settings.keep_audio or self.sound,
            health=settings.health or self.health,
        )


@dataclass(frozen=True)
class OtherSmoothing:
    smoother: Method
    delay: str


@dataclass(frozen=True)
class OtherAnalysis:
    """What is None stays as it is."""

    model: str | None = None
    mirror: bool | None = None
    hands_only: bool | None = None
    crop: Box | None = None
    whole: bool = False
    """Drops the crop."""
    network: NetworkChoice | None = None
    track: str | None = None
    fps: str | None = None
    """As it was typed. Blank is the file's own."""

    def applied_to(self, view: View, manifest: Manifest) -> View:
        given = {"mirror": self.mirror, "hands_only": self.hands_only}
        changes: Json = {name: on for name, on in given.items() if on is not None}
        for name, text in {"track": self.track, "fps": self.fps}.items():
            if text is not None:
                changes[name] = text.strip().replace(",", ".") or None
        if self.crop or self.whole:
            crop = self.crop and _within(self.crop, manifest.region)
            changes["crop"] = crop and Area(crop, manifest.picture_wh)
        return replace(view, **changes)


@router.get("/recordings")
def recordings(store: Store, open: str = "") -> Json:
    unsettled, listings = store.unsettled(), store.catalog.all()
    names = [*(listing.name for listing in listings[:MAX_LISTED]), open]
    entries = {entry.name: entry for entry in [*unsettled, *map(store.entry, names)] if entry}
    return {
        "entries": list(map(_entry, entries.values())),
        "total": len({*entries, *(listing.name for listing in listings)}),
        "lasting": store.lasting,
        "models": list(store.models()),
        "removed": store.removed.count(),
    }


@router.post("/recordings")
def add(request: Request, store: Store, new: NewRecording) -> Json:
    if not new.uploads:
        raise InputError("No video was sent.")
    return _add(store, [uploaded(request, path) for path in new.uploads], new)


@router.post("/example")
def add_example(request: Request, context: Context, store: Store) -> Json:
    clip = examples.clip_as_upload(context.scratch, request.state.visitor)
    return _add(store, [clip], NewRecording([]))


@router.post("/recordings/{name}/cancel")
def cancel(store: Store, name: str) -> None:
    store.cancel(name)


@router.post("/recordings/{name}/remove")
def remove(store: Store, recording: Opened) -> None:
    store.remove(recording)


@router.get("/removed")
def removed(store: Store) -> list[RemovedItem]:
    return store.removed.all()


@router.post("/removed/{key}/put-back")
def put_back(store: Store, key: str) -> None:
    store.put_back(key)


@router.post("/removed/{key}/delete")
def delete(store: Store, key: str) -> None:
    store.removed.delete(key)


@router.post("/recordings/{name}/smooth")
def smooth(store: Store, recording: Opened, other: OtherSmoothing) -> None:
    smoothing = recording.results.manifest.settings.smoothing
    store.smooth_again(
        recording, replace(smoothing, method=other.smoother, delay_s=parse_delay(other.delay))
    )


@router.post("/recordings/{name}/analyse")
def analyse(store: Store, recording: Opened, other: OtherAnalysis) -> None:
    manifest = recording.results.manifest
    settings = manifest.settings
    before, view = settings.view, other.applied_to(settings.view, manifest)
    uncovers = (before.crop and not view.crop) or (before.hands_only and not view.hands_only)
    is_upload = store.is_upload(recording.results.source_path())
    if (uncovers or view.track != before.track) and not is_upload:
        raise InputError(KEPT_HIDDEN)
    detection = replace(settings.detection, network=other.network or settings.detection.network)
    store.analyse_again(recording, replace(settings, view=view, detection=detection), other.model)


def _add(store: ResultsStore, files: list[Path], new: NewRecording) -> Json:
    """A video that is here already is not added again, but analysed again if that is asked."""
    upload = store.take(files, new.applied_to(Analysis(video=False)), new.model)
    entries = filter(None, map(store.entry, store.holding(upload.video)))
    if (known := next(entries, None)) is None:
        return {"name": store.add(upload), "remark": None}
    remark = f"{upload.video.name} is here already, as {known.title}."
    recording = None if known.job else store.recording(known.name)
    if not (recording and known.listing):
        upload.discard()
        if new != NewRecording(new.uploads):
            remark += " These options are not applied: add it again once it has its results."
        return {"name": known.name, "remark": remark}
    settings, is_lost = recording.results.manifest.settings, not recording.footage_path()
    differs = new.applied_to(settings) != settings or new.model not in ("", known.listing.model)
    if is_lost and (known.listing.from_feed or not differs):
        store.adopt(recording, upload)
        return {"name": known.name, "remark": f"{remark} It has its video again."}
    if is_lost:
        upload.keep()
    else:
        upload.discard()
    if differs:
        copy = upload.video if is_lost else None
        store.analyse_again(recording, new.applied_to(settings), new.model or None, copy)
        remark += " It is analysed again with these options, and its edits stay."
    return {"name": known.name, "remark": remark}


def _within(box: Box, region: Box) -> Box:
    return (
        max(box[0], region[0]),
        max(box[1], region[1]),
        min(box[2], region[2]),
        min(box[3], region[3]),
    )


def _entry(entry: Entry) -> Json:
    job, listing = entry.job, entry.listing
    state = "failed" if entry.error else "done"
    return {
        "name": entry.name,
        "title": entry.title,
        "state": ("waiting" if job.waiting else "working") if job else state,
        "share": job and job.share,
        "remaining_s": job and job.remaining_s,
        "error": entry.error,
        "has_results": listing is not None,
        "about": listing and _about(listing),
    }


def _about(listing: Listing) -> str:
    cases = [attempt.case for attempt in listing.attempts]
    words = [duration(listing.duration_s), "" if listing.complete else "incomplete"]
    if len(cases) == 1:
        words += ["" if cases[0].name == "Case 1" else cases[0].name, cases[0].person]
    else:
        words.append(plural(len(cases), "case"))
    return " · ".join(filter(None, words))
