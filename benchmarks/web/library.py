"""In a browser: from a click on Library to its table, with 3,000 cases by 200 people."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.web.actions import seconds, shows
from tests.stream.results.scripted import write_results
from tests.ui.web.harness import LAPTOP, chromium, open_tab, serving
from toolsight.stream.results import names

CASES, PEOPLE = 3000, 200
TARGET_S = 1.0


def add_case(library: Path, pattern: Path, number: int) -> None:
    """With the two files that a list reads."""
    (folder := library / f"try-{number}").mkdir(parents=True)
    summary = json.loads((pattern / names.SUMMARY).read_text())
    person = number % PEOPLE
    case = summary["cases"][0]
    case |= {"person": f"P{person}", "group": f"year {person % 5}", "task": f"task {number % 3}"}
    case["figures"]["procedure"]["active_duration"] += number % 97
    shutil.copy(pattern / names.MANIFEST, folder)
    (folder / names.SUMMARY).write_text(json.dumps(summary))


def main(scratch: Path) -> bool:
    pattern, library = write_results(scratch / "pattern").folder, scratch / "library"
    for number in range(CASES):
        add_case(library, pattern, number)
    with chromium() as browser, serving("--results", library) as server:
        began = time.perf_counter()
        httpx.get(f"{server.url}/api/names", timeout=90).raise_for_status()
        print(f"the library is read {time.perf_counter() - began:.2f} s after the server's start")
        page = browser.new_page(viewport=LAPTOP)
        page.goto(f"{server.url}/#tab=recordings")
        page.wait_for_selector("#recording-list li")
        # One more, so that nothing is answered from the last comparison.
        add_case(library, pattern, CASES)
        listed = shows("#library h2", f"{CASES + 1:,} cases")
        open_s = seconds(page, lambda: open_tab(page, "Library"), listed)
        sort = page.get_by_role("button", name="Person").click
        sort_s = seconds(page, sort, "document.querySelector('#library [aria-sort]')")
    print(f"{CASES} cases open in {open_s:.2f} s (target {TARGET_S} s), and sort in {sort_s:.2f} s")
    return open_s <= TARGET_S


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else "a target was missed")
