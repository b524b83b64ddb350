"""Each tab of a server without options, used in a browser as a newcomer would."""

import csv
import io
import json
import re
import shutil
import zipfile

from playwright.sync_api import expect

from tests.ui.web.harness import open_tab, upload

HOSTILE_NAME = "<img src=x onerror=alert(1)> ${7*7} {{x}} 100% #1 ניתוח"


def recording(page, name):
    return page.locator("#recording-list li", has_text=name)


def report_of(page, name):
    report = page.frame_locator("#report iframe")
    expect(report.get_by_role("heading", level=1)).to_have_text(name)
    return report


def download(page, title):
    with page.expect_download() as started:
        page.get_by_role("link", name=title, exact=True).click()
    return started.value.path().read_bytes()


def tools_in(table, side):
    rows = csv.DictReader(io.StringIO(table.decode()))
    return {row["tool"] for row in rows if row["hand"] == side}


def test_an_upload_gives_a_video_that_the_timeline_seeks_and_downloads(page, footage):
    open_tab(page, "Recordings")
    upload(page, footage.clip)
    report = report_of(page, "clip.mp4")
    timeline, video = report.locator("#timeline"), report.locator("video")
    expect(video).to_have_js_property("videoWidth", 640)
    timeline.click(position={"x": 0.75 * timeline.bounding_box()["width"], "y": 20})
    expect(video).to_have_js_property("seeking", False)
    assert abs(video.evaluate("video => video.currentTime") - 1.5) < 0.1

    table = download(page, "Frame table")
    assert (tools_in(table, "left"), tools_in(table, "right")) == ({"forceps"}, {"needle_driver"})
    with zipfile.ZipFile(io.BytesIO(download(page, "All, as a zip"))) as archive:
        assert archive.read("clip/hands.csv") == table
        assert {"clip/report.html", "clip/annotated.mp4"} < set(archive.namelist())


def test_another_smoother_can_be_applied(page, footage):
    open_tab(page, "Recordings")
    upload(page, footage.clip)
    report_of(page, "clip.mp4")
    frame = page.locator("#report iframe")
    earlier = frame.get_attribute("src")
    page.get_by_label("Smoother").select_option("Window rules")
    page.get_by_label("Look-ahead").select_option("whole video")
    page.get_by_role("button", name="Apply").click()
    expect(frame).not_to_have_attribute("src", earlier)
    settings = json.loads(download(page, "Summary"))["settings"]
    assert (settings["smoother"], settings["delay"]) == ("window", "all")


def test_of_many_uploads_each_bad_one_names_its_cause_and_names_stay_text(page, footage, tmp_path):
    good = shutil.copy(footage.mirrored, tmp_path / f"{HOSTILE_NAME}.mp4")
    (tmp_path / "notes.mp4").write_text("not a video")
    (tmp_path / "weights.pt").write_bytes(b"\x80\x04K\x01.")
    (tmp_path / "huge.mp4").write_bytes(bytes(6_000_000))
    open_tab(page, "Recordings")
    upload(page, good, *(tmp_path / name for name in ("notes.mp4", "weights.pt", "huge.mp4")))
    report_of(page, good.name)
    expect(recording(page, "ניתוח").locator("b")).to_have_text(good.name)
    assert tools_in(download(page, "Frame table"), "left") == {"needle_driver"}
    problems = page.locator(".ts-problems:visible p")
    expect(problems).to_contain_text(
        ["weights.pt: a checkpoint", "huge.mp4: larger than the limit"]
    )

    recording(page, "notes.mp4").get_by_text("Failed").click()
    expect(page.locator("#recording .ts-error")).to_have_text(re.compile(r"^notes\.mp4: \w[^/]+$"))
    recording(page, "notes.mp4").get_by_role("button", name="Dismiss").click()
    expect(recording(page, "notes.mp4")).to_have_count(0)


def test_a_job_shows_its_progress_and_can_be_cancelled(page, server, footage):
    open_tab(page, "Recordings")
    upload(page, footage.long)
    expect(recording(page, "long.mp4")).to_contain_text("%")
    recording(page, "long.mp4").get_by_role("button", name="Cancel").click()
    expect(recording(page, "long.mp4")).to_have_count(0)
    assert not list(server.temporary.rglob("*long*"))


def test_the_drawn_example_is_analysed_and_opens_from_the_library(page, footage):
    open_tab(page, "Recordings")
    page.get_by_role("button", name="Try the drawn example").click()
    report_of(page, "Drawn example.mp4")
    assert "needle_driver" in tools_in(download(page, "Timeline table"), "right")
    upload(page, footage.mirrored)
    report_of(page, "mirrored.mp4")

    open_tab(page, "Library")
    names = page.locator("#library tbody .ts-link")
    expect(names.filter(has_text="mirrored.mp4")).to_be_visible()
    page.get_by_role("button", name="Active duration").click()
    expect(names.last).to_have_text("Drawn example.mp4")
    page.get_by_role("button", name="Active duration").click()
    expect(names.first).to_have_text("Drawn example.mp4")
    assert b"Drawn example" in download(page, "Download the table")
    names.first.click()
    expect(report_of(page, "Drawn example.mp4").locator("video")).to_be_visible()

    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Remove").click()
    expect(recording(page, "Drawn example")).to_have_count(0)


def test_models_are_listed_with_their_device_and_card(page):
    open_tab(page, "Models")
    hands = page.locator(".ts-model", has_text="Hands and tools")
    expect(hands).to_contain_text(re.compile(r"Runs on\s*(cpu|cuda)"))
    expect(hands).to_contain_text("needle driver")
    hands.locator("summary").click()
    expect(hands.locator(".ts-prose")).to_contain_text("Goldbraikh")
    expect(page.locator("#models summary")).to_have_count(3)
    expect(page.locator("#models pre").last).to_contain_text("toolsight export")
