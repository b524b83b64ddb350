import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from toolsight.stream.errors import InputError, OutputError, SettingsError
from toolsight.stream.hands.detector import HandDetector
from toolsight.training.hands import fitting, objective
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.recipe import Recipe, parse_size
from toolsight.training.hands.run import train_hands, train_network
from toolsight.training.hands.training_data import TrainingData

pytestmark = pytest.mark.slow


def tiny(*data, **changes):
    return Recipe(data, **{"size_wh": (96, 64), "batch": 4, "epochs": 1} | changes)


def train(recipe, out, **options):
    return train_network(recipe, TrainingData(recipe), out, "cpu", threads=1, **options)


def test_other_tools_train_into_a_model_that_runs(make_data_set, tmp_path):
    recipe = tiny(make_data_set(tools=("clamp", "suction")), seed=7)
    model = train_hands(recipe, tmp_path / "run", device="cpu", threads=1)
    detector = HandDetector(model.folder, "cpu")
    assert (detector.tools, detector.input_wh) == (("clamp", "suction"), (96, 64))
    assert len(detector.observe_picture(np.zeros((72, 96, 3), np.uint8)).candidates) == 2
    assert model.agreement["fp32"] > 0.999
    record = json.loads((model.folder / "run.json").read_text())
    assert (record["seed"], record["settings"]["batch"], record["data"]["files"]) == (7, 4, 16)
    assert "torch" in record["versions"]
    assert (model.folder / "curves.png").exists()


def test_a_network_from_nothing_learns(make_data_set, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MIN_STEPS_PER_CHECK", 10)
    data = make_data_set(tools=("empty",))
    recipe = tiny(data, start="nothing", epochs=30, batch=8, flip="naive")
    _, history = train(recipe, tmp_path / "run")
    assert history[-1]["train_loss"] < 0.9 * history[0]["train_loss"]


def test_a_resumed_run_ends_as_an_unbroken_one(make_data_set, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MIN_STEPS_PER_CHECK", 2)
    data = make_data_set(tools=("forceps", "empty"))
    folders = {"unlabelled": (data / "images/val",), "negatives": (data / "images/val",)}
    recipe = tiny(data, epochs=2, teacher="bundled", **folders)
    train(recipe, tmp_path / "whole")

    def stop(done, _):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "broken", progress=stop)
    with pytest.raises(OutputError, match="--resume"):
        train(recipe, tmp_path / "broken")
    with pytest.raises(SettingsError, match="seed = 0, not 1"):
        train(replace(recipe, seed=1), tmp_path / "broken", resume=True)
    steps = []
    train(recipe, tmp_path / "broken", resume=True, progress=lambda done, _: steps.append(done))
    assert steps == [0.75, 1]
    whole, broken = (load_file(tmp_path / n / "weights.safetensors") for n in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)

    (data / "labels/train/trainvideo_0.txt").write_text("")
    with pytest.raises(InputError, match="the data changed"):
        train(recipe, tmp_path / "broken", resume=True)


def test_bfloat16_gives_nearly_the_loss_of_fp32(make_data_set, tmp_path, monkeypatch):
    recipe, losses = tiny(make_data_set(tools=("empty",), stills=4), teacher="bundled"), []
    for reduced in (False, True):
        monkeypatch.setattr(objective, "has_bfloat16", lambda _, answer=reduced: answer)
        losses.append(train(recipe, tmp_path / str(reduced))[1][0]["train_loss"])
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.25)


def test_a_damaged_picture_stops_the_run_before_its_first_step(make_data_set, tmp_path):
    data = make_data_set()
    (data / "images/train/trainvideo_3.jpg").write_text("no picture")
    with pytest.raises(InputError, match=r"trainvideo_3\.jpg: not a picture"):
        train(tiny(data), tmp_path / "run", progress=lambda *_: pytest.fail("it took a step"))


def test_data_sets_are_joined_by_hand_and_tool(make_data_set):
    first, second = make_data_set("a", ("clamp", "empty")), make_data_set("b", ("empty", "probe"))
    training_data = TrainingData(tiny(first, second, include_valid=True))
    assert [len(stills) for stills in training_data.training] == [10, 10]
    held = [
        training_data.classes.names[still.labels[1].class_id]
        for still in training_data.training[1][:2]
    ]
    assert held == ["Left_Empty", "Left_Probe"]


def test_a_tool_of_one_hand_gains_its_twin_and_a_class_without_a_hand_is_refused(make_data_set):
    (data_set,) = TrainingData(tiny(make_data_set())).data_sets
    classes = ClassList.covering([replace(data_set, names=("forceps (left)",))])
    assert (classes.names, classes.mirrored) == (("forceps (left)", "Right_Forceps"), [1, 0])
    with pytest.raises(InputError, match="'forceps' must name one hand"):
        ClassList.covering([replace(data_set, names=("forceps",))])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"epochs": 0}, "--epochs"),
        ({"minutes": float("nan")}, "--minutes"),
        ({"mix": (1, 2)}, "--mix"),
        ({"batch": 1}, "--batch"),
        ({"size_wh": (100, 64)}, "multiples of 32"),
        ({"optimizer": "lion"}, "one of muon"),
        ({"unlabelled": ("clips",)}, "needs a --teacher"),
        ({"network": "dinov2"}, "hf download"),
    ],
)
def test_wrong_settings_are_refused(changes, cause):
    with pytest.raises(SettingsError, match=cause):
        tiny("data", **changes)


def test_a_small_data_set_gets_enough_steps_unless_told_otherwise():
    recipes = (Recipe(("data",), **limit) for limit in ({}, {"epochs": 8}, {"minutes": 5}))
    assert [recipe.steps(40) for recipe in recipes] == [500, 10, None]


def test_a_width_alone_means_four_to_three():
    assert [parse_size(text) for text in ("640", "512 X 288")] == [(640, 480), (512, 288)]
