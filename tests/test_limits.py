"""Input past a stated limit is refused at once, by a process with little memory and CPU time."""

import resource

import pytest
from PIL import Image

from tests.needs import toolsight


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(8 << 30)


CASES = {
    "picture": ("detect a.png", lambda path: Image.new("1", (12_000, 12_000)).save(path)),
    "video": (
        "analyze a.y4m --out out",
        lambda path: path.write_bytes(b"YUV4MPEG2 W16000 H16000 F30:1 C420\nFRAME\n"),
    ),
    "config size": ("live a.toml", sparse),
    "config nesting": ("live a.toml", lambda path: path.write_text("a = " + "[" * 900_000)),
    "dotted key": ("live a.toml", lambda path: path.write_text("a." * 400_000 + "a = 1")),
}


@pytest.mark.parametrize("case", CASES)
def test_refused_in_one_line(tmp_path, monkeypatch, case):
    call, make = CASES[case]
    make(tmp_path / call.split()[1])
    monkeypatch.setenv("TOOLSIGHT_CORES", "2")  # Each thread's stack counts against the cap.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    run = toolsight(*call.split(), "--device", "cpu", cwd=tmp_path, preexec_fn=cap)
    (message,) = (line for line in run.stderr.splitlines() if "model on" not in line)
    assert "limit" in message
    assert run.returncode == 1
