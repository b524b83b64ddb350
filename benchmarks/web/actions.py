"""The server's start, and each picture tab on a small and a ten-times input."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from PIL import Image
from playwright.sync_api import Page

from benchmarks.web.footage import pictures
from tests.ui.web.harness import LAPTOP, chromium, open_tab, serving, upload
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe

TARGET_START_S = 5


def seconds(page: Page, action: Callable[[], object], done: str) -> float:
    began = time.perf_counter()
    action()
    page.wait_for_function(f"() => {done}", polling=20, timeout=90_000)
    return time.perf_counter() - began


def shows(selector: str, text: str) -> str:
    return f"document.querySelector({selector!r})?.textContent.includes({text!r})"


def time_picture(page: Page, tab: str, images: list[Image.Image], folder: Path) -> None:
    result = f"#{tab.lower()}-result"
    first_s = seconds(page, lambda: open_tab(page, tab), shows(result, "Drawn"))
    page.wait_for_timeout(2000 * (tab == "Distortions"))  # The study's plots are being drawn.
    for image in images:
        image.save(file := folder / f"{image.width}x{image.height}.jpg", quality=95)
        taken_s = seconds(page, lambda file=file: upload(page, file), shows(result, file.name))
        print(f"{tab}, {file.stem}: {taken_s:.2f} s (the tab's first example: {first_s:.2f} s)")


def main(folder: Path) -> bool:
    still = Image.fromarray(next(pictures(400, 1)))
    rings = [next(generate_circles(CircleRecipe(size), 1))[0] for size in (100, 316)]
    with chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        began = time.perf_counter()
        with serving("--results", folder / "library") as server:
            page.request.get(server.url)
            start_s = time.perf_counter() - began
            live = "document.querySelector('canvas[data-frame]')"
            page_s = seconds(page, lambda: page.goto(server.url), live)
            print(f"start to first answer {start_s:.2f} s (target {TARGET_START_S} s)")
            print(f"page to first frame {page_s:.2f} s")
            for tab in ("Picture", "Distortions"):
                time_picture(page, tab, [still, still.resize((2024, 1518))], folder)
            time_picture(page, "Circles", list(map(Image.fromarray, rings)), folder)
            memory = psutil.Process(server.process.pid).memory_info().rss
            print(f"the server's memory after all of this: {memory / 1e6:.0f} MB")
    return start_s <= TARGET_START_S


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "a target was missed")
