import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.stream.results.scripted import observations, write_results
from toolsight.stream.errors import SettingsError
from toolsight.stream.timelines.evaluation import evaluate_timeline
from toolsight.ui.cli.main import app

LEFT = "0 19 T0\n20 99 T2\n100 199 T0\n"
RIGHT_WITH_LONGER_CUT = "0 9 T0\n10 119 T1\n120 129 T0\n130 169 T3\n170 199 T0\n"


@pytest.fixture
def case(tmp_path):
    write_results(tmp_path / "case")
    (tmp_path / "left.txt").write_text(LEFT)
    (tmp_path / "right.txt").write_text(RIGHT_WITH_LONGER_CUT)
    return tmp_path / "case", tmp_path / "left.txt", tmp_path / "right.txt"


def test_the_command_scores_both_hands_and_plots(case, tmp_path):
    results, left, right = map(str, case)
    call = ["evaluate", results, "--left", left, "--right", right]
    assert "accuracy         0.950  1.000  0.900" in CliRunner().invoke(app, call).stdout
    call += ["--json", "--out", str(tmp_path / "out")]
    printed = json.loads(CliRunner().invoke(app, call).stdout)
    assert printed["classes"]["scissors"]["recall"] == 0.5
    assert printed == json.loads((tmp_path / "out/metrics.json").read_text())
    with Image.open(tmp_path / "out/timeline.png") as plot:
        assert (213, 94, 0) in {colour for _, colour in plot.convert("RGB").getcolors(1 << 16)}
    assert "not an empty folder" in str(CliRunner().invoke(app, call).exception)


def test_a_corrected_segments_file_scores_like_frame_ranges(case):
    results, left, right = case
    table = results / "segments.csv"
    table.write_text(table.read_text().replace("13.0,15.0", "13.0,17.0"))
    by_ranges = evaluate_timeline(results, left=left, right=right)
    assert evaluate_timeline(results, table).scores == by_ranges.scores


def test_a_part_of_a_video_is_scored_by_the_videos_frame_numbers(case, tmp_path):
    script = [("forceps", 5), ("empty", 10)]
    write_results(tmp_path / "part", observations(script, script, start_s=5))
    evaluation = evaluate_timeline(tmp_path / "part", left=case[1])
    assert (evaluation.scores.frames, evaluation.scores.accuracy) == (150, 1)


@pytest.mark.parametrize(
    ("text", "warning"),
    [("0 599 T0", "same video"), ("0 99 T0", "only 100 of 200"), ("0 199 clamp", "not know clamp")],
)
def test_a_truth_that_fits_badly_is_pointed_out(case, text, warning):
    case[1].write_text(text)
    assert warning in " ".join(evaluate_timeline(case[0], left=case[1]).warnings)


def test_results_need_a_truth(case):
    assert isinstance(CliRunner().invoke(app, ["evaluate", str(case[0])]).exception, SettingsError)
