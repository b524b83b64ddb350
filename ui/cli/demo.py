"""`toolsight demo`: the whole job on a drawn clip."""

from pathlib import Path
from typing import Annotated

import typer

from toolsight.stream.demo import DEFAULT_SECONDS, DEFAULT_SEED
from toolsight.stream.settings.detection import DEFAULT_DEVICE
from toolsight.ui.cli.options import DeviceOption, ModelOption
from toolsight.ui.cli.terminal import progress_bar, say

app = typer.Typer()


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="Gets the clip and its results.")] = Path("results"),
    seed: Annotated[int, typer.Option(help="Each seed draws another scene.")] = DEFAULT_SEED,
    seconds: Annotated[float, typer.Option(help="The clip's length.")] = DEFAULT_SECONDS,
    model: ModelOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
) -> None:
    """Draw a synthetic suturing clip and analyse it. Needs no video and no network."""
    from toolsight.stream.demo.run import run_demo
    from toolsight.stream.hands.detector import HandDetector
    from toolsight.stream.results import names

    detector = HandDetector(model, device)
    with progress_bar("Drawing and analysing a clip") as progress:
        run = run_demo(out, seed, seconds, detector, progress)
    folder = run.results.folder
    for side, tool, start_s, end_s, _, _ in run.results.series().segments():
        typer.echo(f"{side:5} {start_s:5.1f} to {end_s:5.1f} s  {tool or 'unknown'}")
    accuracy = run.clip.score(run.results.states()).accuracy
    typer.echo(
        f"\nTool accuracy on this synthetic clip: {accuracy:.3f} (no measure of real video)\n"
        f"Watch {folder / names.VIDEO}\n"
        f"Open  {folder / names.REPORT}"
    )
    say(f"Next, on your own video: toolsight analyze VIDEO --out {out}")
