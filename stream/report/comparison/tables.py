"""Tidy tables for statistics: one row a case, or one row a suture."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Final

from toolsight.stream.figures.economy import HandMotion
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import COMPARED, FIGURES, ROLES, sides_by_role
from toolsight.stream.report.comparison.tasks import Comparison, Task
from toolsight.stream.text.reading import canonical_name

Table = tuple[list[str], list[list[object]]]
Record = dict[str, object]
MOTION_KEYS: Final = tuple(field.name for field in fields(HandMotion))


def case_table(comparison: Comparison) -> Table:
    """The header, and a row for each case."""
    pairs = [(task, attempt) for task in comparison.tasks for attempt in task.attempts]
    return _table([(_about(a) | _figures(task, a) | _method(a), a) for task, a in pairs])


def suture_table(comparison: Comparison) -> Table:
    """The header, and a row for each finished suture."""
    records = []
    for attempt in comparison.attempts:
        sides = sides_by_role(attempt.dominant_hand)
        for number, suture in enumerate(attempt.case.figures.procedure.sutures, 1):
            own: Record = {
                "suture": number,
                "suture_start": suture.start,
                "suture_end": suture.end,
                "duration": round(suture.end - suture.start, 3),
                "in_doubt": int(suture.doubtful),
                "idle_time": suture.idle_time,
                "coordination": suture.coordination,
            }
            for role in ROLES:
                motion = suture.hands[sides[role]] if sides else HandMotion()
                own |= {f"{role}_{key}": getattr(motion, key) for key in MOTION_KEYS}
            records.append((_about(attempt) | own | _method(attempt), attempt))
    return _table(records) if records else (["video", "case", "suture"], [])


def _about(attempt: Attempt) -> Record:
    return {
        "task": attempt.task,
        "rank": attempt.rank,
        "video": attempt.name,
        "person": attempt.person,
        "group": attempt.group,
        "date": attempt.date and attempt.date.date(),
        "attempt": attempt.number,
        "dominant_hand": attempt.dominant_hand,
        "edited": int(attempt.edited),
        "flags": "; ".join(attempt.flags),
    }


def _figures(task: Task, attempt: Attempt) -> Record:
    record: Record = {figure.key: attempt.values[figure.key] for figure in FIGURES}
    for figure in COMPARED:
        ratio = None if attempt.flags else task.ratio(attempt.values, figure.key)
        record[f"{figure.key}_vs_reference"] = ratio and round(ratio, 3)
    return record


def _method(attempt: Attempt) -> Record:
    case, recording = attempt.case, attempt.recording
    return {
        "recording": recording.name,
        "case": attempt.case_number,
        "start": case.start,
        "end": case.end,
        "doubtful_time": round(case.figures.doubtful_s, 3),
        "checked_share": case.figures.checked_share,
        "model": recording.model.name,
        "model_sha256": recording.model.sha256,
        "general_network_share": case.figures.networks.get("general", 0),
        "network": recording.settings.network,
        "looks": recording.settings.looks or "default",
        "smoother": recording.settings.smoother,
        "delay": recording.settings.delay,
        "mirror": int(recording.settings.mirror),
        "toolsight": recording.toolsight,
    }


def _table(records: Sequence[tuple[Record, Attempt]]) -> Table:
    """Ratings and the roster's further columns come last, and never replace a column of ours."""
    rows = []
    for record, attempt in records:
        case = attempt.case
        ratings = {f"rating_{canonical_name(scale)}": v for scale, v in case.ratings.items()}
        further = {f"roster_{k}" if k in record else k: text for k, text in case.details.items()}
        rows.append(record | further | ratings)
    header = list(dict.fromkeys(column for row in rows for column in row))
    return header, [[row.get(column) for column in header] for row in rows]
