"""How long an edit, a rebuild and a look at some boxes take on a one-hour recording."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.analysis.rebuilding import rebuild, refresh
from toolsight.stream.hands.states import NotLooked
from toolsight.stream.results.editing import edit, store, undo
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking.edits import Confirm, SetTool, SwapSides

SUTURES = 180
"""Of 20 s each."""
EARLIER_EDITS = 300
MAX_EDIT_S = 0.2


def timed(name: str, work: Callable[[int], object], repeats: int = 5) -> float:
    times, cpu_s = [], time.process_time()
    for number in range(repeats):
        began = time.perf_counter()
        work(number)
        times.append(time.perf_counter() - began)
    cpu_ms = 1000 * (time.process_time() - cpu_s) / repeats
    print(f"{name}: {1000 * median(times):.0f} ms ({cpu_ms:.0f} ms of CPU)")
    return median(times)


def main() -> int:
    seen = observations(HELPING * SUTURES, SEWING * SUTURES, fps=30)
    records = (NotLooked(*one[:2]) if one.frame % 3 else one for one in seen)
    with tempfile.TemporaryDirectory() as out:
        folder = write_results(Path(out, "hour"), records, fps=30).folder
        results = Results(folder)
        for number in range(EARLIER_EDITS):
            store(results, SetTool("left", 10 * number, 10 * number + 2, "forceps"))
        steps = {
            "set a tool": lambda n: edit(results, SetTool("right", 99 + n, 100 + n, "forceps")),
            "confirm": lambda n: edit(results, Confirm(None, 600 * n, 600 * n + 60)),
            "swap": lambda n: edit(results, SwapSides(600 * n, 600 * n + 60)),
            "undo": lambda n: undo(results, n + 1),
        }
        slowest_s = max([timed(name, step) for name, step in steps.items()])
        timed("20 s of boxes", lambda n: list(results.series(700 * n, 700 * n + 20).states()))
        timed("open, and read the hour", lambda _: Results(folder).series())
        timed("tables and report", lambda _: refresh(folder), repeats=1)
        timed("smooth again", lambda _: rebuild(folder, "markov"), repeats=1)
    print(f"slowest edit, with its figures: {slowest_s:.3f} s (target {MAX_EDIT_S} s)")
    return int(slowest_s > MAX_EDIT_S)


if __name__ == "__main__":
    raise SystemExit(main())
