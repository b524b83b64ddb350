"""Many recordings against a folder of true timelines, under one smoother or several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Final

from toolsight.stream.common.files import PathLike, files_in
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.common.progress import Progress, no_progress
from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.wording import aligned
from toolsight.stream.results.folder import Results, find_results
from toolsight.stream.results.names import SEGMENTS
from toolsight.stream.settings.smoothing import OFFLINE, Smoothing
from toolsight.stream.text.reading import canonical_name
from toolsight.stream.text.writing import write_json, write_table, writing_to
from toolsight.stream.timelines.evaluation import FORMAT_VERSION, evaluate_results, score_texts
from toolsight.stream.timelines.metrics import Labels, TimelineScores, score_timelines
from toolsight.stream.timelines.reading import TimelineFiles, Tools, tools_of
from toolsight.stream.tracking.tracker import Tracker

AS_STORED: Final = "as stored"
SUFFIXES: Final = (".txt", ".csv", ".tsv", ".eaf", ".boris")
SIDE_IN_NAME: Final = re.compile(r"(?:(.*)_)?(left|right)(?:_hand)?")
SHOWN: Final = ("accuracy", "constant answer", "macro-F1", "edit score", "F1@25", "F1@50")


@dataclass(frozen=True)
class CollectionEvaluation:
    scores: dict[str, TimelineScores]
    """By smoother, over all recordings."""
    recordings: dict[str, dict[str, TimelineScores]]
    """By recording, then by smoother."""
    warnings: tuple[str, ...]
    errors: tuple[str, ...]
    """One for each recording that had to be left out."""

    def to_json(self) -> dict[str, Any]:
        content = asdict(self)
        return {"format_version": FORMAT_VERSION, **content}

    def to_text(self) -> str:
        columns = [*SHOWN, "segments", "true segments"]
        rows = [
            [name, smoother, *(score_texts(scores)[column] for column in columns)]
            for name, own in [*self.recordings.items(), ("all", self.scores)]
            for smoother, scores in own.items()
        ]
        return aligned(["recording", "smoother", *columns], rows)

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        """Writes metrics.json, and scores.csv with a row for each recording and smoother."""
        out = Path(folder)
        if not overwrite:
            require_empty_folder(out)
        records = [
            {"recording": name, "smoother": smoother}
            | {canonical_name(key): text for key, text in score_texts(scores).items()}
            for name, own in self.recordings.items()
            for smoother, scores in own.items()
        ]
        with writing_to(out):
            out.mkdir(parents=True, exist_ok=True)
            write_json(out / "metrics.json", self.to_json())
            write_table(out / "scores.csv", list(records[0]), (list(r.values()) for r in records))


def evaluate_timelines(
    results: PathLike | Iterable[PathLike],
    truth: PathLike | TimelineFiles,
    smoothers: Sequence[Smoothing] = (),
    *,
    fps: float | None = None,
    gaps_empty: bool = False,
    progress: Progress = no_progress,
) -> CollectionEvaluation:
    """Scores many recordings, each and together. No folder is changed.

    Args:
        results: Results folders, or folders that hold them.
        truth: A folder of timelines that are named after the videos, or one BORIS file that holds
            an observation of each.
        smoothers: Also score each of these, run over the stored observations without edits.
        fps: The rate at which files of frame ranges count, if it is not the videos'.
        gaps_empty: Where the truth names no tool, the hand is empty. Default: not scored.
        progress: Called with the number of recordings done, and their total.
    """
    given = truth if isinstance(truth, TimelineFiles) else TimelineFiles(Path(truth))
    index = _index(given.both) if given.both and given.both.is_dir() else None
    folders = find_results(results)
    pairs: dict[str, list[tuple[Labels, Labels]]] = defaultdict(list)
    recordings: dict[str, dict[str, TimelineScores]] = {}
    used: dict[str, Path] = {}
    warnings, errors = [], []
    for done, folder in enumerate(folders):
        progress(done, len(folders))
        try:
            one = Results(folder)
            files = given if index is None else _files_of(one, index, used)
            evaluation = evaluate_results(one, files, fps if files.hands else None, gaps_empty)
            found = {AS_STORED: tools_of(evaluation.analysed)}
            found |= {_title(smoothing): _smoothed(one, smoothing) for smoothing in smoothers}
        except InputError as error:
            errors.append(str(error))
            continue
        name = folder.resolve().name
        name = folder.as_posix() if name in recordings else name
        warnings += [f"{name}: {warning}" for warning in evaluation.warnings]
        recordings[name] = {}
        for title, tools in found.items():
            own = [(labels, tools[side]) for side, labels in evaluation.truth.items()]
            recordings[name][title] = score_timelines(own)
            pairs[title] += own
    if not recordings:
        raise InputError(errors[0] if errors else "there are no results to score")
    if unused := sorted((index or {}).keys() - used.keys()):
        warnings.append(f"{len(unused)} timelines have no results: {', '.join(unused[:10])}")
    scores = {title: score_timelines(own) for title, own in pairs.items()}
    return CollectionEvaluation(scores, recordings, tuple(warnings), tuple(errors))


def _index(folder: Path) -> dict[str, dict[Side | None, list[Path]]]:
    """The files by the video that they name, and then by hand; None stands for both."""
    index: dict[str, dict[Side | None, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in files_in(folder, SUFFIXES):
        stem, parent = canonical_name(path.stem), canonical_name(path.parent.name)
        side = None
        if path.name == SEGMENTS:
            stem = parent
        elif in_name := SIDE_IN_NAME.fullmatch(stem):
            stem, side = in_name[1] or parent, in_name[2]
        elif in_folder := SIDE_IN_NAME.fullmatch(parent):
            side = in_folder[2]
        elif path.with_name(SEGMENTS).exists():  # The other tables of a results folder.
            continue
        index[stem][next((known for known in SIDES if known == side), None)].append(path)
    return dict(index)


def _files_of(
    results: Results, index: dict[str, dict[Side | None, list[Path]]], used: dict[str, Path]
) -> TimelineFiles:
    names = results.folder.resolve().name, Path(results.manifest.name).stem
    key = next((key for key in map(canonical_name, names) if key in index), None)
    if key is None:
        raise InputError(f"{results.folder}: no timeline is named after {results.manifest.name}")
    if used.setdefault(key, results.folder) != results.folder:
        raise InputError(
            f"{results.folder} and {used[key]} both go by {key}: name each timeline after its "
            "results folder"
        )
    offers = index[key]
    paths = [path for own in offers.values() for path in own]
    if len(paths) > (1 if None in offers else len(offers)):
        raise InputError(f"{results.folder} has several timelines: {', '.join(map(str, paths))}")
    if None in offers:
        return TimelineFiles(paths[0])
    return TimelineFiles(None, {side: offers[side][0] for side in SIDES if side in offers})


def _smoothed(results: Results, smoothing: Smoothing) -> Tools:
    manifest = results.manifest
    states = list(Tracker(smoothing, manifest.tools, manifest.region).follow(results.records()))
    # The log of a killed run may reach past its last state.
    states = states[: len(results.unedited())]
    return {side: [state.hands[hand].tool for state in states] for hand, side in enumerate(SIDES)}


def _title(smoothing: Smoothing) -> str:
    if smoothing.method == "none":
        return "none"
    delay = "all" if smoothing.delay_s == OFFLINE else f"{smoothing.delay_s:g} s"
    return f"{smoothing.method}, {delay}"
