"""What a label-noise study found. No torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev
from typing import Final, Literal

from toolsight.stream.distortions.kinds import KINDS, Kind
from toolsight.stream.text.reading import read_config
from toolsight.training.distortions.settings import Study

BUNDLED_FILE: Final = Path(__file__).with_name("noise_study.json")


@dataclass(frozen=True)
class Run:
    noise_percent: float
    repeat: int
    ap50: dict[Kind, float]
    map50_95: float
    curve: tuple[tuple[int, float], ...]
    """Step, and mAP50 on the clean test set."""

    @property
    def map50(self) -> float:
        return mean(self.ap50.values())


@dataclass(frozen=True)
class StudyResults:
    format_version: Literal[1]
    study: Study
    runs: tuple[Run, ...]

    @property
    def budget(self) -> str:
        study, training = self.study, self.study.training
        return (
            f"{len(self.runs)} runs of SSD300 ({training.backbone}), each {training.steps:,} steps"
            f" of {training.batch} pictures, on {study.train_pictures:,} training pictures and"
            f" {study.test_pictures:,} test pictures with clean labels."
        )

    @property
    def kinds(self) -> list[Kind]:
        """Grey pictures have no Channel Change."""
        return [kind for kind in KINDS if kind in self.runs[0].ap50]

    def by_noise(self, figure: Callable[[Run], float]) -> dict[float, list[float]]:
        """Each repeat's figure, by percentage of wrong labels, rising."""
        return {
            percent: [figure(run) for run in self.runs if run.noise_percent == percent]
            for percent in sorted({run.noise_percent for run in self.runs})
        }

    def ap50_by_noise(self, kind: Kind) -> dict[float, list[float]]:
        return self.by_noise(lambda run: run.ap50[kind])

    def table(self) -> tuple[list[str], list[list[float | None]]]:
        """A header, and a row of means over the repeats for each percentage."""
        others = {"map50_95": self.by_noise(lambda run: run.map50_95)}
        others |= {kind: self.ap50_by_noise(kind) for kind in self.kinds}
        rows: list[list[float | None]] = []
        for percent, scores in self.by_noise(lambda run: run.map50).items():
            deviation = round(stdev(scores), 4) if len(scores) > 1 else None
            means = [round(mean(column[percent]), 4) for column in others.values()]
            rows.append([percent, len(scores), round(mean(scores), 4), deviation, *means])
        return ["noise_percent", "runs", "map50", "map50_deviation", *others], rows


def bundled_study() -> StudyResults:
    return read_config(BUNDLED_FILE, StudyResults)
