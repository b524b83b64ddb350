"""Routes for the editors: a recording's timeline, its frames, and edits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Final

from fastapi import Query, Request
from pydantic import FiniteFloat
from starlette.responses import JSONResponse, Response

from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import EMPTY, HandState
from toolsight.stream.results.summary import Review, review
from toolsight.stream.smoothing.raw import unsmoothed
from toolsight.training.hands.frame_choice import pick_frames
from toolsight.ui.web.library.actions import Action, Done, OnStep, perform
from toolsight.ui.web.library.media import Media
from toolsight.ui.web.library.recording import KEPT_HIDDEN, Recording
from toolsight.ui.web.library.routing import Context, Json, Opened, Store, new_router, uploaded
from toolsight.ui.web.library.view import frames_of, revision_of, view_of
from toolsight.ui.web.results_store import ResultsStore

MAX_WINDOW_S: Final = 60
SAME_HAND_IOU: Final = 0.4
MAX_CANDIDATES: Final = 4000
"""Frames that picks are chosen among."""

router = new_router("/api/recordings/{name}")


@dataclass(frozen=True)
class Ticketed:
    ticket: str
    """A page that gets no answer sends the edit again, under the same ticket."""
    edit: Action


@router.get("")
def view(store: Store, recording: Opened, known: str = "") -> Response:
    """Null while the page's `known` revision is the latest."""
    problem = None if known else recording.take_up_table()
    if (revision := revision_of(recording)) == known:
        return JSONResponse(None)
    shown = view_of(store, recording, review(recording.results), revision)
    if problem:
        shown["remarks"].insert(0, problem)
    return JSONResponse(shown)


@router.post("/edits")
def edit(request: Request, store: Store, recording: Opened, sent: Ticketed) -> Response:
    results, done = recording.results, Done(None)
    with recording.editing:
        if sent.ticket not in recording.tickets:
            _require_right_to(sent.edit, store, recording)
            done = perform(results, sent.edit, request.state.user, partial(uploaded, request))
            step = done.edited and done.edited.action_id
            recording.tickets[sent.ticket] = None if isinstance(sent.edit, OnStep) else step
            recording.export_soon()
        revision = revision_of(recording)
        found = Review(*done.edited[1:]) if done.edited else review(results)
        shown = view_of(store, recording, found, revision)
    return JSONResponse(
        {"step": recording.tickets[sent.ticket], "view": shown, "notes": done.notes}
    )


@router.get("/frames")
def frames(recording: Opened, start: FiniteFloat, end: FiniteFloat) -> Response:
    return JSONResponse(frames_of(recording.results.series(start, min(end, start + MAX_WINDOW_S))))


@router.get("/picks")
def picks(
    recording: Opened,
    count: Annotated[int, Query(ge=0, le=50)] = 0,
    taken: Annotated[str, Query(pattern=r"^[0-9,]*$")] = "",
    time: FiniteFloat | None = None,
) -> list[Json]:
    """Frames that are worth boxes and unlike those `taken`, or else the one at a `time`."""
    series = recording.results.series()
    if time is not None:
        states = list(series.between(time, time + MAX_WINDOW_S)[:1].states())
    else:
        numbers = {int(number) for number in taken.split(",") if number}
        parts = [series[:: len(series) // MAX_CANDIDATES + 1]]
        parts += [series[row : row + 1] for row in series.frames.searchsorted(sorted(numbers))]
        by_frame = {state.frame: state for part in parts for state in part.states()}
        states = pick_frames((by_frame[frame] for frame in sorted(by_frame)), count, numbers)
    return [{"frame": state.frame, "time": state.time_s} for state in states]


@router.get("/suggestion")
def suggestion(context: Context, store: Store, recording: Opened, time: FiniteFloat) -> list[Json]:
    """The hands that a thorough look finds, and those that only the analysis has seen."""
    detector = context.stores.workers.detector(store.model_of(recording))
    found = unsmoothed(detector.observe([Media(recording).frame_at(time)])[0], detector.tools)
    known = recording.results.series(time, time + 1)[:1]
    return [box for state in known.states() for box in _merged(found, state, known.checked[0])]


def _merged(found: HandState, stored: HandState, checked: Iterable[bool]) -> Iterator[Json]:
    boxes = [hand.box for hand in found.hands if hand.box]
    for hand, earlier, is_checked in zip(found.hands, stored.hands, checked, strict=True):
        box = hand.box
        # A hand that the two looks give different sides must not get two boxes.
        if not box and earlier.seen and earlier.box:
            is_new = all(iou(earlier.box, other) < SAME_HAND_IOU for other in boxes)
            box = earlier.box if is_new else None
        if box:
            tool = (earlier.tool if is_checked else None) or hand.tool or earlier.tool or EMPTY
            yield {"hand": hand.side, "tool": tool, "box": box}


def _require_right_to(action: Action, store: ResultsStore, recording: Recording) -> None:
    """A mask may be taken off an upload, or by the page that has just drawn it."""
    if isinstance(action, OnStep) and action.uncovers(recording.results):
        is_upload = store.is_upload(recording.results.source_path())
        if not is_upload and action.step not in recording.tickets.values():
            raise InputError(KEPT_HIDDEN)
