"""One video's results against its true timeline."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Final

from toolsight.stream.common.files import PathLike
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.hands.states import EMPTY, Side
from toolsight.stream.report.wording import aligned
from toolsight.stream.results.folder import Results
from toolsight.stream.text.writing import write_json, writing_to
from toolsight.stream.timelines.metrics import Labels, TimelineScores, score_timelines
from toolsight.stream.timelines.reading import (
    LENGTH_TOLERANCE,
    TimelineFiles,
    read_timeline,
    tools_of,
)
from toolsight.stream.tracking.edits import corrections
from toolsight.stream.tracking.series import Series

FORMAT_VERSION: Final = 1


@dataclass(frozen=True)
class TimelineEvaluation:
    scores: TimelineScores
    """Both hands together."""
    hands: dict[Side, TimelineScores]
    truth: dict[Side, Labels]
    analysed: Series
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        hands = {side: asdict(scores) for side, scores in self.hands.items()}
        return {"format_version": FORMAT_VERSION, **asdict(self.scores), "hands": hands}

    def to_text(self) -> str:
        columns = [score_texts(scores) for scores in (self.scores, *self.hands.values())]
        overall = [[name, *(column[name] for column in columns)] for name in columns[0]]
        by_tool = [
            [tool, f"{of.precision:.3f}", f"{of.recall:.3f}", f"{of.f1:.3f}", str(of.frames)]
            for tool, of in self.scores.classes.items()
        ]
        return "\n\n".join(
            [
                aligned(["", "all", *self.hands], overall),
                aligned(["tool", "precision", "recall", "F1", "true frames"], by_tool),
            ]
        )

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        """Writes metrics.json and timeline.png."""
        from toolsight.stream.common.plots import save_figure
        from toolsight.stream.timelines.plot import timeline_figure

        out = Path(folder)
        if not overwrite:
            require_empty_folder(out)
        with writing_to(out):
            out.mkdir(parents=True, exist_ok=True)
            write_json(out / "metrics.json", self.to_json())
            save_figure(timeline_figure(self.truth, self.analysed), out / "timeline.png")


def evaluate_timeline(
    results: PathLike,
    truth: PathLike | None = None,
    *,
    left: PathLike | None = None,
    right: PathLike | None = None,
    fps: float | None = None,
    gaps_empty: bool = False,
) -> TimelineEvaluation:
    """Scores one recording's tools against its true timeline.

    Args:
        results: A results folder.
        truth: A segments.csv, an ELAN file, or a BORIS project or its exported events.
        left: Instead, the left hand's truth as frame ranges.
        right: Likewise.
        fps: The rate at which those count frames, if it is not the video's.
        gaps_empty: Where the truth names no tool, the hand is empty. Default: not scored.
    """
    files = TimelineFiles.of(truth, left, right)
    return evaluate_results(Results(results), files, fps, gaps_empty)


def evaluate_results(
    results: Results, files: TimelineFiles, fps: float | None, gaps_empty: bool
) -> TimelineEvaluation:
    analysed, manifest = results.series(), results.manifest
    labels, warnings = read_timeline(files, analysed, manifest.name, fps, gaps_empty)
    found = tools_of(analysed)
    scores = score_timelines((own, found[side]) for side, own in labels.items())
    known: dict[Side, Labels] = {side: own for side, own in labels.items() if any(own)}
    hands = {side: score_timelines([(own, found[side])]) for side, own in known.items()}

    only_uses = not any(EMPTY in own for own in labels.values())
    for side in labels:
        scored = hands[side].frames if side in hands else 0
        if scored < len(analysed) * (1 - LENGTH_TOLERANCE):
            hint = ". If it lists only tool uses, have its gaps read as empty" if only_uses else ""
            warnings.append(
                f"the truth gives the {side} hand's tool in only {scored} of "
                f"{len(analysed)} frames; the rest is not scored{hint}"
            )
    if foreign := sorted(scores.classes.keys() - set(manifest.tools)):
        warnings.append(f"the model does not know {', '.join(foreign)}: such frames count as wrong")
    if corrections(results.edits()):
        warnings.append("these results were edited, so the scores are not the model's own")
    return TimelineEvaluation(scores, hands, known, analysed, tuple(warnings))


def score_texts(scores: TimelineScores) -> dict[str, str]:
    shares = {
        "accuracy": scores.accuracy,
        "constant answer": scores.constant_accuracy,
        "unknown": scores.unknown_share,
        "macro-F1": scores.macro_f1,
        "edit score": scores.edit,
        **{f"F1@{overlap}": f1 for overlap, f1 in scores.f1_at.items()},
    }
    counts = {"segments": scores.segments, "true segments": scores.true_segments}
    return {name: f"{share:.3f}" for name, share in shares.items()} | {
        name: str(count) for name, count in (counts | {"frames": scores.frames}).items()
    }
