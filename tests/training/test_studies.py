from pathlib import Path

import pytest

from toolsight.stream.errors import OutputError, SettingsError
from toolsight.training.studies import run_study

SETTINGS = {"steps": 5, "data": Path("photos"), "size": (3, 4)}


def square(number):
    return {"square": number**2}


def test_a_stopped_study_goes_on_without_repeating_finished_runs(tmp_path):
    jobs, called = {"one": 1, "two": 2, "three": 3}, []

    def stops_once(number):
        called.append(number)
        if called == [1, 2]:
            raise KeyboardInterrupt
        return square(number)

    with pytest.raises(KeyboardInterrupt):
        run_study(stops_once, jobs, SETTINGS, tmp_path)
    results = run_study(stops_once, jobs, SETTINGS, tmp_path)
    assert called == [1, 2, 2, 3]
    assert results == {name: square(number) for name, number in jobs.items()}


def test_other_settings_are_refused_even_under_new_names(tmp_path):
    run_study(square, {"one": 1}, SETTINGS, tmp_path)
    with pytest.raises(OutputError, match="steps = 5, not 6"):
        run_study(square, {"two": 2}, SETTINGS | {"steps": 6}, tmp_path)


def test_a_name_cannot_leave_the_folder(tmp_path):
    with pytest.raises(SettingsError, match="cannot name a run"):
        run_study(square, {"../one": 1}, SETTINGS, tmp_path)
