"""The pages, in Chromium."""

import re

import av
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.needs import program
from tests.stream.results.scripted import HELPING, SEWING, observations, write_results
from toolsight.stream.report.comparison.folders import compare
from toolsight.stream.report.comparison.outputs import save_comparison
from toolsight.stream.report.page import case_report
from toolsight.stream.results.editing import edit
from toolsight.stream.results.folder import Results
from toolsight.stream.tracking.edits import CaseDetails, Note
from toolsight.stream.tracking.records import Fault

pytestmark = pytest.mark.slow

MARKUP = "<b id=loose>x</b></title></script>{{ 1 }}'\""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on a request for anything but a local file."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of the seconds 100 to 120 of a video."""
    folder = tmp_path_factory.mktemp("pages") / "case #1"
    records = [*observations(start_s=100), Fault("hazy", 105, 110, None)]
    write_results(folder, records)
    (folder / "report.html").write_text(case_report(Results(folder), 1, "./annotated.mp4"))
    with av.open(folder / "annotated.mp4", "w") as container:
        stream = container.add_stream("libx264", 10, width=64, height=48)
        for _ in range(200):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), "u1"))))
        container.mux(stream.encode())
    return (folder / "report.html").as_uri()


def along(locator, share):
    box = locator.bounding_box()
    return {"x": box["width"] * share, "y": box["height"] / 2}


def test_the_timeline_and_the_links_seek_the_video(page, report):
    page.goto(report)
    page.wait_for_function("document.querySelector('video').duration === 20")
    video, lane = page.locator("video"), page.locator("[data-side=right] .tools")
    lane.click(position=along(lane, 0.7))
    assert video.evaluate("video => video.currentTime") == pytest.approx(14, abs=0.1)
    expect(page.locator("#tip")).to_contain_text("scissors for 2.0 s from 1:53")
    page.keyboard.press("ArrowLeft")
    assert video.evaluate("video => video.currentTime") == pytest.approx(13, abs=0.1)
    page.locator("#sutures a").click()
    assert video.evaluate("video => video.currentTime") == 1


def test_bars_and_bands_lie_at_their_times(page, report):
    page.goto(report)
    whole = page.locator("#timeline").bounding_box()
    for selector, shares in {
        ".event": (0.25, 0.25),
        "#right-tools [style*=d55e00]": (0.65, 0.1),
    }.items():
        box = page.locator(selector).bounding_box()
        found = (box["x"] - whole["x"]) / whole["width"], box["width"] / whole["width"]
        assert found == pytest.approx(shares, abs=0.005)


def test_it_prints_light_on_two_pages_and_fits_a_phone(page, report):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(report)
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 21, 26)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("video")).to_be_hidden()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 2


def test_a_misfit_comes_first_and_names_stay_text(page, tmp_path):
    seen = observations(score=0.4)
    results = write_results(tmp_path / "a", seen, name=MARKUP, problems=(MARKUP,))
    details = CaseDetails(0, 20, {"person": MARKUP, f"rating:{MARKUP}": "3"})
    edit(results, details, Note("n", 3, MARKUP))
    (tmp_path / "a/report.html").write_text(case_report(results, 1, "./gone.mp4"))
    page.goto((tmp_path / "a/report.html").as_uri())
    expect(page.locator(".notes")).to_contain_text(MARKUP)
    expect(page.locator("header + *")).to_contain_text("does not seem to fit this camera")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#no-video")).to_be_visible()
    assert page.locator("#loose").count() == 0


def test_a_long_video_has_a_close_up_that_follows_the_click(page, tmp_path):
    write_results(tmp_path / "a", observations(HELPING * 30, SEWING * 30))
    page.goto((tmp_path / "a/report.html").as_uri())
    timeline, lane = page.locator("#timeline"), page.locator("#close-up [data-side=right]")
    timeline.click(position=along(timeline, 300.5 / 600))
    expect(page.locator("#close-up .axis")).to_have_text("4:305:30")
    lane.hover(position=along(lane, 0.6))
    expect(page.locator("#tip")).to_contain_text("needle driver for 11.0 s from 5:01")
    expect(page.get_by_text("excerpts of its path")).to_have_count(2)


def test_the_comparison_links_to_reports_and_keeps_names_as_text(page, tmp_path):
    for name in ("case #1", "50% b"):
        write_results(tmp_path / "results" / name)
    cell = '"' + MARKUP.replace('"', '""') + '"'
    rows = [f"{name},{cell},{cell},{cell}" for name in ("case #1", "50% b")]
    (tmp_path / "roster.csv").write_text("\n".join(["video,person,group,task", *rows]))
    comparison = compare(tmp_path / "results", tmp_path / "roster.csv", MARKUP)
    page.goto(save_comparison(comparison, tmp_path / "out").as_uri())
    assert page.locator("#loose").count() == 0
    expect(page.locator("h2").first).to_have_text(MARKUP)
    expect(page.locator(".trends")).to_contain_text("14.0 s → 14.0 s within noise")
    page.get_by_role("link", name="case #1").click()
    expect(page.locator("h1")).to_have_text("case #1.mp4")
