import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from tests.distortion_pictures import textured, write_photos
from toolsight.stream.distortions.drawing import FAULT_COLOUR
from toolsight.training.distortions import exporting


@pytest.fixture
def distortions(in_process, monkeypatch, tmp_path):
    """Runs `toolsight distortions ...` beside a folder of photos and a set made from them."""

    run = partial(in_process, "distortions")
    monkeypatch.chdir(tmp_path)
    write_photos(Path("photos"), 4)
    assert run("generate photos --out data --count 8 --kinds Blob,distortion")[0] == 0
    return run


def test_detect_goes_on_after_an_unreadable_picture(distortions):
    Path("broken.png").write_text("not a picture")
    code, out, err = distortions("detect broken.png photos/photo0.png data/test --json")
    assert (code, err.splitlines()[-1]) == (1, "error: broken.png: not a picture")
    clean, *damaged = map(json.loads, out.splitlines())
    assert clean == {"file": "photos/photo0.png", "distortions": [], "faults": []}
    assert [list(line["distortions"][0]) for line in damaged] == [["kind", "confidence", "box"]] * 2


def test_detect_names_a_fault_of_the_whole_picture_and_saves_it_drawn(distortions):
    Image.fromarray(textured() // 5).save("dim.png")
    assert distortions("detect dim.png --out drawn")[1] == "dim.png: dark\n"
    assert Image.open("drawn/dim.png").getpixel((0, 100)) == FAULT_COLOUR


@pytest.mark.slow
def test_detect_and_generate_need_no_torch(distortions):
    script = (
        "import sys; sys.modules['torch'] = None; from toolsight.ui.cli.main import app\n"
        "app('distortions generate photos --out more --count 4'.split(), standalone_mode=False)\n"
        "app('distortions detect more'.split())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 4)


def test_evaluate_prints_scores_and_keeps_an_earlier_chart(distortions):
    code, out, _ = distortions("evaluate photos --count 12 --json --chart ap.png")
    scores = json.loads(out)
    assert (code, scores["regions"], scores["clean_pictures"]) == (0, 12, 1)
    assert scores["map50"] > 0.8
    assert Path("ap.png").read_bytes().startswith(b"\x89PNG")
    assert distortions("evaluate data --chart ap.png")[0] == 1
    assert "of 8 regions" in distortions("evaluate data --split all")[1]


@pytest.mark.slow
def test_a_trained_model_is_ready_for_detect(distortions, monkeypatch):
    monkeypatch.setattr(exporting, "PARITY_PICTURES", 1)
    options = "--backbone mobilenet --no-pretrained --steps 1 --batch 2"
    assert "used as it is" in distortions(f"train data --out run --one-channel {options}")[2]
    options += " --one-channel --wrong-labels 0.5"
    assert distortions(f"train photos --out run {options}")[:2] == (0, "run/model\n")
    settings = json.loads(Path("run/run.json").read_text())["settings"]
    assert (settings["one_channel"], settings["wrong_label_share"]) == (True, 0.5)
    assert distortions("detect data/test --model run/model")[0] == 0


def test_the_published_preset_holds_the_original_settings(distortions, monkeypatch):
    plans = []

    def note(folders, out, plan, device, cluster, progress):
        sys.exit(plans.append((plan, cluster)))

    monkeypatch.setattr("toolsight.training.distortions.study.study_label_noise", note)
    distortions("study photos --out study --preset published --steps 7 --cluster auto")
    ((plan, cluster),) = plans
    assert plan.noise_percents == (0, 0.25, 0.5, 0.75, 1, 2, 3, 4, 5)
    assert (plan.training.backbone, plan.visible_only, plan.repeats) == ("vgg16", False, 1)
    assert (plan.training.steps, cluster) == (7, "auto")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("generate missing --out x", 1, "missing is not a folder"),
        ("generate photos --out data", 1, "data is not empty"),
        ("generate photos --out x --kinds smear", 2, "the kinds must be"),
        ("generate photos --out x --count 2000000", 2, "1,000,000"),
        ("train photos --out x --steps 0", 2, "positive number of steps"),
        ("study photos --out x --noise 0,lots", 2, "percentages"),
        ("study photos --out x --noise 101", 2, "from 0 to 100"),
        ("evaluate data --count 5", 2, "scored as it is"),
        ("detect photos --threshold 0", 2, "threshold"),
    ],
)
def test_a_wrong_call_gets_one_line_and_writes_nothing(distortions, arguments, code, cause):
    actual, out, err = distortions(arguments)
    assert (actual, out) == (code, "")
    assert cause in err.splitlines()[-1]
    assert not Path("x").exists()
