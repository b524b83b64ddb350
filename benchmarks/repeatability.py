"""How far each figure moves when the same work is recorded or analysed otherwise.

The true timeline is applied to every copy, as a person's checking would: only checked cases are
ranked. The last table shows what the detector alone makes of the counts.
"""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.procedure_figures import VIDEO
from benchmarks.smoothing.procedures import FPS
from toolsight.stream.analysis.recording import analyze
from toolsight.stream.figures.summary import measure
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.states import SIDES
from toolsight.stream.report.comparison.measures import ACROSS_NETWORKS, FIGURES, values_of
from toolsight.stream.report.wording import aligned, number
from toolsight.stream.settings.analysis import Analysis, Span
from toolsight.stream.settings.detection import Detection
from toolsight.stream.timelines.exchange import import_timeline

GENERAL_UNTIL_S = 43
"""The first suture. The general network takes long on a CPU."""
COPIES = {
    "re-encoded": ["-crf", "32"],
    "25 fps": ["-r", "25", "-crf", "23"],
    "15 fps, 480 px": ["-r", "15", "-s", "480x360", "-crf", "26"],
}


def analysed(video, out, detector, network="fast", span=None):
    settings = Analysis(video=False, span=span or Span(), detection=Detection(network))
    results = analyze(video, out, settings, detector)
    unchecked = results.figures
    files = {side: VIDEO.with_suffix(f".{side}.txt") for side in SIDES}
    return unchecked, import_timeline(results, **files, fps=FPS).edited.series


def compared(first, second, noise_scale=1.0):
    """Each figure's change, and whether that lies within its noise band."""
    before, after = (values_of(measure(series), "right") for series in (first, second))
    cells = []
    for figure in FIGURES:
        one, other = before[figure.key], after[figure.key]
        beyond = figure.noise and figure.differs(one, other, noise_scale)
        cells.append(f"{one:.3g} > {other:.3g}{' BEYOND' if beyond else ''}")
    return cells


def main(scratch):
    detector = HandDetector()
    counts, original = analysed(VIDEO, scratch / "original", detector)
    unchecked, columns = {"original": counts}, {}
    for place, (name, options) in enumerate(COPIES.items()):
        copy = scratch / f"{place}.mp4"
        encode = ["ffmpeg", "-v", "error", "-i", VIDEO, "-preset", "veryfast", *options, copy]
        subprocess.run(encode, check=True)
        unchecked[name], series = analysed(copy, scratch, detector)
        columns[name] = compared(original, series)
    span = Span(0, GENERAL_UNTIL_S)
    _, series = analysed(VIDEO, scratch / "general", detector, "general", span)
    columns["general network"] = compared(
        original.between(0, GENERAL_UNTIL_S), series, ACROSS_NETWORKS
    )

    bands = [f"{f.noise.share:.0%}, {f.noise.least:g}" if f.noise else "" for f in FIGURES]
    rows = list(zip((figure.key for figure in FIGURES), bands, *columns.values(), strict=True))
    print(aligned(["", "band", *columns], rows), end="\n\n")
    rows = [
        [
            name,
            number(figures.procedure.active_duration, 1),
            *map(str, (len(figures.procedure.sutures), figures.tool_changes)),
            ", ".join(key for key in figures.uncertain if "." not in key),
        ]
        for name, figures in unchecked.items()
    ]
    print(aligned(["unchecked", "active", "sutures", "tool changes", "marked as in doubt"], rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
