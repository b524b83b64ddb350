"""`toolsight distortions`: damaged regions in pictures."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from toolsight.stream.distortions.kinds import DEFAULT_THRESHOLD, KINDS
from toolsight.stream.errors import OutputError, SettingsError
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.training.distortions.settings import (
    DEFAULT_PICTURES,
    PRESETS,
    SPLITS,
    Backbone,
    Preset,
    Recipe,
    Training,
)
from toolsight.ui.cli.drawn_pictures import DrawnOption, DrawnPictures
from toolsight.ui.cli.options import (
    ClusterOption,
    DeviceOption,
    JsonOption,
    ModelOption,
    OverwriteOption,
)
from toolsight.ui.cli.pictures import goal_for, print_each
from toolsight.ui.cli.terminal import progress_bar, say

app = typer.Typer()
distortions = typer.Typer(help="Find faults and damaged regions in pictures.", no_args_is_help=True)
app.add_typer(distortions, name="distortions")

FoldersArgument = Annotated[
    list[Path],
    typer.Argument(metavar="FOLDER...", help="Clean pictures, a VOC tree, or a generated set."),
]
CountOption = Annotated[int, typer.Option(help="The number of pictures to generate.")]
SeedOption = Annotated[int, typer.Option(help="Seeds the random numbers, but not the split.")]
UnfilteredOption = Annotated[
    bool, typer.Option("--unfiltered", help="Also label changes that cannot be seen.")
]
ThresholdOption = Annotated[float, typer.Option(help="The least confidence to report.")]
PretrainedOption = Annotated[
    bool, typer.Option(help="Start from ImageNet weights, from Hugging Face. slim has none.")
]
OneChannelOption = Annotated[
    bool, typer.Option("--one-channel", help="A distortion shifts one colour channel, never all.")
]
WrongLabelsOption = Annotated[
    float, typer.Option(help="The share of training pictures with a wrong label, from 0 to 1.")
]
PresetNumber = Annotated[int | None, typer.Option(help="Default: the preset's.")]


@distortions.command()
def generate(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Clean pictures, or a VOC tree.")
    ],
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    count: CountOption = DEFAULT_PICTURES,
    kinds: Annotated[str, typer.Option(help="Which kinds, with commas.")] = ",".join(KINDS),
    clean: Annotated[
        float, typer.Option(help="The share of pictures to leave clean, from 0 to 1.")
    ] = Recipe.clean_share,
    regions: Annotated[int, typer.Option(help="The most regions a picture.")] = Recipe.regions,
    unfiltered: UnfilteredOption = False,
    one_channel: OneChannelOption = False,
    wrong_labels: WrongLabelsOption = 0.0,
    seed: SeedOption = 0,
) -> None:
    """Write distorted pictures and their labels, split into train, valid and test."""
    from toolsight.stream.text.reading import canonical_name
    from toolsight.training.distortions.stored import generate_distortions

    chosen = tuple(dict.fromkeys(map(canonical_name, kinds.split(","))))
    recipe = Recipe(chosen, clean, regions, not unfiltered)  # type: ignore[arg-type]
    recipe = replace(recipe, one_channel=one_channel, wrong_label_share=wrong_labels)
    with progress_bar("Generating") as progress:
        counts = generate_distortions(folders, out, count, recipe, seed, progress)
    say(f"wrote {', '.join(f'{n} {split}' for split, n in counts.items())} pictures to {out}")


@distortions.command()
def train(
    folders: FoldersArgument,
    out: Annotated[Path, typer.Option(help="The run's folder. The model goes to OUT/model.")],
    backbone: Annotated[Backbone, typer.Option(help="vgg16 is the published one.")] = (
        Training.backbone
    ),
    steps: Annotated[
        int | None, typer.Option(help=f"Default: {Training.steps}, unless --minutes is given.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    batch: Annotated[int, typer.Option(help="Pictures a step.")] = Training.batch,
    seed: SeedOption = Training.seed,
    pretrained: PretrainedOption = Training.pretrained,
    one_channel: OneChannelOption = False,
    wrong_labels: WrongLabelsOption = 0.0,
    workers: Annotated[
        int | None,
        typer.Option(min=0, max=64, help="Generating processes. Default: a core each, on a GPU."),
    ] = None,
    device: DeviceOption = DEFAULT_DEVICE,
    start_from: Annotated[
        Path | None, typer.Option(help="Fine-tune the weights of this earlier run.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from OUT's checkpoint.")] = False,
    export: Annotated[bool, typer.Option(help="Write the ONNX model at the end.")] = True,
) -> None:
    """Train SSD300 and export it to ONNX."""
    if steps is None and minutes is None:
        steps = Training.steps
    training = Training(
        backbone, steps, minutes, batch, seed, pretrained, one_channel, wrong_labels
    )
    from toolsight.training.distortions.trainer import MODEL_FOLDER, train_distortions
    from toolsight.training.loop import training_device

    say(f"training on {training_device(device)}")
    with progress_bar("Training") as progress:
        train_distortions(
            folders,
            out,
            training,
            device,
            start_from=start_from,
            resume=resume,
            export=export,
            workers=workers,
            on_check=lambda figures: say(", ".join(f"{n} {v:.4g}" for n, v in figures.items())),
            progress=progress,
        )
    typer.echo(out / MODEL_FOLDER if export else out)


@distortions.command()
def evaluate(
    folders: FoldersArgument,
    model: ModelOption = None,
    split: Annotated[
        Literal["train", "valid", "test", "all"],
        typer.Option(help="all suits a folder that the model never trained on."),
    ] = "test",
    count: CountOption = DEFAULT_PICTURES,
    unfiltered: UnfilteredOption = False,
    seed: SeedOption = 0,
    threshold: ThresholdOption = DEFAULT_THRESHOLD,
    chart: Annotated[Path | None, typer.Option(help="Write the AP bar chart to this PNG.")] = None,
    overwrite: OverwriteOption = False,
    device: DeviceOption = DEFAULT_DEVICE,
    as_json: JsonOption = False,
) -> None:
    """AP for each kind, and false alarms on the clean pictures."""
    if chart and chart.suffix.lower() not in {".png", ".svg", ".pdf"}:
        raise SettingsError("--chart must name a .png, .svg or .pdf file")
    if chart and chart.exists() and not overwrite:
        raise OutputError(f"{chart} exists: choose another name, or pass --overwrite")
    from toolsight.stream.distortions.detector import DistortionDetector
    from toolsight.training.distortions.evaluation import evaluate_distortions
    from toolsight.training.distortions.stored import are_generated

    if are_generated(folders) and (count, unfiltered, seed) != (DEFAULT_PICTURES, False, 0):
        raise SettingsError(
            "a generated set is scored as it is: drop --count, --unfiltered, --seed"
        )
    splits, recipe = SPLITS if split == "all" else [split], Recipe(visible_only=not unfiltered)
    detector = DistortionDetector(model, device)
    with progress_bar("Scoring") as progress:
        scores = evaluate_distortions(
            detector, folders, splits, count, recipe, seed, threshold, progress
        )
    typer.echo(json.dumps(scores.to_json()) if as_json else scores)
    if chart:
        from toolsight.stream.common.plots import save_figure
        from toolsight.training.distortions.figures import ap_bars

        chart.parent.mkdir(parents=True, exist_ok=True)
        save_figure(ap_bars(scores.precision), chart)


@distortions.command()
def study(
    folders: FoldersArgument,
    out: Annotated[Path, typer.Option(help="Finished runs in this folder are not repeated.")],
    preset: Annotated[Preset, typer.Option(help="published needs a GPU.")] = "reduced",
    noise: Annotated[
        str | None, typer.Option(help="Percentages of wrong labels, such as 0,0.5,20.")
    ] = None,
    repeats: PresetNumber = None,
    backbone: Annotated[Backbone | None, typer.Option(help="Default: the preset's.")] = None,
    steps: PresetNumber = None,
    batch: PresetNumber = None,
    train_pictures: PresetNumber = None,
    test_pictures: PresetNumber = None,
    seed: SeedOption = Training.seed,
    pretrained: PretrainedOption = Training.pretrained,
    device: DeviceOption = DEFAULT_DEVICE,
    cluster: ClusterOption = None,
) -> None:
    """Measure how wrong training labels hurt the detector."""
    try:
        percents = None if noise is None else tuple(float(p.strip(" %")) for p in noise.split(","))
    except ValueError:
        raise SettingsError(f"--noise takes percentages such as 0,0.5,20, not {noise!r}") from None
    plan = PRESETS[preset]
    changes = _given(backbone=backbone, steps=steps, batch=batch, seed=seed, pretrained=pretrained)
    sizes = _given(repeats=repeats, train_pictures=train_pictures, test_pictures=test_pictures)
    sizes |= _given(noise_percents=percents, training=replace(plan.training, **changes))
    plan = replace(plan, **sizes)
    from toolsight.training.distortions.study import study_label_noise

    with progress_bar("Runs") as progress:
        results = study_label_noise(folders, out, plan, device, cluster, progress)
    header, rows = results.table()
    for cells in (header, *(["-" if x is None else f"{x:g}" for x in row] for row in rows)):
        typer.echo("  ".join(c.rjust(max(6, len(h))) for c, h in zip(cells, header, strict=True)))
    say(f"{results.budget} The table and the plots are in {out}.")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@distortions.command()
def detect(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER...")],
    as_json: JsonOption = False,
    threshold: ThresholdOption = DEFAULT_THRESHOLD,
    model: ModelOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
    out: DrawnOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Faults of the whole picture and distorted regions, DICOM included."""
    from toolsight.stream.distortions.detector import DistortionDetector, require_threshold
    from toolsight.stream.distortions.drawing import draw_distortions
    from toolsight.stream.distortions.stills import picture_faults
    from toolsight.stream.video.pictures import read_picture

    require_threshold(threshold)
    drawn = DrawnPictures(images, out, overwrite) if out else None
    detector = DistortionDetector(model, device, goal_for(images))

    def describe(image: Path) -> str:
        pixels = read_picture(image)
        faults, found = picture_faults(pixels), detector.detect(pixels, threshold)
        line = {"file": str(image), "distortions": [d.to_json() for d in found], "faults": faults}
        if drawn:
            line["drawn"] = str(drawn.save(image, draw_distortions(pixels, found, faults)))
        if as_json:
            return json.dumps(line)
        words = (f"{d.kind} {d.confidence:.2f} at {list(map(round, d.box))}" for d in found)
        return f"{image}: {'; '.join([*faults, *words]) or 'no distortion'}"

    print_each(images, describe)
