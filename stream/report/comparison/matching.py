"""Which recording and which case each line of a roster means."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Generic, TypeVar

from toolsight.stream.common.files import VIDEO_SUFFIXES
from toolsight.stream.errors import InputError
from toolsight.stream.figures.cases import MIN_CASE_S, Case
from toolsight.stream.report.comparison.people import folded
from toolsight.stream.report.comparison.roster import Entry
from toolsight.stream.report.marks import Recording
from toolsight.stream.report.wording import plural
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking.edits import CaseDetails, CaseSpans, Edit
from toolsight.stream.tracking.series import Interval

SplitPath = tuple[tuple[str, ...], str]
"""A path's folded parts, and apart from them its video suffix, if any."""
Target = TypeVar("Target")


@dataclass
class Matching(Generic[Target]):
    entries: dict[Target, list[Entry]] = field(default_factory=dict)
    """In the roster's order."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def match_results(entries: Sequence[Entry], results: Sequence[Results]) -> Matching[Results]:
    paths = {}
    for one in results if entries else ():
        try:
            paths[one] = one.folder.resolve(), str(one.source_path() or one.manifest.name)
        except InputError:
            continue  # Whoever reads its cases reports that.
    return match_paths(entries, paths)


def match_paths(
    entries: Sequence[Entry], paths: Mapping[Target, tuple[Path, str]]
) -> Matching[Target]:
    """An entry belongs to the results whose folder's or video's path ends most like its own.

    The video is needed too, as `a/x.mp4` and `b/x.mp4` give the folders `x` and `x-2`.
    """
    by_name: dict[str, list[tuple[Target, SplitPath]]] = defaultdict(list)
    for target, (folder, video) in paths.items():
        for path in (tuple(map(folded, folder.parts)), ""), _split_path(video):
            by_name[path[0][-1]].append((target, path))
    wanted = [_split_path(entry.row["video"]) for entry in entries]
    # A folder that all lines share, whoever they name, says nothing about who is in a video.
    shared_folder = len({parts[:-1] for parts, _ in wanted}) == 1
    shared_folder &= len({folded(entry.values["person"]) for entry in entries}) > 1

    matching: Matching[Target] = Matching()
    claims, missing = [], []
    for entry, path in zip(entries, wanted, strict=True):
        offers = [(_likeness(path, known), target) for target, known in by_name[path[0][-1]]]
        top = max((likeness for likeness, _ in offers), default=(0, False))
        if top[0] < (1 if shared_folder else min(len(path[0]), 2)):
            missing.append(entry)
        else:
            claims.append((top[0], entry, list(dict.fromkeys(t for to, t in offers if to == top))))

    held: dict[Target, int] = {}
    matched = []
    for likeness, entry, best in sorted(claims, key=lambda claim: claim[0], reverse=True):
        if all(held.get(target, 0) > likeness for target in best):
            missing.append(entry)  # Other lines fit these better.
        elif len(best) > 1:
            one, other = (paths[target][0].name for target in best[:2])
            cause = f"{entry.row['video']!r} may mean {one} or {other}: name its folder too"
            matching.problems.append(str(entry.row.error(cause)))
        else:
            held.setdefault(best[0], likeness)
            matched.append((entry, best[0]))
    for entry, target in sorted(matched, key=lambda pair: pair[0].row.line):
        matching.entries.setdefault(target, []).append(entry)
    if missing:
        listed = ", ".join(entry.row["video"] for entry in missing[:10])
        matching.notes.append(
            f"{len(missing)} of the roster's videos have no results here: {listed}. "
            "A folder that a line names must be the video's own."
        )
    return matching


def roster_edits(
    entries: Sequence[Entry], recording: Recording, cases: Sequence[Case], replace: bool = False
) -> tuple[list[Edit], list[str]]:
    """What these lines say of one recording, and an error for each line that cannot be used.

    A case keeps a person whom it names already, unless `replace` is set.
    """
    whole = Interval(recording.start_s, recording.start_s + recording.duration)
    spans, problems = [], []
    for entry in entries:
        try:
            spans.append((entry, _span(entry, whole, cases)))
        except InputError as error:
            problems.append(str(error))

    edits: list[Edit] = []
    marked: list[Interval] = []
    for entry, span in spans:
        rivals = [o for o, other in spans if o is not entry and span.overlap_s(*other) > 0]
        others = {folded(c.person): c.person for c in cases if span.overlap_s(*c.span) > MIN_CASE_S}
        named = [name for key, name in others.items() if key not in ("", _person(entry))]
        if rivals:
            cause = f"line {rivals[0].row.line} names the same part of {recording.name}"
        elif named and not replace:
            cause = f"{recording.name} is credited to {named[0]} already, and stays so"
        else:
            edits.append(CaseDetails(*span, entry.values))
            if entry.span:
                marked.append(span)
            continue
        problems.append(str(entry.row.error(cause)))
    if marked:
        # Whatever else was found to overlap these spans is their lead-in, and no case.
        touched = [c.span for c in cases if any(span.overlap_s(*c.span) for span in marked)]
        edits = [
            *(CaseSpans(*span, ()) for span in touched),
            *(CaseSpans(*span, (span,)) for span in marked),
            *edits,
        ]
    return edits, problems


def _person(entry: Entry) -> str:
    return folded(entry.values["person"])


def _span(entry: Entry, whole: Interval, cases: Sequence[Case]) -> Interval:
    if entry.span:
        if whole.overlap_s(*entry.span) < MIN_CASE_S:
            raise entry.row.error(
                f"the recording runs from {whole.start_s:.0f} to {whole.end_s:.0f} s only"
            )
        return Interval(max(entry.span.start_s, whole.start_s), min(entry.span.end_s, whole.end_s))
    if entry.case_number is None:
        return whole
    if not 1 <= entry.case_number <= len(cases):
        raise entry.row.error(f"the recording has {plural(len(cases), 'case')} only")
    return cases[entry.case_number - 1].span


def _split_path(text: str) -> SplitPath:
    """Whichever slashes it was typed with."""
    path = PureWindowsPath(folded(text))
    suffix = path.suffix if path.suffix in VIDEO_SUFFIXES else ""
    return (*path.parent.parts, path.name.removesuffix(suffix)), suffix


def _likeness(one: SplitPath, other: SplitPath) -> tuple[int, bool]:
    """How many parts they share at their ends, then whether their suffixes agree."""
    pairs = zip(reversed(one[0]), reversed(other[0]), strict=False)
    return [*(a == b for a, b in pairs), False].index(False), one[1] == other[1]
