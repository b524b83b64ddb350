"""How long the figures, the report and a comparison take, on scripted 30 fps timelines."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.stream.figures.series import perfect_series
from tests.stream.results.scripted import HELPING, SEWING, TOOLS, write_results
from toolsight.stream.figures.cases import summarise
from toolsight.stream.report.comparison.attempts import attempts_of
from toolsight.stream.report.comparison.tasks import compare_attempts
from toolsight.stream.report.page import render_report
from toolsight.stream.report.wording import aligned
from toolsight.stream.results.folder import Results
from toolsight.stream.results.summary import Review
from toolsight.stream.tracking.series import UNKNOWN

FPS = 30
CASES = 3000


def seconds(work):
    """The best of three."""
    times_s = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start)
    return min(times_s)


def an_hour(gap_s):
    """A suture a minute, in cases of three with this gap between them."""
    hands = [
        np.repeat([TOOLS.index(tool) for tool, _ in script], [3 * s * FPS for _, s in script])
        for script in (HELPING, SEWING)
    ]
    suture = np.array(hands, np.int16).T[: 50 * FPS]
    case = np.concatenate([suture] * 3 + [np.full((gap_s * FPS, 2), UNKNOWN, np.int16)])
    tools = np.resize(case, (3600 * FPS, 2))
    angles = np.arange(len(tools))[:, None, None] / FPS + np.array([[0, 1.6], [2, 3.6]])
    return perfect_series(tools, 240 + 100 * np.cos(angles), FPS)


def main(scratch):
    results, rows = write_results(scratch / "case"), []
    for gap_s in 0, 30:
        series = an_hour(gap_s)
        found = Review(series, *summarise(series))
        took_s = seconds(lambda series=series: summarise(series))
        rows.append([f"figures of an hour, {len(found.cases)} cases", f"{took_s:.3f} s", "0.1 s"])
    took_s, size = (
        seconds(lambda: render_report(results, found)),
        len(render_report(results, found)),
    )
    rows.append([f"its report ({size / 1e3:.0f} kB)", f"{took_s:.3f} s", ""])

    folders = [shutil.copytree(results.folder, scratch / str(number)) for number in range(CASES)]
    took_s = seconds(lambda: [attempts_of(Results(folder)) for folder in folders])
    rows.append([f"reading {CASES} cases", f"{took_s:.2f} s", ""])
    (attempt,) = attempts_of(results)
    attempts = [replace(attempt, person=f"T{n % 300}", group=f"G{n % 3}") for n in range(CASES)]
    rows.append(["ranking them", f"{seconds(lambda: compare_attempts(attempts)):.2f} s", ""])
    print(aligned(["", "time", "target"], rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
