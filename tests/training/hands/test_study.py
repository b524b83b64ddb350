import csv
from dataclasses import replace
from pathlib import Path

import pytest

from toolsight.stream.errors import OutputError
from toolsight.training.hands.study import study_hands
from toolsight.training.hands.study_plan import PRESETS


def test_the_published_preset_is_the_whole_grid_at_the_original_settings():
    recipes = PRESETS["published"].recipes(Path("data")).values()
    assert len(recipes) == 2 * 3 * 3
    assert {r.network for r in recipes} == {"s", "l"}
    assert {(r.epochs, r.size_wh[0], r.windowed) for r in recipes} == {(100, 640, False)}


def test_the_reduced_preset_changes_one_factor_at_a_time():
    baseline, *others = (name.split("-") for name in PRESETS["reduced"].recipes(Path("data")))
    assert baseline == ["s", "muon", "swap"]
    assert [len(set(name) - set(baseline)) for name in others] == [1] * 6


def test_a_study_goes_on_without_repeating_a_run(make_data_set, tmp_path):
    data, out = make_data_set(), tmp_path / "study"
    plan = replace(PRESETS["reduced"], sizes=("n",), optimizers=("sgd",), flips=("swap",))
    plan = replace(plan, epochs=0.5, size_wh=(64, 64), batch=4)
    first = study_hands(data, out, plan, device="cpu", threads=1)
    second = study_hands(data, out, replace(plan, flips=("swap", "none")), device="cpu", threads=1)
    assert second.results["n-sgd-swap"]["seconds"] == first.results["n-sgd-swap"]["seconds"]
    rows = csv.DictReader((out / "study.csv").read_text().splitlines())
    assert [row["flip"] for row in rows] == ["swap", "none"]
    assert (out / "study.png").exists()
    with pytest.raises(OutputError, match="epochs"):
        study_hands(data, out, replace(plan, epochs=1), device="cpu")
