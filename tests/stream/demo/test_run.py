import subprocess
import sys

import pytest

from toolsight.stream.common.boxes import iou
from toolsight.stream.demo.run import run_demo


@pytest.mark.parametrize("seed", [0, 2], ids=["right-handed", "left-handed"])
def test_the_bundled_model_follows_a_clip_that_it_never_saw(tmp_path, seed):
    demo = run_demo(tmp_path, seed)
    states = list(demo.results.states())
    scores = demo.clip.score(states)
    assert scores.accuracy >= 0.97
    assert scores.segments == scores.true_segments
    pairs = [
        pair
        for truth, state in zip(demo.clip.truth, states, strict=True)
        for pair in zip(truth, state.hands, strict=True)
    ]
    in_view = [
        hand.box and iou(true.box, hand.box) > 0.7 for true, hand in pairs if not true.hidden
    ]
    assert sum(map(bool, in_view)) >= 0.97 * len(in_view)
    behind_the_lamp = [(true.tool, hand.tool) for true, hand in pairs if true.hidden > 0.7]
    assert behind_the_lamp
    assert all(true == found for true, found in behind_the_lamp)


def test_a_second_demo_leaves_the_first_and_the_users_files_alone(tmp_path):
    (tmp_path / "demo.mp4").write_text("mine")
    first, second = (run_demo(tmp_path, seconds=0.2) for _ in range(2))
    assert (first.results.folder.name, second.results.folder.name) == ("demo-2", "demo-3")
    assert (tmp_path / "demo.mp4").read_text() == "mine"


def test_the_command_does_the_whole_job_without_the_training_extra(tmp_path):
    without_extra = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'ultralytics', 'pycocotools']));"
        "from toolsight.ui.cli.main import main; main()"
    )
    command = [sys.executable, "-c", without_extra, "demo", "--seconds", "1"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "synthetic" in run.stdout
    written = {file.name for file in (tmp_path / "results/demo").iterdir()}
    assert {"hands.csv", "segments.csv", "summary.json", "annotated.mp4", "report.html"} <= written
