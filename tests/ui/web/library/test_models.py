"""Teaching runs that end badly, and the models of a library. The browser test has a good run."""

import io
import shutil
import sys
import zipfile

import pytest

from tests.stream.live.servers import wait_for
from toolsight.stream.models.folder import bundled_folder
from toolsight.training.teach.lesson import Lesson, Score
from toolsight.ui.web.library import model_routes, teaching


@pytest.fixture
def stand_in(monkeypatch, app, clip):
    """Runs a script in place of `toolsight teach`, with `out` as the model's folder."""
    app.add(clip)
    start = "import pathlib, sys, time; out = pathlib.Path(sys.argv[3]); out.mkdir()\n"
    return lambda script: monkeypatch.setattr(
        teaching, "COMMAND", (sys.executable, "-c", start + script)
    )


def test_a_cancelled_run_leaves_nothing(app, stand_in):
    stand_in("""(out / 'int8.onnx').touch()
print('{"stage": "tuning", "done": 0.25}', flush=True); time.sleep(200)""")
    app.call("teaching", recordings=["case"])
    wait_for(lambda: app.read("teaching")["job"]["share"] == 0.25)
    assert "Another model" in app.refusal("teaching", recordings=["case"])
    assert not app.read("models")["taught"]
    app.call("teaching/cancel")
    assert app.read("teaching")["job"] is None and not list(app.store.taught.folder.iterdir())


def test_a_failure_names_its_cause_and_no_folder(app, stand_in):
    stand_in("sys.exit(f'{sys.argv[4]} has too few labels')")
    app.call("teaching", recordings=["case"])
    assert app.taught()["error"] == "case has too few labels"


def test_a_worse_model_is_shown_and_not_kept(app, stand_in, tmp_path):
    Lesson(False, (Score("Tool", 10, 9, 5, 7),), (), (), "hands", 1.0).save(tmp_path)
    stand_in(f"pathlib.Path({str(tmp_path / 'lesson.json')!r}).rename(out / 'lesson.json')")
    app.call("teaching", recordings=["case"])
    assert app.taught()["lesson"]["rows"] == [
        ["Tool", "9 of 10 (90%)", "5 of 10 (50%)", "7 of 10 (70%)"]
    ]
    assert not list(app.store.taught.folder.iterdir())


def test_without_the_packages_the_page_says_how_to_get_them(app, monkeypatch):
    for module in (model_routes, teaching):
        monkeypatch.setattr(module, "missing_packages", lambda: ["torch"])
    assert "./run teach" in app.read("teaching")["cure"]
    assert "torch" in app.refusal("teaching", recordings=[])


@pytest.mark.parametrize("name", ["../up", ".hidden", "a/b", "x" * 61, "BENCH"])
def test_a_models_name_is_plain_and_new(app, stand_in, name):
    (app.store.taught.folder / "Bench").mkdir(parents=True)
    (app.store.taught.folder / "Bench" / "int8.onnx").touch()
    assert "name" in app.refusal("teaching", recordings=["case"], name=name)


@pytest.mark.slow
def test_a_model_is_applied_chosen_downloaded_and_removed(app, clip):
    (folder := app.store.taught.folder / "Bench").mkdir(parents=True)
    shutil.copy(bundled_folder("hands") / "int8.onnx", folder)
    app.edit(app.add(clip), "tool", start=0, end=1, tool="forceps")
    assert [one["name"] for one in app.read("models/Bench/candidates")] == ["case"]
    app.call("models/Bench/apply", recordings=["case"])
    view = app.read(f"recordings/{app.settled('case')}")
    assert (view["model"], view["segments"]["left"][0]) == ("Bench", [0, 1, "forceps"])
    assert not app.read("models/Bench/candidates")

    def packed(path):
        return zipfile.ZipFile(io.BytesIO(app.get(f"/api/{path}").content)).namelist()

    assert packed("models/Bench/model.zip") == ["Bench/int8.onnx"]
    assert {"circles/int8.onnx", "circles/MODEL_CARD.md"} <= set(
        packed("standard-models/circles.zip")
    )
    app.call("models/feed", feed="Room 1", model="Bench")
    assert "in use for Room 1" in app.refusal("models/Bench/remove")
    app.call("models/feed", feed="Room 1", model="")
    app.call("models/Bench/remove")
    assert "no longer here" in app.refusal("recordings/case/analyse", model="Bench")
