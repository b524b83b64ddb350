"""The settings of a training run and their defaults. Light, so that `--help` can show them."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, get_args

from toolsight.stream.errors import SettingsError

Architecture = Literal["slim", "n", "s", "m", "l", "x", "dinov2", "general"]
OptimizerName = Literal["muon", "sgd", "adam", "adamw"]
Flip = Literal["swap", "naive", "none"]
"""`swap` mirrors a picture and swaps left and right in its labels; `naive` leaves them wrong."""

BUNDLED: Final = "bundled"
NOTHING: Final = "nothing"
GENERAL: Final = "general"
GENERAL_SCENES: Final = 10_000
GENERAL_EPOCHS: Final = 20
GENERAL_EPOCHS_FROM_WEIGHTS: Final = 2
"""Longer runs fit the scenes better, and real rooms worse."""
MAX_SCENES: Final = 1_000_000
EPOCHS_FROM_NOTHING: Final = 180
EPOCHS_FROM_WEIGHTS: Final = 100
MIN_DEFAULT_PICTURES: Final = 16_000
"""An epoch of a small data set is a step or two, and a new tool takes hundreds."""
RATES: Final[dict[OptimizerName, float]] = {"muon": 4e-3, "sgd": 1e-2, "adam": 1e-3, "adamw": 1e-3}
FINE_TUNING_RATE_FACTOR: Final = 0.25
DEFAULT_SIZE_WH: Final = (384, 288)
MAX_SIDE: Final = 2048
MAX_BATCH: Final = 4096
STRIDE: Final = 32


@dataclass(frozen=True)
class Recipe:
    data: tuple[Path, ...]
    """YOLO data sets. Their classes are matched by hand and tool, not by number."""
    mix: tuple[float, ...] = ()
    """How often each data set is drawn from, relative to the others. Default: by size."""
    include_valid: bool = False
    start: str | None = None
    """`bundled`, `nothing`, a run or a checkpoint. Default: bundled, where the network is slim."""
    network: Architecture | None = None
    size_wh: tuple[int, int] | None = None
    full_size: bool = False
    """Unless set, a run from nothing and without a teacher starts on windows around the hands."""
    teacher: str | None = None
    """`bundled`, a run or a checkpoint; or `general`, the bundled general network."""
    unlabelled: tuple[Path, ...] = ()
    """Videos and pictures, or folders of them, for the teacher to label."""
    negatives: tuple[Path, ...] = ()
    """The same, but known to show no hand."""
    epochs: float | None = None
    minutes: float | None = None
    """The schedule is stretched or squeezed to end on time. With `epochs`, the first to end."""
    batch: int = 32
    optimizer: OptimizerName = "muon"
    rate: float | None = None
    flip: Flip = "swap"
    seed: int = 0
    backgrounds: tuple[Path, ...] = ()
    """Folders of pictures without hands. With them, hands are also shown in made-up scenes."""
    hands: tuple[Path, ...] = ()
    """Folders of any hands for those scenes, each with a labels.csv."""
    scenes: int | None = None
    """How many. Default: 10,000 for the general network, and one for each still otherwise."""

    def __post_init__(self) -> None:
        if not self.data:
            raise SettingsError("give at least one data set")
        if self.mix and len(self.mix) != len(self.data):
            raise SettingsError(f"--mix needs one number for each of {len(self.data)} data sets")
        amounts = [("epochs", self.epochs), ("minutes", self.minutes), ("rate", self.rate)]
        for name, amount in (*amounts, *(("mix", share) for share in self.mix)):
            if amount is not None and not 0 < amount < math.inf:
                raise SettingsError(f"--{name} must be above 0, not {amount}")
        for name, choices in (
            ("network", Architecture),
            ("optimizer", OptimizerName),
            ("flip", Flip),
        ):
            if getattr(self, name) not in (None, *get_args(choices)):
                raise SettingsError(f"--{name} is one of {', '.join(get_args(choices))}")
        if not 2 <= self.batch <= MAX_BATCH:
            raise SettingsError(f"--batch must be from 2 to {MAX_BATCH}")
        if not 0 <= self.seed < 2**32:
            raise SettingsError("--seed must be from 0 to 2^32 - 1")
        if any(side % STRIDE or not 2 * STRIDE <= side <= MAX_SIDE for side in self.size_wh or ()):
            raise SettingsError(
                f"--size takes multiples of {STRIDE}, from {2 * STRIDE} to {MAX_SIDE}"
            )
        if self.unlabelled and not self.teacher:
            raise SettingsError("--unlabelled needs a --teacher to label it, such as `bundled`")
        if not self.backgrounds and (self.network == GENERAL or self.hands or self.scenes):
            raise SettingsError("scenes need --backgrounds: folders of pictures without hands")
        if self.scenes is not None and not 1 <= self.scenes <= MAX_SCENES:
            raise SettingsError(f"--scenes must be from 1 to {MAX_SCENES:,}")
        if self.network == GENERAL:
            for name in "mix", "size_wh", "teacher", "negatives":
                if getattr(self, name):
                    raise SettingsError(f"the general network takes no --{name.partition('_')[0]}")
        if self.network == "dinov2" and self.start in (None, BUNDLED):
            raise SettingsError(
                "--network dinov2 starts from a folder: run `hf download facebook/dinov2-small "
                "--local-dir dinov2-small`, then pass --start dinov2-small"
            )

    @property
    def origin(self) -> str:
        return self.start or (BUNDLED if self.network in (None, "slim", GENERAL) else NOTHING)

    @property
    def windowed(self) -> bool:
        untaught = self.origin == NOTHING and not self.teacher
        return untaught and not self.full_size and self.network != "dinov2"

    @property
    def full_rate(self) -> float:
        factor = FINE_TUNING_RATE_FACTOR if self.origin != NOTHING else 1
        return self.rate or RATES[self.optimizer] * factor

    def steps(self, still_count: int) -> int | None:
        """None where only the clock ends the run."""
        if self.minutes and not self.epochs:
            return None
        usual = EPOCHS_FROM_NOTHING if self.origin == NOTHING else EPOCHS_FROM_WEIGHTS
        if self.network == GENERAL:
            usual = GENERAL_EPOCHS if self.origin == NOTHING else GENERAL_EPOCHS_FROM_WEIGHTS
        pictures = (self.epochs or usual) * still_count
        return math.ceil(max(pictures, 0 if self.epochs else MIN_DEFAULT_PICTURES) / self.batch)


def parse_size(text: str) -> tuple[int, int]:
    """`384x288`, or a width alone for a 4:3 picture."""
    try:
        width, *rest = (int(side) for side in text.lower().replace("\u00d7", "x").split("x"))
        (height,) = rest or [-(-width * 3 // (4 * STRIDE)) * STRIDE]
    except ValueError:
        raise SettingsError(f"{text!r} is not a size: give WIDTHxHEIGHT, as in 384x288") from None
    return width, height


def parse_mix(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(share) for share in text.replace(":", ",").split(","))
    except ValueError:
        raise SettingsError(f"{text!r} is not a mix: give numbers, as in 3,1") from None
