"""Frames that Chromium paints, and how long after the camera sent them.

Each frame of the clip carries its number as bars, which the page's canvas is read for. The camera,
the RTSP server, toolsight and the browser all share this machine.
"""

import sys
import tempfile
import time
from bisect import bisect
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Browser, Page

from benchmarks.web.footage import pictures
from tests.media import write_video
from tests.stream.live.servers import MediaMtx, publisher
from tests.ui.web.harness import LAPTOP, chromium, serving

SECONDS = 6
BITS, BAR = 7, 16
TARGET_FPS, TARGET_MS, TARGET_WEBCAM_FPS = 25, 200, 15
COUNT_PAINTS = """([bits, bar]) => {
    const canvas = document.querySelector("[data-view=causal] .ts-screen canvas");
    let last = canvas.dataset.frame;
    window.painted = [];
    (function look() {
        requestAnimationFrame(look);
        if (last === (last = canvas.dataset.frame)) return;
        // Reading pixels back is costly, so only every fifth frame is timed.
        if (painted.length % 5) return painted.push([-1, Date.now() / 1000]);
        const row = canvas.getContext("2d").getImageData(0, canvas.height - 10, bits * bar, 1).data;
        let number = 0;
        for (let bit = 0; bit < bits; bit++)
            number |= (row[4 * bar * (bit + 0.5) + 1] > 128) << bit;
        painted.push([number, Date.now() / 1000]);
    })();
}"""


def write_sources(folder: Path) -> tuple[Path, Path]:
    frames = list(pictures(400, 2**BITS))
    with (folder / "camera.mjpeg").open("wb") as camera:
        for number, frame in enumerate(frames):
            bits = number >> np.arange(BITS) & 1
            frame[-BAR:, : BITS * BAR] = 255 * bits.repeat(BAR)[:, None]
            Image.fromarray(frame).save(camera, "JPEG", quality=90)
    clip = write_video(folder / "clip.mp4", frames, options={"tune": "zerolatency"})
    return clip, folder / "camera.mjpeg"


def open_page(browser: Browser, url: str, webcam: bool = False) -> Page:
    page = browser.new_page(viewport=LAPTOP)
    page.goto(url)
    page.locator("[data-view=ahead] canvas[data-frame]").wait_for()
    if webcam:
        page.get_by_role("button", name="Use my webcam").click()
        page.wait_for_timeout(1500)
    return page


def painted(
    pages: list[Page], server: psutil.Process
) -> tuple[list[list[list[float]]], float, str]:
    """Each page's frames, the lowest rate among the pages, and that in words."""
    pages[0].wait_for_timeout(1000)
    for page in pages:
        page.evaluate(COUNT_PAINTS, [BITS, BAR])
    server.cpu_percent()
    pages[0].wait_for_timeout(1000 * SECONDS)
    load = server.cpu_percent()
    seen = [page.evaluate("painted") for page in pages]
    fps = min((len(frames) - 1) / (frames[-1][1] - frames[0][1]) for frames in seen)
    return seen, fps, f"{fps:.1f} frames/s, server at {load:.0f}% of a core"


def behind_ms(seen: list[list[list[float]]], sent_log: Path) -> list[float]:
    sent, offset = defaultdict(list), time.time() - time.monotonic()
    for number, at in map(str.split, sent_log.read_text().splitlines()[:-1]):
        sent[int(number)].append(float(at) + offset)
    frames = [(sent[int(number)], at) for page in seen for number, at in page if number >= 0]
    return [1000 * (at - times[bisect(times, at) - 1]) for times, at in frames]


def main(folder: Path) -> bool:
    (clip, camera), log, met = write_sources(folder), folder / "sent", []
    with chromium(camera) as browser:
        with (
            MediaMtx(folder) as rtsp,
            publisher(clip, rtsp.url(), sent_log=log),
            serving("--source", rtsp.url()) as server,
        ):
            for viewers in (1, 4):
                pages = [open_page(browser, server.url) for _ in range(viewers)]
                seen, fps, text = painted(pages, psutil.Process(server.process.pid))
                median, slow = np.percentile(behind_ms(seen, log), [50, 95])
                print(f"feed, {viewers} viewers: {text}; {median:.0f} ms behind, p95 {slow:.0f}")
                met.append(fps >= TARGET_FPS and median < TARGET_MS)
                for page in pages:
                    page.close()
        with serving() as server:
            page = open_page(browser, server.url, webcam=True)
            _, fps, text = painted([page], psutil.Process(server.process.pid))
            print(f"webcam: {text}; {page.inner_text('[data-show=latency]')} ms round trip")
            met.append(fps >= TARGET_WEBCAM_FPS)
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "a target was missed")
