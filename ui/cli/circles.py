"""`toolsight circles`: one circle in a noisy grey picture."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.errors import OutputError, SettingsError
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.training.circles.settings import (
    DEFAULT_EVALUATION_COUNT,
    DEFAULT_MINUTES,
    DEFAULT_SEED,
    SPLITS,
    Architecture,
    CircleRecipe,
    Noise,
)
from toolsight.ui.cli.drawn_pictures import DrawnOption, DrawnPictures
from toolsight.ui.cli.options import DeviceOption, JsonOption, ModelOption, OverwriteOption
from toolsight.ui.cli.pictures import goal_for, print_each
from toolsight.ui.cli.terminal import progress_bar, say

app = typer.Typer()
circles = typer.Typer(help="Find one circle in a noisy picture.", no_args_is_help=True)
app.add_typer(circles, name="circles")

SizeOption = Annotated[int, typer.Option(help="The side of the square pictures, in pixels.")]
LevelOption = Annotated[
    float, typer.Option(help="The deviation of Gaussian noise, or the upper end of uniform noise.")
]
NoiseOption = Annotated[Noise, typer.Option(help="The kind of noise.")]
BlurOption = Annotated[float, typer.Option(help="The deviation of a Gaussian blur, in pixels.")]
MinRadiusOption = Annotated[int | None, typer.Option(help="Default: a tenth of the size.")]
MaxRadiusOption = Annotated[int | None, typer.Option(help="Exclusive. Default: half the size.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**32, help="Seeds the random numbers.")]
CountOption = Annotated[int, typer.Option(help="The number of pictures.")]


@circles.command()
def generate(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    img_size: SizeOption = CircleRecipe.img_size,
    noise_level: LevelOption = CircleRecipe.noise_level,
    noise: NoiseOption = CircleRecipe.noise,
    blur: BlurOption = CircleRecipe.blur,
    min_radius: MinRadiusOption = None,
    max_radius: MaxRadiusOption = None,
    train: CountOption = SPLITS["train"],
    validation: CountOption = SPLITS["validation"],
    test: CountOption = SPLITS["test"],
    seed: SeedOption = DEFAULT_SEED,
) -> None:
    """Draw a data set with train, validation and test splits."""
    from toolsight.training.circles.dataset import write_circle_dataset

    recipe = CircleRecipe(img_size, noise_level, noise, blur, min_radius, max_radius)
    counts = {"train": train, "validation": validation, "test": test}
    with progress_bar("Drawing") as progress:
        write_circle_dataset(out, recipe, counts, seed, progress)
    say(f"wrote {sum(counts.values())} pictures to {out}")


@circles.command()
def train(
    out: Annotated[Path, typer.Option(help="The run's folder. The model goes to OUT/model.")],
    network: Annotated[Architecture, typer.Option(help="Which network to train.")] = "default",
    data: Annotated[Path | None, typer.Option(help="baseline: a data set from `generate`.")] = None,
    config: Annotated[
        Path | None, typer.Option(help="baseline: a JSON config. Default: the published one.")
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help=f"default: how long to train. Default: {DEFAULT_MINUTES:g}."),
    ] = None,
    seed: SeedOption = DEFAULT_SEED,
    device: DeviceOption = DEFAULT_DEVICE,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from OUT's checkpoint.")] = False,
) -> None:
    """Train a network and export it to ONNX."""
    from functools import partial

    from toolsight.stream.text.reading import read_config
    from toolsight.training.circles.config import PUBLISHED, BaselineConfig

    if network == "default":
        if data or config:
            raise SettingsError(
                "the default network draws its own pictures: --data and --config need "
                "--network baseline"
            )
        from toolsight.training.circles.default import train_default

        run = partial(train_default, out, DEFAULT_MINUTES if minutes is None else minutes)
    else:
        settings = read_config(config, BaselineConfig) if config else PUBLISHED
        if data is None or minutes is not None:
            raise SettingsError("--network baseline needs --data, and takes no --minutes")
        from toolsight.training.circles.baseline import train_baseline

        run = partial(train_baseline, data, out, settings)
    from toolsight.training.circles.exporting import export_circles
    from toolsight.training.loop import training_device

    if (out / "model").exists() and not resume:
        raise OutputError(f"{out} holds an earlier run: pass --resume, or choose another folder")
    say(f"training on {training_device(device)}")
    with progress_bar("Training") as progress:
        trained, samples = run(
            seed=seed,
            device=device,
            resume=resume,
            on_check=lambda figures: say("  ".join(f"{k} {v:.5g}" for k, v in figures.items())),
            progress=progress,
        )
    export_circles(trained, samples, out / "model", overwrite=resume)
    print(out / "model")


@circles.command()
def evaluate(
    data: Annotated[
        Path | None,
        typer.Argument(help="A data set (its test split), or one split. Default: fresh pictures."),
    ] = None,
    model: ModelOption = None,
    count: CountOption = DEFAULT_EVALUATION_COUNT,
    img_size: SizeOption = CircleRecipe.img_size,
    noise_level: LevelOption = CircleRecipe.noise_level,
    noise: NoiseOption = CircleRecipe.noise,
    blur: BlurOption = CircleRecipe.blur,
    min_radius: MinRadiusOption = None,
    max_radius: MaxRadiusOption = None,
    seed: SeedOption = DEFAULT_SEED,
    fit: Annotated[bool, typer.Option(help="--no-fit scores the network alone.")] = True,
    device: DeviceOption = DEFAULT_DEVICE,
    as_json: JsonOption = False,
) -> None:
    """Score a model by the exact overlap of the found and the true disc."""
    from toolsight.stream.circles.detector import CircleDetector, Picture
    from toolsight.stream.circles.geometry import Circle
    from toolsight.training.circles.dataset import scored_labels
    from toolsight.training.circles.evaluation import evaluate_circles
    from toolsight.training.circles.generator import generate_circles

    recipe = CircleRecipe(img_size, noise_level, noise, blur, min_radius, max_radius)
    if data and (recipe, count, seed) != (CircleRecipe(), DEFAULT_EVALUATION_COUNT, DEFAULT_SEED):
        raise SettingsError("give either a data set, or options for drawing fresh pictures")
    labels = scored_labels(data) if data else {}
    samples: Iterable[tuple[Picture, Circle]] = labels.items() or generate_circles(
        recipe, count, seed
    )
    detector = CircleDetector(model, device, fitted=fit)
    with progress_bar("Evaluating") as progress:
        total = len(labels) or count
        scores = evaluate_circles(detector.detect, samples, lambda done, _: progress(done, total))
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    print(f"images     {scores.images}\nmean IoU   {scores.mean_iou:.4f}")
    for threshold, share in scores.accuracy.items():
        print(f"IoU > {threshold}  {share:.4f}")
    print(f"no circle  {scores.missed}")


@circles.command()
def detect(
    images: Annotated[list[Path], typer.Argument(help="Pictures, or folders of them.")],
    model: ModelOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
    as_json: JsonOption = False,
    out: DrawnOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Print each picture's circle: row, column and radius in pixels."""
    from toolsight.stream.circles.detector import CircleDetector
    from toolsight.stream.circles.drawing import draw_circle
    from toolsight.stream.video.pictures import read_samples

    drawn = DrawnPictures(images, out, overwrite) if out else None
    detector = CircleDetector(model, device, goal_for(images))

    def describe(file: Path) -> str:
        circle = detector.detect(file)
        values = {name: round(v, 3) for name, v in asdict(circle).items()} if circle else {}
        saved = {}
        if drawn:
            saved["drawn"] = str(drawn.save(file, draw_circle(read_samples(file), circle)))
        if as_json:
            return json.dumps({"file": str(file), "circle": values or None} | saved)
        words = ", ".join(f"{name} {value:.2f}" for name, value in values.items())
        return f"{file}: {words or 'no circle'}"

    print_each(images, describe)
