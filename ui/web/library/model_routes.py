"""Routes for teaching, and for the models that come of it."""

from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Final

from fastapi import HTTPException, Request
from starlette.responses import Response

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.models.folder import CARD_NAME, Task
from toolsight.stream.report.wording import tool_name
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking.edits import boxed_frames
from toolsight.training.teach.lesson import LESSON_NAME, Lesson, missing_packages, read_lesson
from toolsight.ui.web.downloads import send_zip
from toolsight.ui.web.library.catalog import Listing, Stamp
from toolsight.ui.web.library.routing import Context, Json, Store, named_recording, new_router
from toolsight.ui.web.library.taught import taught_at

CURE: Final = "./run teach              # in toolsight's folder; or else\npip install '.[train]'"

router = new_router("/api")


@dataclass(frozen=True)
class Chosen:
    recordings: list[str]
    name: str = ""


@dataclass(frozen=True)
class FeedModel:
    feed: str
    model: str


@router.get("/teaching")
def teaching(store: Store, open: str = "") -> Json:
    """What there is to learn from, the open recording first, and the run."""
    listings = sorted(store.catalog.all(), key=lambda listing: listing.name != open)
    sources = [_source(one) for one in listings if one.name == open or one.has_edits]
    run = store.teaching.run
    return {
        "sources": [s for s in sources if s["name"] == open or s["frames"] or s["checked_s"]],
        "cure": CURE if missing_packages() else None,
        "free_name": store.taught.free_name(),
        "job": run and vars(run) | {"lesson": run.lesson and _lesson(run.lesson)},
    }


@router.post("/teaching")
def teach(request: Request, store: Store, chosen: Chosen) -> None:
    recordings = [named_recording(request, store, name) for name in chosen.recordings]
    store.teaching.start(recordings, chosen.name)


@router.post("/teaching/cancel")
def cancel_teaching(store: Store) -> None:
    store.teaching.cancel()


@router.get("/models")
def models(context: Context, store: Store) -> Json:
    feeds = {} if context.wall.is_example else context.wall.models()
    return {
        "taught": [_taught(path) for path in store.models().values()],
        "feeds": {feed: path.name if path else "" for feed, path in feeds.items()},
    }


@router.post("/models/feed")
def use_for_feed(context: Context, store: Store, choice: FeedModel) -> None:
    context.wall.use_model(choice.feed, store.taught.path(choice.model))


@router.get("/models/{model}/candidates")
def candidates(store: Store, model: str) -> list[Json]:
    others = (one for one in store.catalog.all() if one.model != model and one.fingerprint)
    return [{"name": one.name, "title": one.title} for one in others]


@router.post("/models/{model}/apply")
def apply(request: Request, store: Store, model: str, chosen: Chosen) -> None:
    """One that cannot be analysed again does not stop the others."""
    problems = [] if chosen.recordings else ["Tick at least one recording."]
    for name in chosen.recordings:
        recording = named_recording(request, store, name)
        try:
            store.analyse_again(recording, recording.results.manifest.settings, model)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError(" ".join(problems))


@router.post("/models/{model}/remove")
def remove(context: Context, store: Store, model: str) -> None:
    path = store.taught.path(model)
    if feeds := [feed for feed, used in context.wall.models().items() if used == path]:
        raise InputError(f"{model} is in use for {', '.join(feeds)}. Choose another there first.")
    store.taught.remove(model)


@router.get("/models/{model}/model.zip")
def download(request: Request, store: Store, model: str) -> Response:
    if (folder := store.models().get(model)) is None:
        raise HTTPException(404)
    return send_zip(request, model, _files_of(folder))


@router.get("/standard-models/{task}.zip")
def download_standard(request: Request, context: Context, task: Task) -> Response:
    file = context.models.runtime(task).signature.file
    # A file that the server was given alone may lie among others that are no business of visitors.
    is_folder = (context.models.paths[task] or file.parent).is_dir()
    return send_zip(request, task, _files_of(file.parent) if is_folder else [file])


def _files_of(model: Path) -> list[Path]:
    wanted = ("*.onnx", "*.safetensors", CARD_NAME, LESSON_NAME)
    return sorted(file for pattern in wanted for file in model.glob(pattern))


def _taught(model: Path) -> Json:
    lesson = None
    with suppress(ToolsightError):  # One that was copied here has none.
        lesson = read_lesson(model)
    return {
        "name": model.name,
        "created": taught_at(model),
        "tools": list(map(tool_name, lesson.tools)) if lesson else [],
        "lesson": lesson and _lesson(lesson),
    }


def _lesson(lesson: Lesson) -> Json:
    rows = [astuple(row) for row in lesson.rows]
    return {"better": lesson.better, "verdict": lesson.verdict, "rows": rows, "notes": lesson.notes}


def _source(listing: Listing) -> Json:
    frames = _boxed_frames(listing.folder, listing.stamp) if listing.has_edits else 0
    checked_s = listing.checked_share * listing.duration_s
    return {"name": listing.name, "title": listing.title, "frames": frames, "checked_s": checked_s}


@lru_cache(maxsize=4096)
def _boxed_frames(folder: Path, _stamp: Stamp) -> int:
    with suppress(InputError):
        return len(boxed_frames(Results(folder).edits()))
    return 0
