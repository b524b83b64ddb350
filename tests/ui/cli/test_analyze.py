import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from tests.media import numbered, quadrants, write_video
from tests.needs import command, toolsight

pytestmark = pytest.mark.slow

NAMES = ["two words", "ניתוח", "手术", "100%d", "[1]", "case:1", "=SUM(A1)", "<b>bold"]


def test_an_archive_with_odd_names_litter_twins_and_failures(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As for redirected output on Windows.
    archive = tmp_path / "archive"
    (archive / "day 2").mkdir(parents=True)
    for name in NAMES:
        write_video(archive / f"{name}.MP4", numbered(2))
    write_video(archive / "day 2/two words.mp4", numbered(3))
    for litter in "._x.mp4", "Thumbs.db", "empty.mp4":
        (archive / litter).touch()
    call = "analyze", ".", "gone.mp4", "--network", "fast", "--out", "results"

    first = toolsight(*call, cwd=archive)
    assert first.returncode == 1
    assert first.stderr.splitlines()[-3:] == [
        "2 of 11 videos failed:",
        "error: empty.mp4: the file is empty",
        "error: gone.mp4: no such file",
    ]
    folders = sorted(f"results/{name}" for name in [*NAMES, "two words-2"])
    assert sorted(first.stdout.splitlines()) == folders
    assert "<b>bold" not in (archive / "results/<b>bold/report.html").read_text()

    again = toolsight(*call, cwd=archive)
    assert again.stderr.count("skipped") == 9
    assert sorted(again.stdout.splitlines()) == folders


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_never_looks_complete_and_is_redone(tmp_path, stop):
    out = tmp_path / "out"
    call = (
        "analyze",
        write_video(tmp_path / "a.mp4", numbered(150)),
        "--network",
        "fast",
        "--out",
        out,
    )
    with subprocess.Popen(command(*call), stderr=subprocess.PIPE, text=True) as run:
        while not list(out.glob("*/observations.bin")):
            assert run.poll() is None
            time.sleep(0.005)
        run.send_signal(stop)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode != 0
    assert not list(out.glob("*/summary.json"))
    assert len(list(out.iterdir())) == (stop == signal.SIGKILL)
    if stop == signal.SIGKILL:
        assert toolsight(*call, "--no-video").returncode == 0
        assert list(out.iterdir()) == [out / "a"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--delay", "soon"], "seconds or 'all'"),
        (["--looks", "0"], "at least 1"),
        (["--window", "votes=7"], "needs --smoother window"),
        (["--mask", "9,9,1,1"], "not a region"),
        (["--start", "1:00", "--end", "30"], "between 0 and the end"),
    ],
)
def test_a_wrong_call_exits_with_2(tmp_path, flags, cause):
    run = toolsight("analyze", "a.mp4", "--out", tmp_path, *flags)
    assert run.returncode == 2
    assert cause in run.stderr
    assert len(run.stderr.splitlines()) == 1


def test_detect_prints_a_line_per_picture(tmp_path, shared_data):
    Image.fromarray(quadrants() * 0).save(tmp_path / "black.png")
    still = shared_data / "vts/images/P040_balloon1_2500.jpg"
    run = toolsight("detect", still, tmp_path / "gone.png", tmp_path / "black.png", "--json")
    real, black = map(json.loads, run.stdout.splitlines())
    assert [hand["hand"] for hand in real["hands"]] == ["left", "right"]
    assert list(real["hands"][0]) == ["hand", "tool", "confidence", "box"]
    assert black == {"file": str(tmp_path / "black.png"), "hands": []}
    assert run.returncode == 1
    assert "gone.png: No such file" in run.stderr


def test_help_imports_nothing_heavy():
    call = [sys.executable, "-X", "importtime", "-m", "toolsight", "--help"]
    run = subprocess.run(call, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "av", "cv2", "torch", "gradio", "pydantic", "jinja2"}
