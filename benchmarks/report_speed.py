"""How long a long video's report takes to make and to open, on a scripted 30 fps timeline."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.stream.results.scripted import HELPING, SEWING, TOOLS, observations, write_results
from toolsight.stream.report.figures import ProcedureFigures
from toolsight.stream.analysis.rebuilding import rebuild
from toolsight.stream.report.wording import aligned
from toolsight.stream.smoothing.methods import unsmoothed

FPS = 30
REPEATS_A_MINUTE = 3
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def microseconds_a_frame():
    seen = list(observations(HELPING * 30, SEWING * 30, FPS))
    states, figures = [unsmoothed(one, TOOLS) for one in seen], ProcedureFigures()
    took_s = seconds(lambda: [*map(figures.observe, seen), *map(figures.add, states)])
    return 1e6 * took_s / len(states)


def measure(browser, folder, minutes):
    repeats = minutes * REPEATS_A_MINUTE
    write_results(folder, observations(HELPING * repeats, SEWING * repeats, FPS), FPS)
    rebuild_s = seconds(lambda: rebuild(folder))
    report, page = folder / "report.html", browser.new_page()
    open_s = seconds(lambda: (page.goto(report.as_uri()), page.evaluate(PAINTED)))
    page.close()
    segments = (folder / "segments.csv").read_text().count("\n") - 1
    size = f"{report.stat().st_size / 1e3:.0f} kB"
    return [f"{minutes} min", str(segments), size, f"{open_s:.2f} s", f"{rebuild_s:.1f} s"]


if __name__ == "__main__":
    print(f"Gathering the figures: {microseconds_a_frame():.1f} microseconds a frame")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = [measure(chromium, Path(scratch) / str(minutes), minutes) for minutes in (24, 240)]
    print(aligned(["video", "segments", "report.html", "opens in", "toolsight report"], rows))
