"""A roster.csv that lies in the library's folder.

Each line becomes edits of the recording that it first fits, and stays bound to that one. So a later
upload of the same name is credited to nobody.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Final

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.report.comparison.matching import match_results, roster_edits
from toolsight.stream.report.comparison.people import folded
from toolsight.stream.report.comparison.roster import Entry, read_roster
from toolsight.stream.report.stored_cases import read_cases
from toolsight.stream.results.editing import edit
from toolsight.stream.results.folder import Results
from toolsight.stream.text.reading import read_config
from toolsight.stream.text.writing import write_json
from toolsight.ui.web.library.cache import digest
from toolsight.ui.web.library.catalog import Catalog, Listing
from toolsight.ui.web.scratch import without_folders

ROSTER: Final = "roster.csv"
BINDINGS: Final = ".roster.json"


@dataclass(frozen=True)
class Binding:
    recording: str
    fingerprint: str | None
    lines: str
    """Stands for what the lines said when they were stored."""


@dataclass
class Bindings:
    videos: dict[str, Binding] = field(default_factory=dict)
    """By the roster's word for the video."""


class RosterFile:
    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self._path, self._catalog = folder / ROSTER, catalog
        self._seen: object = None
        self.notes: list[str] = []
        """On lines that could not be used."""

    def apply(self, listings: Sequence[Listing]) -> bool:
        """Whether anything may have been stored."""
        try:
            seen = self._path.stat().st_mtime_ns, [listing.name for listing in listings]
        except OSError:
            self._seen, self.notes = None, []
            return False
        if seen == self._seen:
            return False
        try:
            notes = self._apply(listings)
        except (ToolsightError, OSError) as error:
            notes = [str(error)]
        self._seen = seen
        self.notes = [without_folders(InputError(note), self._path) for note in notes]
        return True

    def _apply(self, listings: Sequence[Listing]) -> list[str]:
        entries, notes = read_roster(self._path)
        bindings, file = Bindings(), self._path.with_name(BINDINGS)
        if file.exists():
            bindings = read_config(file, Bindings)
        by_video: dict[str, list[Entry]] = {}
        for entry in entries:
            by_video.setdefault(_video(entry), []).append(entry)
        targets = {
            video: listing
            for video, bound in bindings.videos.items()
            if video in by_video and bound.lines != _said(by_video[video])
            if (listing := self._catalog.get(bound.recording))
            and listing.fingerprint == bound.fingerprint
        }
        free = [entry for entry in entries if _video(entry) not in bindings.videos]
        for video, listing in (targets | _match(free, listings, notes)).items():
            results, own = Results(listing.folder), by_video[video]
            edits, refused = roster_edits(own, *read_cases(results), replace=video in targets)
            notes += refused
            if edits:
                edit(results, *edits, by=ROSTER)
                bindings.videos[video] = Binding(listing.name, listing.fingerprint, _said(own))
                write_json(file, asdict(bindings))
        return notes


def _match(
    entries: Sequence[Entry], listings: Sequence[Listing], notes: list[str]
) -> dict[str, Listing]:
    """Only recordings of a like name are opened."""
    paths = [PureWindowsPath(_video(entry)) for entry in entries]
    wanted = {name for path in paths for name in (path.name, path.stem)}
    opened = {}
    for one in listings:
        if wanted & {folded(one.folder.name), folded(PureWindowsPath(one.video_name).stem)}:
            with suppress(InputError):
                opened[Results(one.folder)] = one
    matching = match_results(entries, list(opened))
    notes += [*matching.problems, *matching.notes]
    return {_video(entry): opened[one] for one, own in matching.entries.items() for entry in own}


def _video(entry: Entry) -> str:
    return folded(entry.row["video"])


def _said(entries: Sequence[Entry]) -> str:
    return digest([(entry.values, entry.span, entry.case_number) for entry in entries])
