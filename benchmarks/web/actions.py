"""Each action of the web app on a small and a ten-times input, from the click to the result."""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from PIL import Image
from playwright.sync_api import Page

from benchmarks.web.footage import VIDEO, pictures
from tests.media import write_video
from tests.needs import toolsight
from tests.ui.web.harness import LAPTOP, chromium, open_tab, serving, upload
from toolsight.stream.video.file import VideoFile
from toolsight.training.circles.generator import generate_circles
from toolsight.training.circles.settings import CircleRecipe

TARGET_START_S, TARGET_RATIO = 5, 1.2
REPORT = "document.querySelector('#report iframe')?.contentDocument"


def seconds(page: Page, action: Callable[[], object], done: str) -> float:
    began = time.perf_counter()
    action()
    page.wait_for_function(f"() => {done}", polling=20, timeout=90_000)
    return time.perf_counter() - began


def shows(selector: str, text: str) -> str:
    return f"document.querySelector({selector!r})?.textContent.includes({text!r})"


def time_recording(page: Page, video: Path, folder: Path) -> bool:
    began = time.perf_counter()
    toolsight("analyze", video, "--out", folder / "cli", check=True)
    command_s = time.perf_counter() - began
    shown = f"{REPORT}?.querySelector('h1')?.textContent === {video.name!r}"
    upload_s = seconds(page, lambda: upload(page, video), shown)
    earlier = page.evaluate(f"{REPORT}.URL")
    page.get_by_label("Smoother").select_option("Window rules")
    apply = page.get_by_role("button", name="Apply").click
    smooth_s = seconds(page, apply, f"{shown} && {REPORT}.URL !== {earlier!r}")
    began = time.perf_counter()
    with page.expect_download() as download:
        page.get_by_role("link", name="All, as a zip").click()
    download.value.path()
    print(
        f"{VideoFile(video).duration_s:.1f} s of video: upload to report {upload_s:.2f} s, "
        f"`analyze` {command_s:.2f} s ({upload_s / command_s:.2f}x); another smoother "
        f"{smooth_s:.2f} s; zip {time.perf_counter() - began:.2f} s"
    )
    return upload_s <= TARGET_RATIO * command_s


def time_picture(page: Page, tab: str, images: list[Image.Image], folder: Path) -> None:
    result = f"#{tab.lower()}-result"
    first_s = seconds(page, lambda: open_tab(page, tab), shows(result, "Drawn"))
    page.wait_for_timeout(2000 * (tab == "Distortions"))  # The study's plots are being drawn.
    for image in images:
        image.save(file := folder / f"{image.width}x{image.height}.jpg", quality=95)
        taken_s = seconds(page, lambda file=file: upload(page, file), shows(result, file.name))
        print(f"{tab}, {file.stem}: {taken_s:.2f} s (the tab's first example: {first_s:.2f} s)")


def time_library(page: Page, library: Path, count: int) -> None:
    for number in range(len(list(library.glob("*/summary.json"))), count):
        shutil.copytree(library / "short", library / f"copy-{number}")
    open_tab(page, "Models")
    listed = shows("#library", f"{count} recordings")
    taken_s = seconds(page, lambda: open_tab(page, "Library"), listed)
    print(f"Library, {count} recordings: {taken_s:.2f} s")


def main(folder: Path) -> bool:
    short = write_video(folder / "short.mp4", pictures(400, 200))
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
            print(f"start to first answer {start_s:.2f} s; page to first frame {page_s:.2f} s")
            open_tab(page, "Recordings")
            met = [time_recording(page, video, folder) for video in (short, VIDEO)]
            for tab in ("Picture", "Distortions"):
                time_picture(page, tab, [still, still.resize((2024, 1518))], folder)
            time_picture(page, "Circles", list(map(Image.fromarray, rings)), folder)
            for count in (30, 300):
                time_library(page, folder / "library", count)
            memory = psutil.Process(server.process.pid).memory_info().rss
            print(f"the server's memory after all of this: {memory / 1e6:.0f} MB")
    return all(met) and start_s <= TARGET_START_S


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "a target was missed")
