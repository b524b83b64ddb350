from pathlib import Path

import pytest
from typer.testing import CliRunner

from toolsight.training.hands import run, study
from toolsight.training.hands.recipe import Recipe
from toolsight.ui.cli.train import app


def invoke(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


@pytest.fixture
def recipes(monkeypatch):
    seen = []

    def record(recipe, out, **_):
        seen.append(recipe)
        return run.TrainedModel(out, [], {"fp32": 1.0})

    monkeypatch.setattr(run, "train_hands", record)
    return seen


def test_the_defaults_are_the_recipe_s_and_stdout_is_the_model(recipes):
    assert invoke("train data --out model").stdout == "model\n"
    assert recipes == [Recipe((Path("data"),))]


def test_options_reach_the_recipe(recipes):
    invoke("train a b --out m --mix 3,1 --size 640 --teacher t --unlabelled u --unlabelled v")
    (recipe,) = recipes
    assert (recipe.mix, recipe.size_wh, recipe.teacher) == ((3, 1), (640, 480), "t")
    assert recipe.unlabelled == (Path("u"), Path("v"))


def test_study_options_change_the_preset(monkeypatch):
    plans = []
    empty = study.StudyTable("test", {})
    monkeypatch.setattr(study, "study_hands", lambda d, o, plan, **_: plans.append(plan) or empty)
    invoke("study data --out s --preset published --sizes N,s --seed 3")
    assert (plans[0].sizes, plans[0].seed, plans[0].epochs) == (("n", "s"), 3, 100)
