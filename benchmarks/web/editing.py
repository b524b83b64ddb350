"""In a browser, on a one-hour recording: from a key press to the timeline, and to the figures."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from tests.ui.web.harness import LAPTOP, chromium, serving
from toolsight.stream.hands.states import NotLooked

SUTURES = 180
"""Of 20 s each."""
EDITS = 9
TARGET_S = 0.2
PRESS = """async () => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const changed = (selector) => new Promise((done) => new MutationObserver(done).observe(
        document.querySelector(selector), { childList: true, subtree: true }));
    const began = performance.now();
    const since = () => (performance.now() - began) / 1000;
    const parts = [".ts-selected", "#figures"];
    const times = parts.map((part) => changed(part).then(painted).then(since));
    dispatchEvent(new KeyboardEvent("keydown", { key: "1", code: "Digit1" }));
    return Promise.all(times);
}"""


def main(library: Path) -> bool:
    seen = observations(HELPING * SUTURES, SEWING * SUTURES, fps=30)
    write_results(library / "hour", (NotLooked(*o[:2]) if o.frame % 3 else o for o in seen), fps=30)
    with serving("--results", library) as server, chromium() as browser:
        page, times = browser.new_page(viewport=LAPTOP), []
        page.goto(f"{server.url}/#tab=recordings")
        page.wait_for_selector(".ts-lanes")
        for number in range(EDITS):
            page.keyboard.type(f"g{400 * number + 5}\n")
            page.wait_for_timeout(500)
            times.append(page.evaluate(PRESS))
    timeline_s, figures_s = map(median, zip(*times, strict=True))
    print(f"an edit shows on the timeline in {timeline_s:.3f} s (target {TARGET_S} s)")
    print(f"it is saved, and the figures have followed, in {figures_s:.3f} s (target {TARGET_S} s)")
    return figures_s <= TARGET_S


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "a target was missed")
