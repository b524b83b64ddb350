"""The Live tab of a server without options: the drawn example, and the webcam."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.ui.web.harness import hand, open_tab, picture, shown, start_webcam

pytestmark = pytest.mark.slow

LOOKS_AHEAD_BY = """([least, most]) => {
    const [now, ahead] = [...document.querySelectorAll(".ts-view .ts-screen canvas")];
    return least <= now.dataset.at - ahead.dataset.at && now.dataset.at - ahead.dataset.at <= most;
}"""


def test_the_example_plays_at_once_and_a_reload_keeps_its_delay(page):
    expect(hand(page, "right", "ahead")).to_have_text("needle driver")
    expect(shown(page, "state")).to_have_text("live")
    expect(shown(page, "network")).to_have_text("fast network")
    for figure in ("fps", "latency", "dropped"):
        expect(shown(page, figure)).to_have_text(re.compile(r"^\d+$"))
    page.wait_for_function(LOOKS_AHEAD_BY, arg=[1, 1.5])
    page.get_by_label("Delay in seconds").fill("0.25")
    page.wait_for_function(LOOKS_AHEAD_BY, arg=[0.25, 0.7])
    page.reload()
    expect(page.locator(".ts-delay output")).to_have_text("0.25 s")


def test_the_right_hand_is_called_right_through_the_webcam(page, footage):
    start_webcam(page)
    for view in ("causal", "ahead"):
        expect(hand(page, "right", view)).to_have_text("needle driver")
        expect(hand(page, "left", view)).to_have_text("forceps")
    seen = picture(page)
    _, blue_columns = np.nonzero(abs(seen - (0, 114, 178)).sum(2) < 30)
    in_the_left_half = footage.right_box[0] + footage.right_box[2] < 1
    assert (np.median(blue_columns) < seen.shape[1] / 2) == in_the_left_half

    mirror = page.locator(".ts-settings").get_by_label("The camera mirrors")
    unticked = np.array(Image.open(io.BytesIO(mirror.screenshot())).convert("L"))
    mirror.check()
    expect(hand(page, "left")).to_have_text("needle driver")
    ticked = np.array(Image.open(io.BytesIO(mirror.screenshot())).convert("L"))
    assert ticked.mean() < unticked.mean() - 40
    mirror.uncheck()
    page.get_by_role("button", name="Stop the webcam").click()


def test_leaving_the_live_tab_lets_go_of_the_camera(page):
    track = start_webcam(page)
    assert track.evaluate("track => track.readyState") == "live"
    open_tab(page, "Picture")
    page.wait_for_function("track => track.readyState === 'ended'", arg=track)
    open_tab(page, "Live")
    expect(shown(page, "name")).to_have_text("Drawn example")


def test_a_webcam_stores_nothing_but_the_case_that_is_started(page, server):
    before = set(server.temporary.rglob("*.*"))
    start_webcam(page)
    expect(hand(page, "left")).to_have_text("forceps")
    assert set(server.temporary.rglob("*.*")) <= before
    page.get_by_label("Trainee").fill("Trainee 7")
    page.get_by_role("button", name="Start case").click()
    expect(page.locator(".ts-running")).to_have_text(re.compile(r"0:(0[2-9]|[1-5]\d)"))
    page.get_by_role("button", name="End case").click()
    page.get_by_role("link", name="Open its report").click()
    expect(page.frame_locator("#report iframe").locator("header")).to_contain_text("Trainee 7")
    open_tab(page, "Live")


def test_the_labels_of_hands_that_touch_do_not_hide_each_other(page):
    labels = page.evaluate("""async () => {
        const { placeLabel } = await import(new URL("app/paint.js", document.baseURI));
        return [0, 5, 200, 470].map((y) => {
            const place = (x, taken) =>
                placeLabel([x, y, x + 90, 480], [150, 20], { width: 640, height: 480 }, taken);
            return [place(540, []), place(550, [place(540, [])])];
        });
    }""")
    for first, second in labels:
        assert abs(first["y"] - second["y"]) >= 20
        assert all(0 <= label["y"] <= 460 and label["x"] <= 490 for label in (first, second))
