"""Attempts compared within a task: with each other, with a reference group, and over time."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median, median_low, quantiles
from typing import Final

from toolsight.stream.errors import SettingsError
from toolsight.stream.report.comparison.attempts import Attempt
from toolsight.stream.report.comparison.measures import ACROSS_NETWORKS, FIGURES, Values
from toolsight.stream.report.comparison.people import folded, settle_hands, unify_spellings
from toolsight.stream.report.marks import IN_DOUBT
from toolsight.stream.report.wording import plural
from toolsight.stream.settings.smoothing import DEFAULT_LIVE_DELAY_S, parse_delay

REFERENCE_NAMES: Final = ("reference", "expert", "experts")
MIN_FOR_QUARTILES: Final = 5
MIN_FOR_USUAL_SUTURES: Final = 3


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
    reference_range: dict[str, tuple[float, float]]
    """From the lowest to the highest person; from five people on, their middle half."""
    noise_scale: float = 1.0
    """Above 1 where different networks saw the ranked cases."""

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
    """An error for each results folder or roster line that had to be left out."""

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for task in self.tasks for attempt in task.attempts]

    @property
    def people(self) -> list[str]:
        return sorted({attempt.person for attempt in self.attempts} - {""}, key=folded)


def compare_attempts(
    attempts: Iterable[Attempt], reference_group: str | None = None, rank_unchecked: bool = False
) -> Comparison:
    """Works on copies. Where dates do not settle which attempt came first, their order does."""
    attempts = [copy(attempt) for attempt in attempts]
    for attempt in attempts:
        attempt.flags = [f for f in attempt.flags if not (rank_unchecked and f == IN_DOUBT)]
    unify_spellings(attempts)
    notes = settle_hands(attempts)
    reference_group = _reference_group(attempts, reference_group)
    by_task = defaultdict(list)
    for attempt in attempts:
        by_task[attempt.task].append(attempt)
    tasks = [_task(name, own, reference_group) for name, own in by_task.items()]

    if unchecked := sum(bool(attempt.case.figures.doubtful) for attempt in attempts):
        treated = "ranked all the same" if rank_unchecked else "not ranked until they are checked"
        notes.append(f"{plural(unchecked, 'case')} with stretches in doubt: {treated}.")
    if list(by_task) == [""] and any(attempt.person for attempt in attempts):
        notes.append("No case names its task, so all are compared as one task.")
    if not reference_group and any(attempt.group for attempt in attempts):
        notes.append("No group has been chosen as the reference.")
    if len(set(map(_method, attempts))) > 1:
        notes.append("The cases differ in model, smoother or delay, which skews counts.")
    if _mixes_networks(attempts):
        notes.append("Different networks saw these cases, which makes motion figures noisier.")
    return Comparison(tasks, reference_group, notes)


def _task(name: str, attempts: list[Attempt], reference_group: str | None) -> Task:
    _flag_short_work(attempts)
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

    members = _split(ranked, lambda attempt: attempt.group)
    people = {group: _by_person(own) for group, own in members.items()}
    groups = {group: _medians(rows) for group, rows in people.items()}
    usual = _ranges(people.get(reference_group or "", []))
    noise_scale = ACROSS_NETWORKS if _mixes_networks(ranked) else 1.0
    reference = groups.get(reference_group or "")
    return Task(name, attempts, groups, reference, progress, usual, noise_scale)


def _flag_short_work(attempts: Sequence[Attempt]) -> None:
    """Who stops after one suture of three is not the fastest."""
    sound = [attempt for attempt in attempts if not attempt.flags]
    counts = [len(attempt.case.figures.procedure.sutures) for attempt in sound]
    if len(counts) >= MIN_FOR_USUAL_SUTURES:
        usual = median_low(counts)
        for attempt, sutures in zip(sound, counts, strict=True):
            if sutures < usual and not attempt.case.whole:
                attempt.flags.append(
                    f"unfinished: {sutures} of the usual {plural(usual, 'suture')}"
                )


def _split(attempts: Iterable[Attempt], key: Callable[[Attempt], str]) -> dict[str, list[Attempt]]:
    parts = defaultdict(list)
    for attempt in attempts:
        if key(attempt):
            parts[key(attempt)].append(attempt)
    return parts


def _by_person(attempts: Sequence[Attempt]) -> list[Values]:
    """Each person counts once, however often they were recorded."""
    people = _split(attempts, lambda attempt: attempt.person).values()
    nameless = [attempt.values for attempt in attempts if not attempt.person]
    return [_medians([attempt.values for attempt in own]) for own in people] + nameless


def _known(rows: Sequence[Values]) -> dict[str, list[float]]:
    return {f.key: [value for row in rows if (value := row[f.key]) is not None] for f in FIGURES}


def _medians(rows: Sequence[Values]) -> Values:
    return {key: median(values) if values else None for key, values in _known(rows).items()}


def _ranges(rows: Sequence[Values]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for key, values in _known(rows).items():
        if len(values) >= MIN_FOR_QUARTILES:
            values = quantiles(values, method="inclusive")
        if values:
            ranges[key] = min(values), max(values)
    return ranges


def _reference_group(attempts: Sequence[Attempt], wanted: str | None) -> str | None:
    groups = {folded(group): group for group in Counter(a.group for a in attempts) if group}
    if wanted is None:
        return next((groups[name] for name in REFERENCE_NAMES if name in groups), None)
    if folded(wanted) not in groups:
        known = ", ".join(groups.values()) or "none"
        raise SettingsError(f"no case is in a group {wanted!r} (the groups are: {known})")
    return groups[folded(wanted)]


def _method(attempt: Attempt) -> tuple[object, ...]:
    """The model by its folder: a GPU and a CPU run different files of it.

    Live and recorded cases differ in their default delays, which count as one.
    """
    recording = attempt.recording
    settings = recording.settings
    delay_s = min(parse_delay(str(settings.delay)), DEFAULT_LIVE_DELAY_S)
    return Path(recording.model.name).parent, settings.smoother, delay_s


def _mixes_networks(attempts: Iterable[Attempt]) -> bool:
    shares = (attempt.case.figures.networks for attempt in attempts)
    return len({max(own, key=own.__getitem__) for own in shares if own}) > 1
