"""Attempts compared within a task: with each other, with a reference group, and over time."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any, Final

from toolsight.stream.errors import SettingsError
from toolsight.stream.hands.states import Side
from toolsight.stream.report.comparison.attempts import (
    FIGURES,
    Attempt,
    Values,
    flags_of,
    values_of,
)
from toolsight.stream.report.comparison.roster import Entry, folded, match_results

REFERENCE_NAMES: Final = ("reference", "expert", "experts")
UNLISTED: Final = "not in the roster"


@dataclass(frozen=True)
class Task:
    name: str
    attempts: list[Attempt]
    """By rank, the flagged ones last."""
    groups: dict[str, Values]
    """Each group's medians."""
    reference: Values | None
    progress: dict[str, list[Attempt]]
    """Oldest first, for each person with more than one attempt that is not flagged."""

    def ratio(self, values: Values, key: str) -> float | None:
        """To the reference group's median."""
        value, usual = values[key], self.reference and self.reference[key]
        return value / usual if value is not None and usual else None


@dataclass(frozen=True)
class Comparison:
    tasks: list[Task]
    reference_group: str | None
    notes: list[str]
    unreadable: tuple[str, ...] = ()
    """An error for each results folder that had to be left out."""


def compare_summaries(
    summaries: Mapping[Path, Mapping[str, Any]],
    roster: Sequence[Entry] = (),
    reference_group: str | None = None,
) -> Comparison:
    videos = {folder: (s.get("source") or {}).get("path", "") for folder, s in summaries.items()}
    entries = match_results(roster, list(summaries), videos)
    reference_group = _reference_group(roster, reference_group)
    hand_of = _dominant_hands(summaries, entries)
    names = Counter(folder.resolve().name for folder in summaries)
    by_task: dict[str, list[Attempt]] = defaultdict(list)
    # The roster's order settles which attempt came first where dates do not.
    for folder in dict.fromkeys([*entries, *summaries]):
        summary, entry, name = summaries[folder], entries.get(folder), folder.resolve().name
        hand = hand_of[entry.person] if entry else summary["procedure"]["dominant_hand"]
        attempt = Attempt(
            folder,
            name if names[name] == 1 else folder.as_posix(),
            values_of(summary, hand),
            flags_of(summary),
            summary["edited"],
            hand,
        )
        if entry:
            attempt.person, attempt.group, attempt.date = entry.person, entry.group, entry.date
        elif roster:
            attempt.flags.append(UNLISTED)
        by_task[entry.task if entry else UNLISTED if roster else ""].append(attempt)
    tasks = [_task(name, attempts, reference_group) for name, attempts in by_task.items()]

    notes = []
    if missing := sorted({e.row.line for e in roster} - {e.row.line for e in entries.values()}):
        named = {entry.row.line: entry.row["video"] for entry in roster}
        listed = ", ".join(named[line] for line in missing[:10])
        notes.append(f"{len(missing)} of the roster's videos have no results here: {listed}.")
    if roster and not any(entry.task for entry in roster):
        notes.append("The roster names no task, so all videos are compared as one task.")
    if not reference_group and any(entry.group for entry in roster):
        notes.append("No group is the reference: name one with --reference.")
    if len({_method(summary) for summary in summaries.values()}) > 1:
        notes.append("The videos differ in model, smoother or delay, which skews counts.")
    return Comparison(tasks, reference_group, notes)


def _task(name: str, attempts: list[Attempt], reference_group: str | None) -> Task:
    progress = {}
    for person, own in _split(attempts, lambda attempt: attempt.person).items():
        if all(attempt.date for attempt in own):
            own.sort(key=lambda attempt: attempt.date or datetime.min)
        for number, attempt in enumerate(own, 1):
            attempt.number = number
        if len(sound := [attempt for attempt in own if not attempt.flags]) > 1:
            progress[person] = sound

    ranked = [attempt for attempt in attempts if not attempt.flags]
    durations = sorted(attempt.values["active_duration"] or 0.0 for attempt in ranked)
    for attempt in ranked:
        attempt.rank = bisect_left(durations, attempt.values["active_duration"] or 0.0) + 1
    attempts.sort(key=lambda attempt: (attempt.rank is None, attempt.rank))

    # Each person counts once, however often they were recorded.
    groups = {
        group: _medians(
            [
                _medians([attempt.values for attempt in own])
                for own in _split(members, lambda attempt: attempt.person).values()
            ]
        )
        for group, members in _split(ranked, lambda attempt: attempt.group).items()
    }
    return Task(name, attempts, groups, groups.get(reference_group or ""), progress)


def _split(attempts: Iterable[Attempt], key: Callable[[Attempt], str]) -> dict[str, list[Attempt]]:
    parts = defaultdict(list)
    for attempt in attempts:
        if key(attempt):
            parts[key(attempt)].append(attempt)
    return parts


def _medians(rows: Sequence[Values]) -> Values:
    known = {f.key: [value for row in rows if (value := row[f.key]) is not None] for f in FIGURES}
    return {key: median(values) if values else None for key, values in known.items()}


def _reference_group(roster: Sequence[Entry], wanted: str | None) -> str | None:
    groups = {folded(entry.group): entry.group for entry in roster if entry.group}
    if wanted is None:
        return next((groups[name] for name in REFERENCE_NAMES if name in groups), None)
    if folded(wanted) not in groups:
        known = ", ".join(groups.values()) or "none"
        raise SettingsError(f"the roster has no group {wanted!r} (it has: {known})")
    return groups[folded(wanted)]


def _dominant_hands(
    summaries: Mapping[Path, Mapping[str, Any]], entries: Mapping[Path, Entry]
) -> dict[str, Side | None]:
    """One for each person: the roster's word, or else what most of their videos show."""
    votes: dict[str, Counter[Side]] = defaultdict(Counter)
    stated: dict[str, Side] = {}
    for folder, entry in entries.items():
        if hand := summaries[folder]["procedure"]["dominant_hand"]:
            votes[entry.person][hand] += 1 if flags_of(summaries[folder]) else len(entries) + 1
        if (hand := entry.dominant_hand) and stated.setdefault(entry.person, hand) != hand:
            raise entry.row.error(f"an earlier line gives {entry.person} another dominant hand")
    return {
        person: stated.get(person) or next((hand for hand, _ in votes[person].most_common(1)), None)
        for person in {entry.person for entry in entries.values()}
    }


def _method(summary: Mapping[str, Any]) -> str:
    """The model by its folder: a GPU and a CPU run different files of it."""
    settings = summary["settings"]
    return f"{Path(summary['model']['name']).parent} {settings['smoother']} {settings['delay']}"
