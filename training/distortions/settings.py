"""Settings and their defaults. Nothing heavy is imported here, for the sake of `--help`."""

from dataclasses import dataclass
from typing import Final, Literal, get_args

from toolsight.stream.distortions.kinds import KINDS, Kind
from toolsight.stream.errors import SettingsError
from toolsight.training.ranges import require_between

Backbone = Literal["slim", "mobilenet", "resnet18", "vgg16"]
Split = Literal["train", "valid", "test"]
Preset = Literal["reduced", "published"]

SPLITS: Final[tuple[Split, ...]] = get_args(Split)
MAX_REGIONS: Final = 8
MAX_PICTURES: Final = 1_000_000
MAX_SEED: Final = 2**32 - 1
DEFAULT_PICTURES: Final = 1000


@dataclass(frozen=True)
class Recipe:
    """What the generator puts on a picture."""

    kinds: tuple[Kind, ...] = KINDS
    clean_share: float = 0.0
    regions: int = 1
    """A picture gets from one to this many, where they find room."""
    visible_only: bool = True
    """Off, a label may mark a change that cannot be seen, such as a blur on a flat area."""
    varied: bool = False
    """Also draws near relatives of each kind, so that a model does not learn one recipe."""
    one_channel: bool = False
    """A `distortion` shifts red, green or blue, and never all three."""
    wrong_label_share: float = 0.0
    """Of the training split: these pictures' regions carry one of the other three labels."""

    def __post_init__(self) -> None:
        if not self.kinds or not set(self.kinds) <= set(KINDS):
            raise SettingsError(f"the kinds must be some of {', '.join(KINDS)}")
        require_between("the share of clean pictures", self.clean_share, 0, 1)
        require_between("the share of wrong labels", self.wrong_label_share, 0, 1)
        require_between("the number of regions", self.regions, 1, MAX_REGIONS)


@dataclass(frozen=True)
class Training:
    backbone: Backbone = "slim"
    steps: int | None = 4000
    minutes: float | None = None
    """The run ends after `steps` or `minutes`, whichever comes first."""
    batch: int = 32
    seed: int = 0
    pretrained: bool = True
    """Starts the backbone from ImageNet weights, which timm downloads. `slim` has none."""
    one_channel: bool = False
    wrong_label_share: float = 0.0
    """These two are as in `Recipe`."""

    def __post_init__(self) -> None:
        if self.backbone not in get_args(Backbone):
            raise SettingsError(f"the backbone must be one of {', '.join(get_args(Backbone))}")
        require_between("the share of wrong labels", self.wrong_label_share, 0, 1)
        require_between("the batch", self.batch, 2, 4096)
        require_between("the seed", self.seed, 0, MAX_SEED)


@dataclass(frozen=True)
class Study:
    training: Training = Training(steps=600, batch=64)
    noise_percents: tuple[float, ...] = (0, 1, 5, 20, 40)
    repeats: int = 3
    train_pictures: int = 4000
    test_pictures: int = 1000
    visible_only: bool = True

    def __post_init__(self) -> None:
        if not self.noise_percents:
            raise SettingsError("the study needs at least one share of wrong labels")
        for percent in self.noise_percents:
            require_between("a percentage of wrong labels", percent, 0, 100)
        require_between("the number of repeats", self.repeats, 1, 100)
        # They are held in memory, at 270 kB each.
        require_between("the number of training pictures", self.train_pictures, 1, 100_000)
        require_between("the number of test pictures", self.test_pictures, 1, 100_000)


PRESETS: Final[dict[Preset, Study]] = {
    "reduced": Study(),
    "published": Study(
        Training("vgg16", steps=10_000, batch=32),
        noise_percents=(0, 0.25, 0.5, 0.75, 1, 2, 3, 4, 5),
        repeats=1,
        train_pictures=10_000,
        test_pictures=2000,
        visible_only=False,
    ),
}
