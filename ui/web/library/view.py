"""A recording as its page gets it."""

from dataclasses import asdict
from typing import Any

import numpy as np

from toolsight.stream.distortions.kinds import title_of
from toolsight.stream.errors import InputError
from toolsight.stream.figures.cases import Case
from toolsight.stream.figures.details import RATING
from toolsight.stream.figures.model import Figures
from toolsight.stream.hands.states import EMPTY, SIDES
from toolsight.stream.report import wording
from toolsight.stream.report.comparison.attempts import attempts_of
from toolsight.stream.results.folder import Results
from toolsight.stream.results.summary import Review
from toolsight.stream.tracking import edits as kinds
from toolsight.stream.tracking.series import Series
from toolsight.ui.web.library.actions import mask_steps
from toolsight.ui.web.library.cache import digest
from toolsight.ui.web.library.exports import offered
from toolsight.ui.web.library.media import Media
from toolsight.ui.web.library.recording import NO_SOURCE, Recording
from toolsight.ui.web.library.routing import Json
from toolsight.ui.web.results_store import ResultsStore


def revision_of(recording: Recording) -> str:
    """Changes with what a page shows, and not when the tables merely catch up."""
    results, manifest = recording.results, recording.results.manifest
    analysis = manifest.model, manifest.settings, manifest.source, manifest.frames
    return digest((results.revision, analysis))


def view_of(store: ResultsStore, recording: Recording, found: Review, revision: str) -> Json:
    """`revision` was read before `found` was, so that a page cannot miss a change."""
    results, (series, figures, cases) = recording.results, found
    manifest, edits, media = results.manifest, results.edits(), Media(recording)
    if not len(series):
        raise InputError(f"{recording.title} holds no frame.")
    listing, (start_s, end_s) = store.catalog.get(recording.name), series.span
    flags = {attempt.case_number: attempt.flags for attempt in attempts_of(results, cases)}
    # A hand without a tool comes first, so that its key is the same for every model.
    tools = dict.fromkeys([*sorted(manifest.tools, key=EMPTY.__ne__), *kinds.added_tools(edits)])
    segments, is_upload = series.segments(), store.is_upload(media.source)
    return {
        "revision": revision,
        "created": manifest.created,
        "start": start_s,
        "end": end_s,
        "last": float(series.times_s[-1]),
        "fps": manifest.fps,
        "region": manifest.region,
        "tools": [
            {"name": tool, "title": wording.tool_name(tool), "colour": wording.hex_colour(tool)}
            for tool in tools
        ],
        "segments": {
            side: [[s.start_s, s.end_s, s.tool] for s in segments if s.side == side]
            for side in SIDES
        },
        "checked": {side: _checked(series, hand) for hand, side in enumerate(SIDES)},
        "checked_share": figures.checked_share,
        "doubtful": [vars(doubt) for doubt in figures.doubtful],
        "events": [{"start": e.start, "end": e.end or end_s} for e in manifest.events],
        "figures": _figures(figures),
        "remarks": [*manifest.problems, *figures.warnings, *manifest.notes, *_faults(results)],
        "cases": [_case(case, n, flags.get(n, [])) for n, case in enumerate(cases, 1)],
        "notes": [{"id": n.id, "time": n.time_s, "text": n.text} for n in kinds.notes(edits)],
        "labelled": [
            {"frame": one.frame, "time": one.time_s, "boxes": list(map(asdict, one.boxes or ()))}
            for one in kinds.boxed_frames(edits)
        ],
        "look": media.look,
        "footage": [
            {"start": a, "end": b, "url": f"footage-{number}.mp4?look={media.look}"}
            for number, (a, b) in enumerate(media.pieces())
        ],
        "no_footage": NO_SOURCE,
        "settings": manifest.settings.to_summary(),
        "model": listing and listing.model,
        "can_analyse": bool(media.source),
        "can_uncover": is_upload,
        "last_mask": max(mask_steps(results), default=None) if is_upload else None,
        "downloads": offered(results, media),
    }


def frames_of(series: Series) -> list[list[Any]]:
    """Each frame's time and number, and for each hand its box and whether it was seen."""
    boxes, seen = series.boxes.astype(float).round(1).tolist(), series.seen.tolist()
    absent = np.isnan(series.boxes[..., 0]).tolist()
    rows = zip(series.times_s.tolist(), series.frames.tolist(), boxes, seen, absent, strict=True)
    return [
        [
            time_s,
            frame,
            *(None if no else [*box, int(sure)] for box, sure, no in zip(*hands, strict=True)),
        ]
        for time_s, frame, *hands in rows
    ]


def _checked(series: Series, hand: int) -> list[list[float]]:
    firsts, lasts = series.runs(checked := series.checked[:, hand])
    stretches = np.stack([series.times_s[firsts], series.ends_s[lasts]], axis=1)
    found: list[list[float]] = stretches[checked[firsts]].tolist()
    return found


def _figures(figures: Figures) -> list[Json]:
    procedure = figures.procedure
    shown = {
        "active_duration": ("Active duration", wording.duration(procedure.active_duration)),
        "tool_changes": ("Tool changes", str(figures.tool_changes)),
        "sutures": ("Sutures", str(len(procedure.sutures))),
        "time_per_suture": ("Time per suture", wording.duration(procedure.time_per_suture)),
        "idle_time": ("Idle time", wording.duration(procedure.idle_time)),
        "networks": (
            "Network",
            ", ".join(name for name, share in figures.networks.items() if share),
        ),
    }
    return [
        {"title": title, "text": text, "uncertain": key in figures.uncertain}
        for key, (title, text) in shown.items()
    ]


def _case(case: Case, number: int, flags: list[str]) -> Json:
    told = {key: getattr(case, key) or "" for key in ("name", "person", "group", "task")}
    told |= {"date": case.date[:10], "dominant_hand": case.dominant_hand or ""}
    ratings = {RATING + scale: f"{value:g}" for scale, value in case.ratings.items()}
    return {
        "number": number,
        "name": case.name,
        "start": case.start,
        "end": case.end,
        # Its number changes when a colleague adds a case before it; its middle does not.
        "at": (case.start + case.end) / 2,
        "whole": case.whole,
        "values": told | ratings | {k: v for k, v in case.details.items() if k != "case_id"},
        "flags": flags,
        "figures": _figures(case.figures)[:4],
    }


def _faults(results: Results) -> list[str]:
    first_s: dict[str, float] = {}
    for event in results.manifest.events:
        first_s.setdefault(event.kind, event.start)
    return [f"{title_of(kind)}, first at {wording.clock(at_s)}." for kind, at_s in first_s.items()]
