"""The Live tab on RTSP cameras, while cameras, the network, the server and logins fail."""

import json
import re
import shutil
import signal
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.media import write_video
from tests.needs import ROOT, free_port
from tests.stream.live.servers import MediaMtx, publisher, wait_for
from tests.ui.web.harness import (
    LOGIN,
    PHONE,
    hand,
    log_in,
    open_tab,
    picture,
    pixels_of,
    serving,
    shown,
    start_webcam,
)
from tests.ui.web.relay import Relay
from toolsight.stream.video.drawn_on import state_folder

pytestmark = pytest.mark.slow

ROOM, SLOW = "OR #1", "Skills laboratory on the second floor, bench 12"
# The page's own timers are due before these, so a busy machine changes nothing.
AFTER_3_S = """() => new Promise((done) => setTimeout(() => setTimeout(
    () => done(document.querySelector("[data-show=state]").textContent), 250), 2750))"""
AFTER_3_S_WITHOUT_A_FRAME = """async () => {
    const canvas = document.querySelector("[data-view=causal] .ts-screen canvas");
    const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    while (performance.now() / 1000 - canvas.dataset.at < 2.75) await sleep(20);
    await sleep(250);
    return document.querySelector("[data-show=state]").textContent;
}"""


@pytest.fixture(scope="module")
def theatre(footage, tmp_path_factory):
    """The right hand holds the needle driver in ROOM, and the left one on the SLOW camera."""
    folder, port = tmp_path_factory.mktemp("theatre"), free_port()
    small = cv2.resize(footage.pixels, (480, 360), interpolation=cv2.INTER_AREA)
    frames = [
        cv2.rectangle(small.copy(), (4 * step, 4, 12, 12), (255, 255, 255), -1)
        for step in range(10)
    ]

    def clip(name, pictures, rate=10):
        options = {"tune": "zerolatency", "g": str(rate)}
        return write_video(folder / f"{name}.mp4", pictures, rate=rate, options=options)

    clips = {
        "usual": clip("usual", frames),
        "frozen": clip("frozen", [small] * 10),
        "moved": clip("moved", [np.roll(frame, (60, 90), (0, 1)) for frame in frames]),
        "blurred": clip("blurred", [cv2.GaussianBlur(frame, (0, 0), 6) for frame in frames]),
    }
    (folder / "users").write_text(":".join(LOGIN.values()))
    with ExitStack() as stack:
        rtsp, parts = stack.enter_context(MediaMtx(folder)), {}
        slow = clip("slow", [frame[:, ::-1] for frame in frames[:6:3]], rate=2)
        stack.enter_context(publisher(slow, rtsp.url("cam2")))

        def replace(name, context):
            parts.setdefault(name, stack.enter_context(ExitStack())).close()
            setattr(found, name, parts[name].enter_context(context))

        def restart(order=(ROOM, SLOW)):
            sources = {ROOM: rtsp.url("cam1"), SLOW: rtsp.url("cam2")}
            options = [word for name in order for word in ("--source", f"{name} = {sources[name]}")]
            options += "--users", folder / "users", "--results", found.library, "--network", "fast"
            replace("server", serving(*options, port=port))

        @contextmanager
        def filming(name):
            replace("camera", publisher(clips[name], rtsp.url("cam1")))
            try:
                yield
            finally:
                replace("camera", publisher(clips["usual"], rtsp.url("cam1")))

        found = SimpleNamespace(
            library=folder / "library", port=port, restart=restart, filming=filming, still=small
        )
        replace("camera", publisher(clips["usual"], rtsp.url("cam1")))
        shutil.copytree(ROOT / "stream/models/bundled/hands", found.library / ".models/Bench 12")
        restart()
        found.relay = stack.enter_context(Relay(port))
        yield found


@pytest.fixture(scope="module")
def display(visit, theatre):
    page = visit(theatre.relay.url)
    page.get_by_label("Keep this screen logged in").check()
    log_in(page)
    return page


@pytest.fixture
def page(display):
    """A wall display that shows ROOM."""
    open_tab(display, "Live")
    tile(display, ROOM).click()
    expect_live(display)
    return display


def tile(page, name):
    return page.locator(".ts-tile", has_text=name)


def expect_live(page):
    expect(shown(page, "name")).to_have_text(ROOM)
    expect(shown(page, "state")).to_have_text("live")
    expect(hand(page, "right")).to_have_text("needle driver")


def expect_unknown(page):
    expect(page.locator(".ts-hand output")).to_have_text(["unknown"] * 4, timeout=1000)
    expect(tile(page, ROOM)).not_to_contain_text("driver", timeout=1000)
    expect(shown(page, "fps")).to_have_text("–", timeout=1000)  # noqa: RUF001


def strip(page):
    """Whether the right hand's timeline is coloured, for each twentieth of a second."""
    return pixels_of(page.locator("[data-view=causal] [data-side=right] canvas"))[0, :, 3] > 0


def test_a_stopped_camera_is_unknown_within_3_s_and_leaves_a_gap(page, theatre):
    wait_for(lambda: strip(page).sum() > 10)
    theatre.camera.freeze()
    assert page.evaluate(AFTER_3_S_WITHOUT_A_FRAME) in ("no picture", "reconnecting")
    expect_unknown(page)
    assert picture(page).max() == 0
    assert strip(page).any() and not strip(page)[-45:].any()
    expect(tile(page, SLOW).locator(".ts-state")).to_have_text("live")
    theatre.camera.thaw()
    expect_live(page)
    assert "1" + "0" * 45 in "".join(map(str, strip(page).astype(int))).rstrip("0")


@pytest.mark.parametrize("part", ["network", "server"])
def test_a_frozen_connection_is_said_within_3_s_and_its_old_frames_stay_unseen(page, theatre, part):
    process, flowing = theatre.server.process, theatre.relay.flowing
    flowing.clear() if part == "network" else process.send_signal(signal.SIGSTOP)
    try:
        assert page.evaluate(AFTER_3_S) == "no connection"
        expect_unknown(page)
        page.evaluate("""() => {
            const canvas = document.querySelector("[data-view=causal] .ts-screen canvas");
            const note = () => ages.push(performance.now() / 1000 - canvas.dataset.at);
            window.ages = [];
            new MutationObserver(note).observe(canvas, { attributeFilter: ["data-at"] });
        }""")
    finally:
        flowing.set()
        process.send_signal(signal.SIGCONT)
    expect_live(page)
    assert np.nanmax(page.evaluate("ages")) < 3


def test_a_frozen_picture_names_no_tool(page, theatre):
    with theatre.filming("frozen"):
        expect(shown(page, "state")).to_have_text("still picture")
        expect_unknown(page)
        expect(shown(page, "state")).to_have_text("frozen")
        expect(shown(page, "alerts")).to_contain_text("restart the camera")


def test_a_slow_camera_colours_its_strips_and_a_long_name_is_whole_after_a_reload(page):
    tile(page, SLOW).click()
    page.reload()
    expect(hand(page, "left", "ahead")).to_have_text("needle driver")
    expect(shown(page, "name")).to_have_text(SLOW)
    wait_for(lambda: "1" * 30 in "".join(map(str, strip(page).astype(int))))
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    name, card = tile(page, SLOW).locator("bdi"), tile(page, SLOW).bounding_box()
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    assert name.bounding_box()["width"] <= card["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(size)


def test_a_case_is_marked_named_and_reported_with_its_clip_and_model(page, theatre):
    page.get_by_label("Model").select_option("Bench 12")
    page.reload()
    expect(page.get_by_label("Model")).to_have_value("Bench 12")
    expect_live(page)
    page.get_by_label("Case name").fill("Suture <b>1</b>")
    page.get_by_role("button", name="Start case").click()
    expect(tile(page, ROOM)).to_contain_text("Case running")
    page.get_by_label("Trainee").fill("Trainee 3")
    expect(page.locator(".ts-running")).to_contain_text("Trainee 3")
    page.reload()
    expect(page.get_by_label("Trainee")).to_have_value("Trainee 3")
    expect(page.locator(".ts-running")).to_have_text(re.compile(r"0:(0[3-9]|[1-5]\d)"))
    page.get_by_role("button", name="End case").click()
    expect(page.locator(".ts-last bdi")).to_contain_text("Suture <b>1</b>, Trainee 3")
    expect(page.get_by_label("Trainee")).to_have_value("")
    seconds = int(page.locator(".ts-last bdi").inner_text()[-2:])
    page.get_by_role("link", name="Open its report").click()
    report = page.frame_locator("#report iframe")
    expect(report.locator("header")).to_contain_text("Trainee 3")
    expect(report.locator("video")).to_have_js_property("videoWidth", 480)
    assert report.locator("video").evaluate("v => v.duration") == pytest.approx(
        seconds + 0.5, abs=1
    )

    (clip,) = theatre.library.glob("[!.]*/footage.mp4")
    with av.open(clip) as container:
        first = next(container.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    assert abs(theatre.still - first).mean() < 4
    summary = json.loads(clip.with_name("summary.json").read_text())
    assert summary["model"]["name"].startswith("Bench 12/")
    (case,) = summary["cases"]
    assert (case["name"], case["person"]) == ("Suture <b>1</b>", "Trainee 3")


def test_a_fault_of_the_picture_is_named_with_its_cure(page, theatre):
    with theatre.filming("blurred"):
        expect(shown(page, "alerts")).to_contain_text("Out of Focus. Focus the camera")
        expect(tile(page, ROOM)).to_contain_text("Out of Focus")
    expect(shown(page, "alerts")).to_be_empty()


def test_hands_only_blurs_the_rest(page, theatre):
    def sharpness(pixels):
        return cv2.Laplacian(pixels[-60:, :120].astype(np.uint8), cv2.CV_32F).std()

    sharp = sharpness(picture(page))
    page.get_by_label("Hands only").check()
    wait_for(lambda: (seen := picture(page)).any() and sharpness(seen) < sharp / 3)
    expect_live(page)
    page.get_by_label("Hands only").uncheck()
    wait_for(lambda: sharpness(picture(page)) > sharp / 1.5)


def is_masked(page):
    seen = picture(page)
    return seen.mean() > 16 and np.median(seen[296:354, 390:474]) < 4


def test_a_drawn_mask_outlasts_a_restart_in_another_order_which_a_display_rides_out(
    page, visit, theatre
):
    page.get_by_role("button", name="Masks and crop").click()
    sheet = page.locator(".ts-sheet")
    size = sheet.bounding_box()
    corners = [{"x": share * size["width"], "y": share * size["height"]} for share in (0.8, 0.995)]
    sheet.drag_to(sheet, source_position=corners[0], target_position=corners[1])
    page.get_by_role("button", name="Use them").click()
    wait_for(lambda: is_masked(page))

    desk = visit(f"{theatre.server.url}/#tab=recordings")
    log_in(desk)
    expect(desk.get_by_role("tab", name="Recordings")).to_have_attribute("aria-selected", "true")
    theatre.restart((SLOW, ROOM))
    expect(page.locator(".ts-tile bdi")).to_have_text([SLOW, ROOM])
    expect_live(page)
    assert is_masked(page)
    expect(tile(page, SLOW)).to_contain_text("Left: needle driver")
    log_in(desk)
    expect(desk.get_by_role("tab", name="Recordings")).to_have_attribute("aria-selected", "true")
    desk.close()

    # A camera's position takes two seconds to learn.
    wait_for(lambda: any(state_folder().glob("positions/[!.]*")))
    with theatre.filming("moved"):
        expect(shown(page, "alerts")).to_contain_text("Moved.")
        expect(shown(page, "state")).to_have_text("hidden")
        assert (
            picture(page).max() == pixels_of(tile(page, ROOM).locator("canvas"))[..., :3].max() == 0
        )
        page.get_by_label("Hands only").click()
        expect(shown(page, "problem")).to_contain_text("confirm its position")
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="The masks are still right").click()
        expect(shown(page, "state")).to_have_text("live")
        wait_for(lambda: is_masked(page))
        page.get_by_role("button", name="Masks and crop").click()
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Remove those drawn earlier").click()
        wait_for(lambda: np.median(picture(page)[296:354, 390:474]) > 16)


def test_an_address_that_names_another_feed_shows_none(page, theatre):
    page.goto(f"{theatre.relay.url}/#feed=Room+9")
    expect(page.locator(".ts-screen > p").first).to_have_text(
        "This server has no feed of that name"
    )
    assert picture(page).max() == 0


def test_logging_out_in_another_tab_takes_the_camera_and_the_picture(visit, theatre):
    page = visit(theatre.server.url)
    log_in(page)
    stopped = []
    page.on("console", lambda line: line.text == "camera stopped" and stopped.append(True))
    start_webcam(page).evaluate("""(track) => {
        const stop = track.stop.bind(track);
        track.stop = () => (stop(), console.log("camera stopped"));
    }""")
    page.request.post(f"{theatre.server.url}/logout", max_redirects=0)
    expect(page.get_by_label("Password")).to_be_visible()
    expect(page.locator("canvas")).to_have_count(0)
    assert stopped
