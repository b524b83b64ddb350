"""Uploads, the Library and the Models tab of a server without options, as a newcomer uses them."""

import io
import re
import shutil
import zipfile

import av
import pytest
from playwright.sync_api import expect

from tests.ui.web.harness import open_tab, upload
from tests.ui.web.library.pages import click, download, opened, segments

HOSTILE_NAME = "<img src=x onerror=alert(1)> ${7*7} {{x}} 100% #1 ניתוח"

pytestmark = pytest.mark.slow


def listed(page, name):
    return page.locator("#recording-list li", has_text=name)


def test_an_upload_plays_with_its_boxes_and_can_be_downloaded(page, footage):
    open_tab(page, "Recordings")
    upload(page, footage.clip)
    opened(page, "clip.mp4")
    boxes = "Left: forceps; Right: needle driver"
    expect(page.locator("#recording .ts-stage canvas")).to_have_attribute("data-boxes", boxes)
    click(page, "Play")
    expect(page.get_by_label("Frame", exact=True)).to_have_value("59")
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    with av.open(io.BytesIO(download(page, "Video with boxes"))) as video:
        assert video.streams.video[0].frames == 60
    with zipfile.ZipFile(io.BytesIO(download(page, "Results folder, as a zip"))) as archive:
        assert archive.read("clip/hands.csv") == download(page, "Frame table")


def test_of_many_uploads_each_bad_one_names_its_cause_and_names_stay_text(page, footage, tmp_path):
    good = shutil.copy(footage.mirrored, tmp_path / f"{HOSTILE_NAME}.mp4")
    (tmp_path / "notes.mp4").write_text("not a video")
    (tmp_path / "weights.pt").write_bytes(b"\x80\x04K\x01.")
    (tmp_path / "huge.mp4").write_bytes(bytes(6_000_000))
    open_tab(page, "Recordings")
    upload(page, good, *(tmp_path / name for name in ("notes.mp4", "weights.pt", "huge.mp4")))
    opened(page, good.name)
    expect(listed(page, "ניתוח").locator("b")).to_have_text(good.name)
    assert segments(page, "left") == [(0, 19, "needle_driver")]
    problems = page.locator(".ts-problems:visible p")
    expect(problems).to_contain_text(
        ["weights.pt: a checkpoint", "huge.mp4: larger than the limit"]
    )

    listed(page, "notes.mp4").get_by_text("Failed").click()
    expect(page.locator("#recording .ts-error")).to_have_text(re.compile(r"^notes\.mp4: \w[^/]+$"))
    click(page, "Dismiss")
    expect(listed(page, "notes.mp4")).to_have_count(0)


def test_a_job_can_be_cancelled(page, server, footage):
    open_tab(page, "Recordings")
    upload(page, footage.long)
    listed(page, "long.mp4").get_by_role("button", name="Cancel").click()
    expect(listed(page, "long.mp4")).to_have_count(0)
    assert not list(server.temporary.rglob("*long*"))


def test_the_drawn_example_is_analysed_and_opens_from_the_library(page, footage):
    open_tab(page, "Recordings")
    upload(page, footage.clip)
    opened(page, "clip.mp4")
    click(page, "Try the drawn example")
    opened(page, "Drawn example.mp4")

    open_tab(page, "Library")
    names = page.locator("#library .ts-case-name")
    click(page, "Active duration")
    expect(names.last).to_have_text("Drawn example.mp4")
    click(page, "Active duration")
    expect(names.first).to_have_text("Drawn example.mp4")
    assert b"drawn example" in download(page, "A row for each case")
    names.first.click()
    opened(page, "Drawn example.mp4")
    page.once("dialog", lambda question: question.accept())
    click(page, "Remove")
    expect(listed(page, "Drawn example")).to_have_count(0)


def test_models_are_listed_with_their_device_card_and_download(page):
    open_tab(page, "Models")
    hands, circles = (page.locator(".ts-model", has_text=t) for t in ("Hands and tools", "Circles"))
    expect(hands).to_contain_text(re.compile(r"Runs on\s*(cpu|cuda)"))
    hands.locator("summary").click()
    expect(hands.locator(".ts-prose")).to_contain_text("Goldbraikh")
    expect(circles.locator(".ts-prose")).to_contain_text("Mean IoU")
    with page.expect_download() as started:
        hands.get_by_role("link", name="Download").click()
    assert "hands/general.onnx" in zipfile.ZipFile(started.value.path()).namelist()
