import csv

import pytest
from typer.testing import CliRunner

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.timelines.collection import evaluate_timelines
from toolsight.stream.timelines.exchange import export_timeline
from toolsight.ui.cli.main import app

FLICKERING = [("empty", 2), *[("forceps", 0.9), ("scissors", 0.1)] * 8, ("empty", 10)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    write_results(root / "results/clean")
    write_results(root / "results/flickering", observations(FLICKERING))
    return root


def truth_in(folder, study, left, right):
    paths = export_timeline(study / "results/clean", "vts", folder / "made")
    for name in "clean", "flickering":
        for path, pattern in zip(paths, (left, right), strict=True):
            (target := folder / "truth" / pattern.format(name)).parent.mkdir(
                parents=True, exist_ok=True
            )
            target.write_text(path.read_text())
    return folder / "truth"


@pytest.mark.parametrize(
    "patterns",
    [
        ("{}.left.txt", "{}.right.txt"),
        ("tools_left/{}.txt", "tools_right/{}.txt"),
        ("{}/Left.txt", "{}/Right.txt"),
    ],
)
def test_timelines_are_found_by_their_names(study, tmp_path, patterns):
    evaluation = evaluate_timelines(study / "results", truth_in(tmp_path, study, *patterns))
    accuracies = [own["as stored"].accuracy for own in evaluation.recordings.values()]
    assert (accuracies, evaluation.scores["as stored"].accuracy) == ([1, 0.98], 0.99)


def test_the_command_compares_smoothers_and_goes_on_past_a_missing_truth(study, tmp_path):
    truth = truth_in(tmp_path, study, "{}_left.txt", "{}_right.txt")
    for path in truth.glob("clean*"):
        path.rename(path.with_name(path.name.replace("clean", "stray")))
    call = ["evaluate", study / "results", "--truth", truth, "--out", tmp_path / "out"]
    result = CliRunner().invoke(
        app, [*map(str, call), "--smoother", "none", "--smoother", "markov"]
    )
    assert (result.exit_code, "constant answer" in result.stdout) == (1, True)
    assert "no timeline is named after clean.mp4" in result.stderr
    assert "1 timelines have no results: stray" in result.stderr
    rows = csv.DictReader((tmp_path / "out/scores.csv").read_text().splitlines())
    segments = {row["smoother"]: row["segments"] for row in rows}
    assert segments == {"as stored": "23", "none": "23", "markov, 2 s": "8"}


def test_two_timelines_of_one_video_are_not_chosen_between(study, tmp_path):
    truth = truth_in(tmp_path, study, "{}.left.txt", "{}.right.txt")
    export_timeline(study / "results/clean", "elan", truth)
    assert "several timelines" in evaluate_timelines(study / "results", truth).errors[0]
