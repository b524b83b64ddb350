"""Which runs the study of size, optimizer and flip consists of."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Final, Literal

from toolsight.stream.errors import SettingsError
from toolsight.training.hands.recipe import (
    NOTHING,
    RATES,
    Architecture,
    Flip,
    OptimizerName,
    Recipe,
)

Preset = Literal["reduced", "published"]
DEFAULT_PRESET: Final[Preset] = "reduced"


@dataclass(frozen=True)
class StudyPlan:
    """The first value of each factor is the baseline."""

    sizes: tuple[Architecture, ...]
    optimizers: tuple[OptimizerName, ...]
    flips: tuple[Flip, ...]
    full_grid: bool
    """Every combination, or else one factor at a time."""
    epochs: float
    size_wh: tuple[int, int]
    batch: int
    full_size: bool = False
    seed: int = 0
    pretrained: Path | None = None
    """A folder of Ultralytics' COCO weights, such as yolov5su.pt. Default: from nothing."""

    def recipes(self, data: Path) -> dict[str, Recipe]:
        base = Recipe((data,), epochs=self.epochs, size_wh=self.size_wh, batch=self.batch)
        base = replace(base, full_size=self.full_size, seed=self.seed)
        factors = self.sizes, self.optimizers, self.flips
        if not all(factors) or "dinov2" in self.sizes:
            raise SettingsError("a study needs a YOLOv5 size, an optimizer and a flip")
        recipes = {}
        for size, optimizer, flip in product(*factors):
            chosen = zip((size, optimizer, flip), factors, strict=True)
            if self.full_grid or sum(value != values[0] for value, values in chosen) <= 1:
                start = str(self.pretrained / f"yolov5{size}u.pt") if self.pretrained else NOTHING
                recipe = replace(base, network=size, optimizer=optimizer, flip=flip, start=start)
                # The optimizers are compared at their usual rates, whatever the start.
                recipes[f"{size}-{optimizer}-{flip}"] = replace(recipe, rate=RATES[optimizer])
        return recipes


FLIPS: Final[tuple[Flip, ...]] = ("swap", "none", "naive")
PRESETS: Final[dict[Preset, StudyPlan]] = {
    "reduced": StudyPlan(
        ("s", "l"), ("muon", "sgd", "adam", "adamw"), FLIPS, False, 40, (384, 288), 32
    ),
    "published": StudyPlan(
        ("s", "l"), ("sgd", "adam", "adamw"), FLIPS, True, 100, (640, 480), 16, True
    ),
}
