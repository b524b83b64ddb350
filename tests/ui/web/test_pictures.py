"""The Picture, Circles and Distortions tabs, used in a browser as a newcomer would."""

import io
import re

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.ui.web.harness import LAPTOP, PHONE, open_tab, upload
from toolsight.stream.distortions.kinds import KINDS

pytestmark = pytest.mark.slow


def numbers(locator):
    return [float(text) for text in re.findall(r"[\d.]+", locator.inner_text())]


def test_a_picture_gives_both_hands(page, footage, tmp_path):
    open_tab(page, "Picture")
    result = page.locator("#picture-result")
    expect(result.locator("[data-side=right]")).to_contain_text("needle driver")
    Image.fromarray(footage.pixels[:, ::-1]).save(tmp_path / "mirrored.png")
    upload(page, tmp_path / "mirrored.png")
    expect(result.locator("[data-side=left]")).to_contain_text("needle driver")
    page.get_by_role("checkbox", name="The camera mirrors its picture").check()
    expect(result.locator("[data-side=left]")).to_contain_text("forceps")

    Image.new("1", (10_000, 8_100)).save(tmp_path / "vast.png")
    upload(page, tmp_path / "vast.png")
    expect(result).to_have_text("vast.png: 10000x8100 is over the limit of 80 megapixels")


def test_the_address_holds_the_tab(page):
    open_tab(page, "Picture")
    open_tab(page, "Circles")
    expect(page).to_have_url(re.compile("#tab=circles$"))
    page.reload()
    expect(page.locator("#circles-result [data-iou]")).to_be_visible()
    page.go_back()
    expect(page.locator("#picture-result [data-side=left]")).to_be_visible()


def test_a_circle_is_found_and_drawn_beside_its_truth_while_a_size_is_typed(page):
    open_tab(page, "Circles")
    result = page.locator("#circles-result")
    size = page.get_by_label("number input for Size in pixels")
    for typed, shown in (("2", 32), ("20", 32), ("200", 200)):
        size.fill(typed)
        expect(result.locator("svg")).to_have_attribute("viewBox", f"0 0 {shown} {shown}")
    expect(page.locator(".toast-body, .ts-error:visible")).to_have_count(0)
    truth = result.locator("[data-circle=truth]")
    earlier = truth.text_content()
    page.get_by_role("button", name="Draw another").click()
    expect(truth).not_to_have_text(earlier)
    assert numbers(result.locator("[data-iou] b"))[0] > 0.85
    shown = np.array(Image.open(io.BytesIO(result.locator("svg").screenshot())).convert("RGB"), int)
    blue, orange = ((abs(shown - rgb).sum(2) < 40).sum() for rgb in ((0, 200, 255), (255, 140, 0)))
    assert min(blue, orange) > max(30, 0.15 * (blue + orange))


def test_an_uploaded_circle_stays_when_noise_is_added(page, tmp_path):
    open_tab(page, "Circles")
    result = page.locator("#circles-result")
    ring = cv2.circle(np.zeros((240, 320), np.uint8), (200, 100), 60, 255, 3)
    Image.fromarray(ring).save(tmp_path / "ring.png")
    upload(page, tmp_path / "ring.png")
    caption, found = result.locator("figcaption").first, result.locator("[data-circle=prediction]")
    expect(caption).to_have_text("ring.png")
    assert np.allclose(numbers(found), (60, 100, 200), atol=1.5)
    page.get_by_label("number input for Noise").fill("0.3")
    expect(caption).to_have_text("ring.png with noise added")
    assert np.allclose(numbers(found), (60, 100, 200), atol=1.5)
    page.get_by_role("button", name="Draw another").click()
    expect(caption).to_have_text("Drawn sample")


def test_an_added_distortion_is_given_in_the_visitors_pixels(page, footage, tmp_path):
    open_tab(page, "Distortions")
    result, boxes = page.locator("#distortions-result"), []
    expect(result.locator(f"[data-kind={KINDS[0]}]")).to_be_visible()
    large = Image.fromarray(footage.pixels).resize((2560, 1920), Image.Resampling.NEAREST)
    large.save(tmp_path / "large.png", compress_level=1)
    for file in (footage.still, tmp_path / "large.png"):
        upload(page, file)
        expect(result.locator("figcaption").first).to_have_text(file.name)
        if file == footage.still:
            expect(result).to_contain_text("no fault")
        page.get_by_role("radio", name="Channel Change").check()
        found = result.locator("[data-kind=channel_change]")
        assert numbers(found)[-1] > 0.5
        boxes.append(numbers(found.locator("[data-box]")))
    assert np.allclose(np.multiply(boxes[0], 4), boxes[1], atol=60)


def test_a_fault_is_not_refused_where_it_can_show(page, shared_data, tmp_path):
    open_tab(page, "Distortions")
    result = page.locator("#distortions-result")
    Image.new("L", (320, 240), 128).save(tmp_path / "grey.png")
    for file, text in (
        (shared_data / "photos/voc/2007_000121.jpg", "with Channel Change added"),
        (tmp_path / "grey.png", "would not be visible"),
    ):
        upload(page, file)
        expect(result.locator("figcaption").first).to_have_text(file.name)
        page.get_by_role("radio", name="Channel Change").check()
        expect(result).to_contain_text(text)


def test_a_fault_of_the_whole_picture_is_named(page, footage, tmp_path):
    open_tab(page, "Distortions")
    result = page.locator("#distortions-result")
    for kind, pixels in {
        "out_of_focus": cv2.GaussianBlur(footage.pixels, (0, 0), 7),
        "overexposed": cv2.convertScaleAbs(footage.pixels, alpha=5),
        "hazy": cv2.convertScaleAbs(footage.pixels, alpha=0.25, beta=150),
    }.items():
        Image.fromarray(pixels).save(tmp_path / f"{kind}.png")
        upload(page, tmp_path / f"{kind}.png")
        expect(result.locator(f"[data-kind={kind}]")).to_be_visible()
        expect(result).not_to_contain_text("no fault")


def test_the_study_answers_its_question_on_a_phone(page):
    page.set_viewport_size(PHONE)
    open_tab(page, "Distortions")
    answer = page.locator("#study [data-answer]")
    expect(answer).to_contain_text(re.compile("Up to 20%.* At 40%.* from 0.89 to 0.72: Channel"))
    expect(page.locator("#study tbody tr")).to_have_count(5)
    plots = page.locator("#study img")
    expect(plots).to_have_count(2)
    # Shrunk further, their words could not be read.
    for plot in plots.all():
        page.wait_for_function(
            "plot => plot.naturalWidth < 2 * plot.width", arg=plot.element_handle()
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(LAPTOP)
