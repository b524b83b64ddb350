"""All cases of a store compared, again only when one of them or a choice has changed."""

import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Final, NamedTuple

from toolsight.stream.errors import InputError
from toolsight.stream.report.comparison.people import folded
from toolsight.stream.report.comparison.tasks import Comparison, compare_attempts
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json, writing_to
from toolsight.ui.web.library.cache import digest
from toolsight.ui.web.library.catalog import Catalog, Listing
from toolsight.ui.web.library.roster_file import RosterFile

CHOICES: Final = ".choices.json"
MAX_NAMED: Final = 10


@dataclass(frozen=True)
class Choices:
    reference: str = ""
    rank_unchecked: bool = False


class Snapshot(NamedTuple):
    revision: str
    comparison: Comparison
    listings: dict[Path, Listing]
    choices: Choices


class Compared:
    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self._file, self._catalog = folder / CHOICES, catalog
        self._roster = RosterFile(folder, catalog)
        self._last: Snapshot | None = None
        self._lock = threading.Lock()

    def choose(self, reference: str | None, rank_unchecked: bool | None) -> None:
        """What is None stays as it is."""
        given = {"reference": reference, "rank_unchecked": rank_unchecked}
        with self._lock, writing_to(self._file):
            changed = {name: value for name, value in given.items() if value is not None}
            write_json(self._file, asdict(self._choices()) | changed)

    def now(self) -> Snapshot:
        with self._lock:
            listings, choices = self._catalog.all(), self._choices()
            if self._roster.apply(listings):
                listings = self._catalog.all()
            notes = [*self._roster.notes, *_unreadable(self._catalog.unreadable)]
            revision = digest(([(one.name, one.stamp) for one in listings], choices, notes))
            if self._last is None or self._last.revision != revision:
                comparison = _compare(listings, choices)
                comparison = replace(comparison, notes=[*notes, *comparison.notes])
                by_folder = {listing.folder: listing for listing in listings}
                self._last = Snapshot(revision, comparison, by_folder, choices)
            return self._last

    def _choices(self) -> Choices:
        with suppress(InputError):
            return read_config(self._file, Choices)
        return Choices()


def _compare(listings: list[Listing], choices: Choices) -> Comparison:
    attempts = [attempt for listing in reversed(listings) for attempt in listing.attempts]
    # The group may have lost its last case since it was chosen.
    is_there = folded(choices.reference) in {folded(attempt.group) for attempt in attempts}
    reference = choices.reference if is_there and choices.reference else None
    return compare_attempts(attempts, reference, choices.rank_unchecked)


def _unreadable(names: list[str]) -> list[str]:
    listed = ", ".join(names[:MAX_NAMED])
    return (
        [f"{len(names)} of the results are damaged, and are left out: {listed}."] if names else []
    )
