"""The editors and the Library of a lasting library, in a browser."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.media import number_in, numbered, write_video
from tests.stream.live.servers import wait_for
from tests.stream.results.scripted import write_results
from tests.ui.web.harness import serving, upload
from tests.ui.web.library.pages import click, drag, figure, go_to, opened, saved, segments, to_frame
from toolsight.stream.results.folder import Results
from toolsight.stream.timelines.frame_ranges import TOOL_OF_CODE
from toolsight.stream.tracking.edits import boxed_frames

LEFT, RIGHT, CASES = 0.5, 0.8, 0.25
"""Down the timeline."""
PHONE = {"width": 390, "height": 800}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    with serving("--results", library, "--network", "fast") as running:
        yield SimpleNamespace(url=f"{running.url}/#tab=recordings", library=library)


@pytest.fixture(scope="module")
def page(visit, lab):
    return visit(lab.url)


def scripted(lab, name, *pages):
    """Left: forceps from 2 to 10 s. Right: needle driver from 1 to 12 s, scissors from 13 to 15."""
    results = write_results(lab.library / name)
    for page in pages:
        go_to(page, tab="recordings", recording=name)
        opened(page, f"{name}.mp4")
    return results


def shown_picture(page):
    content = page.locator("#recording video").screenshot()
    return np.array(Image.open(io.BytesIO(content)).convert("RGB"))


def test_the_true_timeline_is_reached_by_keyboard_in_25_actions(page, shared_data):
    upload(page, shared_data / "videos" / "side_view.mp4")
    opened(page, "side_view.mp4")
    truth, actions = {}, []
    for hand in ("left", "right"):
        lines = (shared_data / "videos" / f"side_view.{hand}.txt").read_text().splitlines()
        truth[hand] = [
            (int(a), int(b), TOOL_OF_CODE[c.lower()]) for a, b, c in map(str.split, lines)
        ]
        actions += ["ArrowDown"] * (hand == "right")
        for _, last, tool in truth[hand]:
            digit = page.locator(f"[data-tool={tool}] kbd").text_content()
            actions += ["End" if last == 1999 else last + 1, f"Shift+Digit{digit}"]
    assert len(actions) <= 25
    for action in actions:
        to_frame(page, action) if isinstance(action, int) else page.keyboard.press(action)
    expect(page.locator("#figures")).to_contain_text("100% checked by a person · no doubts")
    assert {hand: segments(page, hand) for hand in truth} == truth
    expect(figure(page, "Sutures")).to_have_text("1")
    expect(figure(page, "Tool changes")).to_have_text("9")
    click(page, "Report")
    expect(page.frame_locator("#report iframe").get_by_text("1 finished suture")).to_be_visible()

    click(page, "Timeline")
    for _ in range(11):
        page.keyboard.press("Control+z")
    expect(page.locator("#figures b").first).to_have_text("0% checked")
    doubts = page.request.get(page.url.partition("#")[0] + "api/recordings/side_view").json()[
        "doubtful"
    ]
    for _ in doubts:
        before = page.locator("#figures b").first.text_content()
        page.keyboard.type("nc")
        saved(page)
        expect(page.locator("#figures b").first).not_to_have_text(before)
    assert doubts and page.get_by_role("button", name="Next doubt").is_disabled()


def test_stepping_shows_the_very_frame_at_any_rate(page, tmp_path):
    times = [n / 30 if n < 30 else 1 + (n - 30) / 7 for n in range(60)]
    go_to(page, tab="recordings")
    upload(page, write_video(tmp_path / "uneven.mp4", numbered(60, 512, 96), times=times))
    opened(page, "uneven.mp4")
    page.locator(".ts-lanes").focus()
    for keys, frame in (
        ("f47\n", 47),
        ("ArrowRight", 48),
        ("f30\n", 30),
        ("ArrowLeft", 29),
        ("End", 59),
    ):
        page.keyboard.type(keys) if "\n" in keys else page.keyboard.press(keys)
        expect(page.get_by_label("Frame", exact=True)).to_have_value(str(frame))
        video = page.locator("#recording video")
        expect(video).to_have_js_property("readyState", 4)
        picture = shown_picture(page)
        assert number_in(picture[len(picture) * 2 // 5 :]) == frame


def test_the_pointer_drags_splits_swaps_and_undoes(page, lab):
    scripted(lab, "pointer", page)
    lanes = page.locator(".ts-lanes")
    drag(page, lanes, (10 / 20, LEFT), (12 / 20, LEFT))
    drag(page, lanes, (17 / 20, RIGHT), (17 / 20, RIGHT))
    click(page, "Split")
    click(page, "forceps")
    drag(page, lanes, (4 / 20, LEFT), (6 / 20, LEFT))
    click(page, "Swap hands")
    saved(page)
    swapped = [(20, 39, "forceps"), (40, 59, "needle_driver"), (60, 119, "forceps")]
    assert segments(page, "left")[1:-1] == swapped
    assert segments(page, "right")[-2:] == [(150, 169, "empty"), (170, 199, "forceps")]

    page.reload()
    click(page, "Undo")
    saved(page)
    assert segments(page, "left")[1:-1] == [(20, 119, "forceps")]
    click(page, "Redo")
    saved(page)
    assert segments(page, "left")[1:-1] == swapped


def test_two_people_and_a_cut_network_lose_nothing(page, visit, lab):
    colleague = visit(lab.url)
    results = scripted(lab, "shared", page, colleague)
    colleague.route("**/edits", lambda route: route.abort())
    colleague.keyboard.type("f140\n2")
    expect(colleague.get_by_text("1 edit will be saved when it is back")).to_be_visible()
    page.keyboard.type("f0\n3f50\n0")
    saved(page)
    colleague.once("dialog", lambda leave: leave.accept())
    colleague.reload()
    expect(colleague.locator(".ts-saved")).to_have_text("Unsaved")
    colleague.unroute("**/edits")
    saved(colleague)
    expect(page.locator("#figures b").first).to_have_text("50% checked")
    page.keyboard.press("Control+z")
    expect(colleague.locator("#figures b").first).to_have_text("30% checked")
    tools = [segment.tool for segment in results.series().segments() if segment.side == "left"]
    assert tools == ["needle_driver", "forceps", "scissors"]
    colleague.close()


def test_each_recording_shows_its_own_settings(page, lab):
    for name in ("second", "first"):
        scripted(lab, name, page)
    click(page, "Masks and settings")
    page.get_by_label("Smoother").select_option("Window rules")
    click(page, "Smooth again")
    wait_for(lambda: Results(lab.library / "first").manifest.settings.smoothing.method == "window")
    for name, method in ("second", "none"), ("first", "window"):
        go_to(page, tab="recordings", recording=name, view="settings")
        expect(page.get_by_label("Smoother")).to_have_value(method)


def test_boxes_masks_and_the_crop_are_drawn_on_the_picture(page, lab, tmp_path):
    go_to(page, tab="recordings")
    upload(page, write_video(tmp_path / "blank.mp4", [np.full((240, 320, 3), 200, np.uint8)] * 30))
    opened(page, "blank.mp4")
    to_frame(page, 12)
    expect(page.get_by_label("Frame", exact=True)).to_have_value("12")
    click(page, "Box this frame")
    expect(page.get_by_role("button", name="No hand here")).to_be_enabled()
    picture, results = page.locator(".ts-sketch"), Results(lab.library / "blank")
    drag(page, picture, (0.3, 0.25), (0.4, 0.5))
    drag(page, picture, (0.6, 0.25), (0.7, 0.5))
    drag(page, picture, (0.65, 0.4), (0.65, 0.65))
    drag(page, picture, (0.65, 0.5), (0.65, 0.1))
    page.keyboard.type("2xr")
    page.keyboard.press("Delete")
    expect(picture).to_have_attribute("data-boxes", "Left: scissors")
    saved(page)
    ((frame, (labelled,)),) = [(one.frame, one.boxes) for one in boxed_frames(results.edits())]
    assert (frame, labelled.hand, labelled.tool) == (12, "left", "scissors")
    assert labelled.box[1::2] == pytest.approx((24, 180), abs=2)

    click(page, "Masks and settings")
    expect(page.get_by_role("heading", name="Masks and crop")).to_be_visible()
    drag(page, picture, (0.45, 0.4), (0.55, 0.6))
    click(page, "Draw the crop")
    drag(page, picture, (0.3, 0.25), (0.7, 0.75))
    click(page, "Apply and analyse again")
    expect(page.get_by_role("button", name="Use the whole picture again")).to_be_visible()
    assert results.manifest.region[1::2] == pytest.approx((60, 180), abs=2)
    click(page, "Timeline")
    expect(page.locator("#recording video")).to_have_js_property("readyState", 4)
    shown = shown_picture(page)
    middle = shown[:, shown.shape[1] // 2, 0]
    assert middle[len(middle) // 2] < 20 and middle[len(middle) // 10] > 180


def test_a_case_is_named_rated_and_found_in_the_library_which_stays_fresh(page, lab):
    scripted(lab, "attempt", page)
    drag(page, page.locator(".ts-lanes"), (0.999, CASES), (0.9, CASES))
    click(page, "Case")
    expect(page.get_by_label("Case", exact=True)).to_contain_text("0:00 to 0:18")
    for field, text in {
        "Name of the case": "Knots",
        "Person": "<b>Ann</b>",
        "Group": "year 1",
    }.items():
        page.get_by_label(field).fill(text)
    page.get_by_label("Date").fill("2026-03-02")
    page.once("dialog", lambda question: question.accept("OSATS"))
    click(page, "Add a rating")
    page.keyboard.type("21\t")
    click(page, "Notes")
    page.get_by_label("Time", exact=True).fill("0:13,5")
    page.keyboard.press("Enter")
    page.get_by_label("Note", exact=True).fill("Cut closer")
    click(page, "Add a note at 0:14")
    saved(page)
    (case,) = Results(lab.library / "attempt").summary["cases"]
    assert (case["date"], case["ratings"], case["end"]) == ("2026-03-02", {"OSATS": 21}, 18)

    go_to(page, tab="library")
    page.get_by_label("Find a case").fill("fresh")
    expect(page.get_by_text("No case fits")).to_be_visible()
    write_results(lab.library / "fresh")
    expect(page.locator(".ts-case-name")).to_have_text("fresh.mp4")
    roster = {
        "name": "r.csv",
        "mimeType": "text/csv",
        "buffer": b"video,person,group\nfresh,Bob,staff",
    }
    page.get_by_label("Roster").set_input_files(roster)
    page.get_by_label("Reference group").select_option("staff")
    page.get_by_label("Find a case").fill("knots")
    page.get_by_role("link", name="<b>Ann</b>").click()
    trainee = page.frame_locator("#library iframe")
    expect(trainee.locator("body")).to_contain_text("reference 14.0 s")
    trainee.locator("li", has_text="Cut closer").get_by_role("link").click()
    expect(page.get_by_label("Time", exact=True)).to_have_value("0:13.50")


def test_no_view_is_wider_than_a_phone(visit, lab):
    phone = visit(lab.url)
    phone.set_viewport_size(PHONE)
    scripted(lab, "a name that is far too long for the narrow screen of any phone", phone)
    for place, last in ({}, ".ts-lanes"), ({"tab": "library"}, "#library tbody tr"):
        if place:
            go_to(phone, **place)
        box = phone.locator(last).last.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    phone.close()
