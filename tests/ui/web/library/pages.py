"""What a person does on the library's pages."""

import csv
import io
from urllib.parse import urlencode

from playwright.sync_api import expect


def opened(page, title):
    expect(page.locator("#recording header h2")).to_have_text(title)
    expect(page.locator(".ts-lanes")).to_be_visible()


def go_to(page, **place):
    page.evaluate("hash => { location.hash = hash; }", urlencode(place))


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page):
    expect(page.locator(".ts-saved")).to_have_text("Saved")


def to_frame(page, frame):
    page.keyboard.type(f"f{frame}\n")


def figure(page, title):
    return page.locator(f"#figures [data-figure='{title}'] dd")


def download(page, title):
    page.locator("summary:visible", has_text="Download").click()
    with page.expect_download() as started:
        page.get_by_role("link", name=title, exact=True).click()
    page.keyboard.press("Escape")
    return started.value.path().read_bytes()


def segments(page, hand):
    """From the download, as (first frame, last frame, tool)."""
    rows = csv.DictReader(io.StringIO(download(page, "Timeline table").decode()))
    own = (row for row in rows if row["hand"] == hand)
    return [(int(row["start_frame"]), int(row["end_frame"]), row["tool"]) for row in own]


def drag(page, element, start, end):
    """The points are shares of the element's width and height."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for (x, y), act in (start, page.mouse.down), (end, page.mouse.up):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
        act()
