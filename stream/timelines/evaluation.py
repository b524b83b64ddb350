"""One video's results against its true timeline."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Final

from toolsight.stream.common.files import PathLike
from toolsight.stream.common.folders import require_empty_folder
from toolsight.stream.errors import SettingsError
from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.report.segment_rows import read_segment_tools
from toolsight.stream.report.stored import analysed_timeline
from toolsight.stream.report.timeline import Timeline
from toolsight.stream.report.wording import aligned
from toolsight.stream.results.folder import Results
from toolsight.stream.text.writing import write_json, writing_to
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.metrics import Labels, TimelineScores, score_timelines

FORMAT_VERSION: Final = 1
LENGTH_TOLERANCE: Final = 0.05


@dataclass(frozen=True)
class TimelineEvaluation:
    scores: TimelineScores
    """Both hands together."""
    hands: dict[Side, TimelineScores]
    truth: dict[Side, Labels]
    analysed: Timeline
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        hands = {side: asdict(scores) for side, scores in self.hands.items()}
        return {"format_version": FORMAT_VERSION, **asdict(self.scores), "hands": hands}

    def to_text(self) -> str:
        columns = [_figures(scores) for scores in (self.scores, *self.hands.values())]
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
) -> TimelineEvaluation:
    """The truth is a segments.csv, or else a file of frame ranges for one hand or each."""
    if bool(truth) == bool(left or right):
        raise SettingsError(
            "give the true timeline either as --truth segments.csv, or as --left and --right"
        )
    stored = Results(results)
    analysed = analysed_timeline(stored)
    warnings = []
    labels = read_segment_tools(Path(truth), analysed) if truth else {}
    for side, path in zip(SIDES, (left, right), strict=True):
        if path:
            tools = read_frame_ranges(Path(path))
            labels[side] = [
                tools[frame] if frame < len(tools) else None for frame in analysed.frames
            ]
            if len(tools) > (analysed.frames[-1] + 1) * (1 + LENGTH_TOLERANCE):
                warnings.append(
                    f"{path} runs to frame {len(tools) - 1} and the results to "
                    f"{analysed.frames[-1]}: do both count the frames of the same video?"
                )
    scores = score_timelines((own, analysed.tools[side]) for side, own in labels.items())
    known: dict[Side, Labels] = {side: own for side, own in labels.items() if any(own)}
    hands = {side: score_timelines([(own, analysed.tools[side])]) for side, own in known.items()}

    for side in labels:
        scored = hands[side].frames if side in hands else 0
        if scored < len(analysed.frames) * (1 - LENGTH_TOLERANCE):
            warnings.append(
                f"the truth gives the {side} hand's tool in only {scored} of "
                f"{len(analysed.frames)} frames; the rest is not scored"
            )
    if foreign := sorted(scores.classes.keys() - set(stored.summary.get("tools", scores.classes))):
        warnings.append(f"the model does not know {', '.join(foreign)}: such frames count as wrong")
    if stored.summary.get("edited"):
        warnings.append("these results were edited, so the scores are not the model's own")
    return TimelineEvaluation(scores, hands, known, analysed, tuple(warnings))


def _figures(scores: TimelineScores) -> dict[str, str]:
    shares = {
        "accuracy": scores.accuracy,
        "unknown": scores.unknown_share,
        "macro-F1": scores.macro_f1,
        "edit score": scores.edit,
        **{f"F1@{overlap}": f1 for overlap, f1 in scores.f1_at.items()},
    }
    counts = {"segments": scores.segments, "true segments": scores.true_segments}
    return {name: f"{share:.3f}" for name, share in shares.items()} | {
        name: str(count) for name, count in (counts | {"frames": scores.frames}).items()
    }
