import subprocess
import sys

from training.demo.run import run_demo


def test_a_second_demo_leaves_the_first_and_the_users_files_alone(tmp_path):
    (tmp_path / "demo.mp4").write_text("mine")
    first, second = (run_demo(tmp_path, seconds=0.2) for _ in range(2))
    assert (first.results.folder.name, second.results.folder.name) == ("demo-2", "demo-3")
    assert (tmp_path / "demo.mp4").read_text() == "mine"


def test_the_command_does_the_whole_job_without_the_training_extra(tmp_path):
    without_extra = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'ultralytics', 'pycocotools']));"
        "from ui.cli.main import main; main()"
    )
    command = [sys.executable, "-c", without_extra, "demo", "--seconds", "1"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "synthetic" in run.stdout
    written = {file.name for file in (tmp_path / "results/demo").iterdir()}
    assert {"hands.csv", "segments.csv", "summary.json", "annotated.mp4", "report.html"} <= written
