"""No command attempts a connection. strace sees native libraries too, which Python hooks miss."""

import os
import subprocess
import sys

import psutil
import pytest
from gradio_client import Client, handle_file
from PIL import Image

from tests.distortion_pictures import write_photos
from tests.media import numbered, quadrants, write_video
from tests.needs import command, free_port, program
from tests.stream.live.servers import wait_for
from toolsight.telemetry import SILENT_ENVIRONMENT
from toolsight.training.hands.drawn_stills import write_stills

pytestmark = pytest.mark.slow


def connections(call, folder, meanwhile=lambda _: None):
    # OpenVINO is silent by itself where CI is set, and consent files would lie in the home folder.
    kept = {k: v for k, v in os.environ.items() if k != "CI" and k not in SILENT_ENVIRONMENT}
    log = folder / "calls.log"
    trace = [program("strace"), "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg,sendmmsg"]
    environment = kept | {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    with (folder / "output.log").open("w+") as output:
        options = {"cwd": folder, "env": environment, "stdout": output, "stderr": output}
        with subprocess.Popen([*trace, "-o", log, *call], **options) as run:
            meanwhile(run)
        output.seek(0)
        assert run.returncode == 0, output.read()
    return [line for line in log.read_text().splitlines() if "AF_INET" in line]


def test_the_trace_sees_an_attempt(tmp_path):
    attempt = f"import socket; socket.socket().connect_ex(('127.0.0.1', {free_port()}))"
    assert "127.0.0.1" in connections([sys.executable, "-c", attempt], tmp_path)[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privacy")
    write_video(folder / "a.mp4", numbered(10))
    Image.fromarray(quadrants()).save(folder / "a.png")
    write_photos(folder / "photos", 4)
    write_stills(folder / "drawn", range(2))
    return folder


@pytest.mark.parametrize(
    "calls",
    [
        "analyze a.mp4 --out results --health; report results/a --delay 0; compare results/a",
        "doctor; detect a.png; circles detect a.png; distortions detect a.png",
        "live a.mp4 --duration 1",
        "demo --seconds 2 --out demo; label demo/demo.mp4 --frames 6 --out set;"
        "train set --epochs 1 --out run; evaluate set --model run",
        "export --calibration drawn --precision fp32 --out exported",
        "study drawn --sizes slim --optimizers muon --flips swap --epochs 1 --size 64 --out grid",
        "circles generate --train 2 --validation 2 --test 2 --out rings; circles evaluate rings;"
        "circles train --minutes 0.01 --out ring-run",
        "distortions generate photos --count 4 --out damaged;"
        "distortions evaluate photos --count 4;"
        "distortions train photos --steps 1 --batch 2 --out damage-run;"
        "distortions study photos --noise 0 --repeats 1 --steps 1 --batch 2 --train-pictures 2"
        " --test-pictures 4 --out noise-study",
    ],
    ids=lambda calls: calls.split()[0],
)
def test_no_command_attempts_a_connection(folder, calls):
    for call in calls.split(";"):
        assert connections(command(*call.split()), folder) == [], call


def test_a_server_attempts_no_connection_while_it_is_used(folder):
    port = free_port()

    def use(tracer):
        try:
            wait_for(lambda: "Ctrl+C" in (folder / "output.log").read_text(), 90)
            client = Client(f"http://127.0.0.1:{port}", verbose=False)
            assert "hands.csv" in client.predict(handle_file(folder / "a.mp4"), api_name="/analyze")
        finally:
            for server in psutil.Process(tracer.pid).children():
                server.terminate()

    assert connections(command("serve", "--port", port), folder, use) == []
