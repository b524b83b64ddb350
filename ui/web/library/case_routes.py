"""Routes for the Library tab: all cases, their comparison, and the people in them."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Final
from urllib.parse import urlencode

from fastapi import HTTPException, Request
from starlette.responses import JSONResponse, Response

from toolsight.stream.cases.roster_import import import_roster
from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison import outputs
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import FIGURES
from toolsight.stream.report.comparison.tables import case_table, suture_table
from toolsight.stream.report.comparison.trainee import trainee_page
from toolsight.stream.report.wording import plural
from toolsight.stream.text.writing import write_table
from toolsight.ui.web.downloads import send_once, send_text
from toolsight.ui.web.library.compared import Snapshot
from toolsight.ui.web.library.routing import Json, Store, new_router, uploaded
from toolsight.ui.web.scratch import without_folders

ENDINGS: Final = ("duration", "suture", "sutures", "changes", "idle_time", "length", "movements")
LISTED: Final = [figure for figure in FIGURES if figure.key.endswith(ENDINGS)]
"""As many as a laptop's screen holds. The comparison and the tables have all."""
TABLES: Final = {outputs.TABLE_NAME: case_table, outputs.SUTURES_NAME: suture_table}

router = new_router("")


@dataclass(frozen=True)
class NewChoices:
    reference: str | None = None
    rank_unchecked: bool | None = None


@dataclass(frozen=True)
class Sent:
    upload: str


@router.get("/api/library")
def library(store: Store, known: str = "") -> Response:
    """Null while the page's `known` revision is the latest."""
    now = store.compared.now()
    if now.revision == known:
        return JSONResponse(None)
    comparison = now.comparison
    rows = sorted(map(partial(_row, now), comparison.attempts), key=lambda row: row["order"])
    return JSONResponse(
        {
            "revision": now.revision,
            "lasting": store.lasting,
            "figures": [
                {"key": f.key, "heading": f.heading, "hand": f.hand, "title": f.title}
                for f in LISTED
            ],
            "rows": rows,
            "people": comparison.people,
            "groups": sorted({attempt.group for attempt in comparison.attempts} - {""}),
            "reference": comparison.reference_group,
            "rank_unchecked": now.choices.rank_unchecked,
            "has_doubts": any(attempt.case.figures.doubtful for attempt in comparison.attempts),
            "notes": comparison.notes,
        }
    )


@router.get("/api/names")
def names(store: Store) -> dict[str, list[str]]:
    """What has been entered before, to suggest."""
    attempts = store.compared.now().comparison.attempts
    known = {key: {getattr(a, key) for a in attempts} for key in ("person", "group", "task")}
    known["ratings"] = {scale for attempt in attempts for scale in attempt.case.ratings}
    return {key: sorted(values - {""}) for key, values in known.items()}


@router.post("/api/library/choices")
def choose(store: Store, choices: NewChoices) -> None:
    store.compared.choose(choices.reference, choices.rank_unchecked)


@router.post("/api/library/roster")
def roster(request: Request, store: Store, sent: Sent) -> list[str]:
    """What became of it, in sentences."""
    file, folders = uploaded(request, sent.upload), [one.folder for one in store.catalog.all()]
    imported = import_roster(file, folders, by=request.state.user)
    said = [*imported.problems, *imported.notes]
    said = [without_folders(InputError(text), file, *folders[:1]) for text in said]
    return [f"The roster was stored with {plural(len(imported.folders), 'recording')}.", *said]


@router.get("/results/{file}")
def comparison(
    request: Request, store: Store, file: str, person: str = "", shown: str | None = None
) -> Response:
    """A page that is `shown` in the app leads to its videos; one that is saved stands alone."""
    now = store.compared.now()
    link = None if shown is None else lambda *place: f"../{_address(now, *place)}"
    if not now.comparison.tasks:
        raise HTTPException(404)
    if file in TABLES:
        return send_once(
            request, file, lambda path: write_table(path, *TABLES[file](now.comparison))
        )
    if file == outputs.PAGE_NAME:
        return send_text(outputs.comparison_page(now.comparison, link), file, "text/html")
    if file == "trainee.html":
        return send_text(trainee_page(now.comparison, person, link), f"{person}.html", "text/html")
    raise HTTPException(404)


def _address(now: Snapshot, attempt: Attempt, time_s: float | None = None) -> str:
    name = now.listings[attempt.folder].name
    place = (
        {"t": attempt.case.start, "panel": "case"} if time_s is None else {"t": round(time_s, 3)}
    )
    return "#" + urlencode({"tab": "recordings", "recording": name, **place}, errors="replace")


def _row(now: Snapshot, attempt: Attempt) -> Json:
    listing = now.listings[attempt.folder]
    analysed = time.strftime("%Y-%m-%d", time.localtime(listing.created))
    return {
        "order": (-listing.created, listing.name, attempt.case_number),
        "title": attempt.name,
        "address": _address(now, attempt),
        "date": attempt.date.date().isoformat() if attempt.date else analysed,
        "person": attempt.person,
        "group": attempt.group,
        "task": attempt.task,
        "rank": attempt.rank,
        "flags": attempt.flags,
        "values": [attempt.values[figure.key] for figure in LISTED],
        "texts": [attempt.text(figure) for figure in LISTED],
    }
