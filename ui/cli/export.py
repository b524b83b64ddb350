"""toolsight export"""

from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from toolsight.stream.errors import SettingsError
from toolsight.stream.models.folder import Precision, precision_file
from toolsight.ui.cli import options
from toolsight.ui.cli.terminal import printable

app = typer.Typer()


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder to write.")],
    calibration: Annotated[
        list[Path],
        typer.Option(
            "--calibration",
            "--data",
            metavar="PATH",
            help="Pictures, videos or a folder like those the model will see. May be repeated.",
        ),
    ],
    checkpoint: Annotated[
        Path | None,
        typer.Argument(
            help="Our .safetensors or an Ultralytics .pt. Default: the bundled weights."
        ),
    ] = None,
    precision: Annotated[
        list[str] | None,
        typer.Option(metavar="fp32|fp16|int8", help="May be repeated. Default: all three."),
    ] = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """A hand detector's checkpoint to checked ONNX files."""
    wanted = [name.lower() for name in precision or get_args(Precision)]
    if unknown := set(wanted) - set(get_args(Precision)):
        raise SettingsError(f"unknown precision {unknown.pop()!r}: choose fp32, fp16 or int8")
    from toolsight.training.hands.checkpoints import load_network
    from toolsight.training.hands.exporting import export_network

    precisions = cast(list[Precision], list(dict.fromkeys(wanted)))
    network = load_network(checkpoint)
    agreements = export_network(
        network, calibration, out, precisions, overwrite=overwrite, require_hands=True
    )
    for name, agreement in agreements.items():
        typer.echo(f"{printable(precision_file(out, name))}: agreement {agreement:.4f}")
