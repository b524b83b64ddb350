"""Settings of the circle commands, and their defaults. Nothing heavy is imported here."""

import math
from dataclasses import dataclass
from typing import Final, Literal, get_args

from toolsight.stream.errors import SettingsError
from toolsight.training.ranges import require_between

Noise = Literal["gaussian", "uniform"]
Architecture = Literal["default", "baseline"]

SPLITS: Final = {"train": 5000, "validation": 500, "test": 500}
DEFAULT_SEED: Final = 0
DEFAULT_EVALUATION_COUNT: Final = 2000
DEFAULT_MINUTES: Final = 10.0
MIN_SIZE: Final = 16
MAX_SIZE: Final = 4096
MAX_COUNT: Final = 1_000_000
MAX_NOISE_LEVEL: Final = 1000


@dataclass(frozen=True)
class CircleRecipe:
    """How the generator draws."""

    img_size: int = 100
    noise_level: float = 0.5
    """The deviation of Gaussian noise, or the upper end of uniform noise."""
    noise: Noise = "gaussian"
    blur: float = 0.0
    """The deviation, in pixels, of a Gaussian blur that comes before the noise."""
    min_radius: int | None = None
    """By default a tenth of the size."""
    max_radius: int | None = None
    """Itself never drawn. By default half of the size."""

    def __post_init__(self) -> None:
        require_between("the image size", self.img_size, MIN_SIZE, MAX_SIZE)
        require_between("the noise level", self.noise_level, 0, MAX_NOISE_LEVEL)
        require_between("the blur", self.blur, 0, self.img_size / 4)
        if self.noise not in get_args(Noise):
            raise SettingsError(f"unknown noise {self.noise!r}: choose from {get_args(Noise)}")
        require_between("the upper radius", self.radii.stop, 2, self.img_size)
        require_between("the lower radius", self.radii.start, 1, self.radii.stop - 1)

    @property
    def radii(self) -> range:
        return range(
            math.ceil(self.img_size / 10) if self.min_radius is None else self.min_radius,
            math.ceil(self.img_size / 2) if self.max_radius is None else self.max_radius,
        )
