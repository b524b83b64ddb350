import csv
import json
from functools import partial

import pytest
from PIL import Image

from toolsight.stream.circles.drawing import FOUND_COLOUR
from toolsight.stream.circles.geometry import Circle, circle_iou
from toolsight.training.circles import default
from toolsight.training.circles.config import PUBLISHED
from toolsight.training.circles.dataset import read_labels
from toolsight.training.loop import read_checkpoint


@pytest.fixture
def circles(in_process, monkeypatch, tmp_path):
    """Runs `toolsight circles ...` in a folder that holds a small data set."""

    run = partial(in_process, "circles")
    monkeypatch.chdir(tmp_path)
    sizes = "--img-size 32 --min-radius 8 --train 48 --validation 4 --test 5"
    assert run(f"generate --out data --noise-level 0.1 {sizes}")[0] == 0
    return run


def test_detect_goes_on_after_an_unreadable_picture(circles, tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")
    Image.new("L", (50, 40)).save("blank.png")
    code, out, err = circles("detect broken.png blank.png data/test --json")
    assert (code, err.splitlines()[-1]) == (1, "error: broken.png: not a picture")
    blank, *lines = map(json.loads, out.splitlines())
    assert blank == {"file": "blank.png", "circle": None}
    labels = read_labels(tmp_path / "data/test")
    assert len(lines) == len(labels)
    for line in lines:
        assert circle_iou(Circle(**line["circle"]), labels[tmp_path / line["file"]]) > 0.9
    assert circles("detect blank.png")[1] == "blank.png: no circle\n"


def test_detect_saves_each_picture_with_its_circle_and_replaces_nothing(circles, tmp_path):
    command = "detect data/test/000000.png data/validation/000000.png --out drawn --json"
    lines = [json.loads(line) for line in circles(command)[1].splitlines()]
    assert [line["drawn"] for line in lines] == ["drawn/000000.png", "drawn/000000-2.png"]
    for line in lines:
        assert FOUND_COLOUR in {colour for _, colour in Image.open(line["drawn"]).getcolors(2**20)}
    assert "pass --overwrite" in circles(command)[2]
    assert circles(f"{command} --overwrite")[0] == 0
    assert (
        "one of the pictures to read" in circles("detect data/test --out data/test --overwrite")[2]
    )


def test_evaluate_takes_a_data_set_a_split_or_fresh_pictures(circles):
    for arguments, images in (("data", 5), ("data/validation", 4), ("--count 7 --no-fit", 7)):
        scores = json.loads(circles(f"evaluate {arguments} --json")[1])
        assert (scores["images"], scores["accuracy"]["0.7"]) == (images, 1)
    assert "IoU > 0.9" in circles("evaluate data")[1]
    assert circles("evaluate data --noise-level 0.9")[0] == 2


@pytest.mark.slow
def test_the_baseline_learns_and_its_export_scores_as_it_did(circles, tmp_path):
    config = PUBLISHED.model_dump() | {"batch_size": 16, "num_epochs": 4, "lr": 0.001}
    config["save_every"] = 2
    (tmp_path / "config.json").write_text(json.dumps(config))
    command = "train --network baseline --data data --config config.json --out run"
    assert circles(command)[0] == 0
    first, *_, last = csv.DictReader((tmp_path / "run/history.csv").read_text().splitlines())
    assert float(last["train_loss"]) < float(first["train_loss"]) / 2
    scores = json.loads(circles("evaluate data --model run/model --json")[1])
    assert scores["mean_iou"] == pytest.approx(float(last["test_mean_iou"]), abs=1e-4)
    assert "takes only 32x32" in circles("evaluate --model run/model")[2]
    assert "earlier run" in circles(command)[2]
    kept = [read_checkpoint(tmp_path / f"run/checkpoint-{epochs}.pt") for epochs in (2, 4)]
    assert [len(checkpoint["history"]) for checkpoint in kept] == [2, 4]

    record = (tmp_path / "run/run.json").read_text()
    assert "was started with seed 0" in circles(f"{command} --resume --seed 1")[2]
    assert "with network baseline" in circles("train --out run --resume")[2]
    Image.new("L", (32, 32)).save("data/train/000000.png")
    assert "on other pictures" in circles(f"{command} --resume")[2]
    assert (tmp_path / "run/run.json").read_text() == record


@pytest.mark.slow
def test_the_default_trains_resumes_and_exports(circles, monkeypatch):
    monkeypatch.setattr(default, "VALIDATION_COUNT", 2)
    monkeypatch.setattr(default, "CALIBRATION_COUNT", 8)
    assert circles("train --out run --minutes 0.001")[0] == 0
    assert circles("train --out run --minutes 0.001 --resume")[0] == 0
    assert "was started with minutes 0.001" in circles("train --out run --minutes 2 --resume")[2]
    assert circles("evaluate data --model run/model")[0] == 0


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"lr": None}, "lr"),
        ({"epochs": 5}, "epochs"),
        ({"batch_size": "many"}, "batch_size"),
        ({"kernel_size": 0}, "kernel_size"),
        ({"save_every": True}, "save_every"),
    ],
)
def test_a_wrong_or_missing_config_key_is_named_in_one_line(circles, tmp_path, change, key):
    config = {k: v for k, v in (PUBLISHED.model_dump() | change).items() if v is not None}
    (tmp_path / "config.json").write_text(json.dumps(config))
    code, _, err = circles("train --network baseline --data data --config config.json --out run")
    assert code == 1 and err.count("\n") == 1 and f"config.json: {key}:" in err
    assert not (tmp_path / "run").exists()
