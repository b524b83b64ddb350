"""`toolsight train` and `toolsight study`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.training.hands.recipe import (
    EPOCHS_FROM_NOTHING,
    EPOCHS_FROM_WEIGHTS,
    GENERAL,
    GENERAL_SCENES,
    Architecture,
    Flip,
    OptimizerName,
    Recipe,
    parse_mix,
    parse_size,
)
from toolsight.training.hands.study_plan import DEFAULT_PRESET, PRESETS, Preset
from toolsight.ui.cli.options import DeviceOption
from toolsight.ui.cli.terminal import progress_bar, say

app = typer.Typer()

SizeOption = Annotated[
    str | None, typer.Option("--size", metavar="WxH", help="The network's input, as in 384x288.")
]
ThreadsOption = Annotated[int | None, typer.Option(help="CPU threads. Default: every core.")]
SOURCE = "bundled|RUN|FILE"


@app.command()
def train(
    data: Annotated[list[Path], typer.Argument(help="YOLO data sets: folders or data.yaml files.")],
    out: Annotated[Path, typer.Option(help="A new folder for the run; --model takes it.")],
    start: Annotated[
        str | None,
        typer.Option(
            metavar=f"nothing|{SOURCE}",
            help="The first weights. Default: bundled, or nothing for another --network.",
        ),
    ] = None,
    network: Annotated[
        Architecture | None,
        typer.Option(help="slim (the default), a size of YOLOv5, general, or dinov2."),
    ] = None,
    size: SizeOption = None,
    full_size: Annotated[
        bool, typer.Option("--full-size", help="From nothing: do not start on the hands alone.")
    ] = Recipe.full_size,
    epochs: Annotated[
        float | None,
        typer.Option(help=f"Default: {EPOCHS_FROM_WEIGHTS}; {EPOCHS_FROM_NOTHING} from nothing."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Fit the run into this time.")] = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar=f"general|{SOURCE}", help="Also learn from this network's answers."),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(help="Videos or pictures for the teacher. May be repeated.")
    ] = None,
    negatives: Annotated[
        list[Path] | None, typer.Option(help="Videos or pictures without hands. May be repeated.")
    ] = None,
    backgrounds: Annotated[
        list[Path] | None,
        typer.Option(help="Pictures without hands, for made-up scenes. May be repeated."),
    ] = None,
    hands: Annotated[
        list[Path] | None,
        typer.Option(help="Any hands with a labels.csv, for the scenes. May be repeated."),
    ] = None,
    scenes: Annotated[
        int | None,
        typer.Option(help=f"How many. Default: one a still; {GENERAL_SCENES:,} for general."),
    ] = None,
    mix: Annotated[
        str | None, typer.Option(metavar="3,1", help="Shares of the data sets. Default: by size.")
    ] = None,
    include_valid: Annotated[
        bool, typer.Option("--include-valid", help="Train on the valid split too.")
    ] = Recipe.include_valid,
    batch: Annotated[int, typer.Option(help="Pictures a step.")] = Recipe.batch,
    optimizer: OptimizerName = Recipe.optimizer,
    rate: Annotated[float | None, typer.Option(help="The peak learning rate.")] = None,
    flip: Annotated[
        Flip, typer.Option(help="swap mirrors pictures and swaps left and right in their labels.")
    ] = Recipe.flip,
    seed: int = Recipe.seed,
    resume: Annotated[
        bool, typer.Option("--resume", help="Add this to a stopped run's command to go on.")
    ] = False,
    device: DeviceOption = DEFAULT_DEVICE,
    threads: ThreadsOption = None,
) -> None:
    """Train the hand detector, or adapt it to your camera and tools, and export it."""
    recipe = Recipe(
        data=tuple(data),
        mix=parse_mix(mix) if mix else (),
        include_valid=include_valid,
        start=start,
        network=network,
        size_wh=parse_size(size) if size else None,
        full_size=full_size,
        teacher=teacher,
        unlabelled=tuple(unlabelled or ()),
        negatives=tuple(negatives or ()),
        epochs=epochs,
        minutes=minutes,
        batch=batch,
        optimizer=optimizer,
        rate=rate,
        flip=flip,
        backgrounds=tuple(backgrounds or ()),
        hands=tuple(hands or ()),
        scenes=scenes,
        seed=seed,
    )
    from toolsight.training.hands.run import train_hands

    with progress_bar("training") as progress:
        model = train_hands(
            recipe, out, device=device, resume=resume, threads=threads, progress=progress
        )
    for precision, agreement in model.agreement.items():
        name = GENERAL if network == GENERAL else precision
        say(f"{name}.onnx agrees with the network at {agreement:.3f}")
    say(f"done: pass this folder as {'--model' if model.agreement else '--teacher'}")
    print(model.folder)


@app.command()
def study(
    data: Annotated[Path, typer.Argument(help="A YOLO data set with a test or valid split.")],
    out: Annotated[Path, typer.Option(help="The study's folder. Repeat the command to go on.")],
    preset: Annotated[
        Preset, typer.Option(help="reduced varies one factor at a time; published, all together.")
    ] = DEFAULT_PRESET,
    sizes: Annotated[str | None, typer.Option(metavar="s,l", help="Baseline first.")] = None,
    optimizers: Annotated[str | None, typer.Option(metavar="muon,sgd,adam,adamw")] = None,
    flips: Annotated[str | None, typer.Option(metavar="swap,none,naive")] = None,
    epochs: float | None = None,
    size: SizeOption = None,
    batch: int | None = None,
    seed: int | None = None,
    pretrained: Annotated[
        Path | None, typer.Option(help="A folder with COCO weights: yolov5su.pt and the like.")
    ] = None,
    device: DeviceOption = DEFAULT_DEVICE,
    threads: ThreadsOption = None,
) -> None:
    """Compare model sizes, optimizers and flips for the hand detector."""
    changes: dict[str, Any] = {
        "sizes": _words(sizes),
        "optimizers": _words(optimizers),
        "flips": _words(flips),
        "epochs": epochs,
        "size_wh": parse_size(size) if size else None,
        "batch": batch,
        "seed": seed,
        "pretrained": pretrained,
    }
    plan = replace(PRESETS[preset], **{k: v for k, v in changes.items() if v is not None})
    from toolsight.training.hands.study import study_hands

    with progress_bar("study") as progress:
        table = study_hands(data, out, plan, device=device, threads=threads, progress=progress)
    print(table.to_text())


def _words(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(text.lower().replace(",", " ").split())
