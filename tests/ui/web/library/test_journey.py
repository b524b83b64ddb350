"""From an empty library to a model that knows a new tool, in a browser alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.needs import require
from tests.ui.web.harness import open_tab, serving, upload
from tests.ui.web.library.pages import click, opened, saved, segments
from toolsight.training.teach.lesson import missing_packages

TEACHING_MS = 280_000


@pytest.mark.slow
def test_upload_correct_box_teach_and_analyse_again(visit, footage, tmp_path):
    require(not missing_packages(), "the train extra")
    with serving("--results", tmp_path, TOOLSIGHT_TEACH_EFFORT="0.3") as server:
        page = visit(f"{server.url}/#tab=recordings")
        upload(page, footage.clip)
        opened(page, "clip.mp4")
        assert segments(page, "right") == [(0, 59, "needle_driver")]
        page.keyboard.type("mf3\n0")
        saved(page)

        click(page, "Boxes")
        for done in range(5):
            expect(page.get_by_text(f"{done} of 5 frames done")).to_be_visible()
            expect(page.get_by_role("button", name="Boxes are right")).to_be_enabled()
            page.keyboard.press("r")
            if done:
                page.keyboard.press("5")
            else:
                page.once("dialog", lambda question: question.accept("Skin hook"))
                click(page, "New tool")
            boxes = "Left: forceps; Right: skin hook"
            expect(page.locator(".ts-sketch")).to_have_attribute("data-boxes", boxes)
            page.keyboard.press("Enter")
        click(page, "Go on to teach")

        teaching = page.locator("#recording #teach")
        expect(teaching).to_contain_text("5 frames with boxes")
        page.get_by_label("Name of the new model").fill("Bench 2")
        teaching.get_by_role("button", name="Teach").click()
        expect(teaching.get_by_role("status")).to_contain_text("%")
        expect(teaching.get_by_role("button", name="Cancel")).to_be_hidden(timeout=TEACHING_MS)
        assert "Bench 2 is ready" in teaching.inner_text()
        expect(teaching.locator("th")).to_contain_text(["Before", "After", "Constant answer"])

        click(page, "Analyse again with it")
        expect(page.locator(".ts-stage canvas")).to_have_attribute(
            "data-boxes", re.compile("skin hook")
        )
        assert segments(page, "right") == [(0, 59, "skin_hook")]
        assert segments(page, "left") == [(0, 2, ""), (3, 59, "forceps")]
        open_tab(page, "Models")
        click(page, "Use for uploads")
        expect(page.get_by_label("Model for new uploads")).to_have_value("Bench 2")

        page.on("dialog", lambda question: question.accept())
        click(page, "Remove")
        page.get_by_text("Removed (1)").click()
        click(page, "Put back")
        opened(page, "clip.mp4")
        assert segments(page, "right") == [(0, 59, "skin_hook")]
        click(page, "Remove")
        click(page, "Delete for good")
        expect(page.locator("#removed")).to_be_hidden()
        assert not list(tmp_path.rglob("*.mp4"))
        page.close()
