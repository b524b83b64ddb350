"""No command attempts a connection. strace sees native libraries too, which Python hooks miss."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from stream.privacy import SILENT_ENVIRONMENT
from tests.media import numbered, quadrants, write_video
from tests.needs import command, free_port, program


def connections(call, folder):
    # OpenVINO is silent by itself where CI is set, and consent files would lie in the home folder.
    kept = {k: v for k, v in os.environ.items() if k != "CI" and k not in SILENT_ENVIRONMENT}
    log = folder / "calls.log"
    trace = [program("strace"), "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg,sendmmsg"]
    environment = kept | {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    run = subprocess.run(
        [*trace, "-o", log, *call], cwd=folder, env=environment, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    return [line for line in log.read_text().splitlines() if "AF_INET" in line]


def test_the_trace_sees_an_attempt(tmp_path):
    attempt = f"import socket; socket.socket().connect_ex(('127.0.0.1', {free_port()}))"
    assert "127.0.0.1" in connections([sys.executable, "-c", attempt], tmp_path)[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    write_video(folder / "a.mp4", numbered(10))
    Image.fromarray(quadrants()).save(folder / "a.png")
    return folder


@pytest.mark.parametrize(
    "calls",
    [
        "analyze a.mp4 --out results --health; report results/a --delay 0; compare results/a",
        "doctor; detect a.png; circles detect a.png; distortions detect a.png",
        "live a.mp4 --duration 1",
        "demo --seconds 2 --out demo; label demo/demo.mp4 --frames 6 --out set;"
        "train set --epochs 1 --out run; evaluate set --model run",
    ],
    ids=lambda calls: calls.split()[0],
)
def test_no_command_attempts_a_connection(folder, calls):
    for call in calls.split(";"):
        assert connections(command(*call.split()), folder) == [], call
