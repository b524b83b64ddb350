"""In a browser: from the upload of a 1080p30 H.264 file to its report, with the video loaded.

With `--earlier CHECKOUT` of commit 4475a34, that version is timed too.
"""

import argparse
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.video_export import enlarge
from benchmarks.web.actions import seconds
from tests.needs import ROOT
from tests.ui.web.harness import LAPTOP, chromium, open_tab, serving, upload

TARGET_SHARE = 1 / 3
PLAYABLE = (
    "document.querySelector('#report iframe')?.contentDocument?.querySelector('video')?.readyState"
)


def upload_to_report_s(browser: Browser, checkout: Path, video: Path) -> float:
    def bring() -> None:
        upload(page, video)
        if checkout == ROOT:  # It opens on the timeline.
            page.wait_for_selector(".ts-lanes", timeout=90_000)
            page.get_by_role("button", name="Report", exact=True).click()

    with chdir(checkout), serving(PYTHONPATH=str(checkout)) as server:
        page = browser.new_page(viewport=LAPTOP)
        page.goto(server.url)
        open_tab(page, "Recordings")
        page.wait_for_selector(".ts-drop[data-ready]")
        taken_s = seconds(page, bring, PLAYABLE)
        page.close()
    return taken_s


def main(scratch: Path) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--earlier", type=Path)
    call = parser.parse_args()
    video = enlarge(scratch / "large.mp4", call.seconds)
    with chromium() as browser:
        now_s = upload_to_report_s(browser, ROOT, video)
        print(f"{call.seconds} s of 1080p30: upload to report in {now_s:.2f} s")
        if not call.earlier:
            return True
        share = now_s / upload_to_report_s(browser, call.earlier.resolve(), video)
    print(f"that is {share:.2f} of the earlier {now_s / share:.2f} s (target {TARGET_SHARE:.2f})")
    return share <= TARGET_SHARE


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else "a target was missed")
