"""The real command, in a process of its own."""

import json
import re
import resource
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.media import decoded, numbered, write_video
from tests.needs import command, free_port, toolsight
from tests.stream.live.servers import (
    PASSWORD,
    SECRET_PARTS,
    USER,
    MediaMtx,
    Mosquitto,
    fetch,
    listens,
    publisher,
    statuses,
    subscriber,
    wait_for,
)
from toolsight.stream.live.messages import FeedStatus, SinkStatus
from toolsight.stream.results.folder import Results
from toolsight.ui.cli.live_table import table_text

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "clip.mp4"
    return write_video(path, numbered(250), rate=10, options={"tune": "zerolatency", "g": "5"})


@contextmanager
def live(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command("live", "--network", "fast", *arguments), **pipes, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, time_s):
    """The first look-ahead state at or after this time."""
    lines = map(json.loads, process.stdout)
    return next(line for line in lines if line["delay_s"] and line["time"] >= time_s)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_whole_files_and_no_password(tmp_path, clip, stop):
    out, port, login = tmp_path / "out", free_port(), f"{USER}:{PASSWORD}@"
    with (
        MediaMtx(tmp_path) as server,
        Mosquitto(tmp_path) as broker,
        publisher(clip, server.url("locked")),
        subscriber(broker) as received,
        socket.create_server(("127.0.0.1", 0)) as mute,
        live(
            f"room={server.url('locked', login)}",
            f"rtsp://{login}127.0.0.1:{free_port()}/password={PASSWORD.replace('@', '%40')}",
            f"rtsp://{login}127.0.0.1:{mute.getsockname()[1]}/",
            *("--out", out, "--jsonl", "-", "--mqtt", broker.url(), "--metrics", port),
            *("--timeout", 600, "--delay", 0.5, "--health"),
        ) as process,
    ):
        read_until(process, 0.5)
        shown = fetch(port, "/metrics")[1] + fetch(port, "/healthz")[1]
        process.send_signal(stop)
        printed, said = process.communicate(timeout=30)
        wait_for(lambda: not statuses(received)[-1]["online"])
    assert "Connection refused" in said
    assert "error: 127.0.0.1-2 gave no frame" in said
    assert process.returncode == 1
    results = Results(next(out.glob("room/2*")))
    assert results.summary["complete"]
    recorded = sum(len(decoded(path)) for path in out.glob("room/recordings/*.mp4"))
    assert results.summary["frames"] == len(list(results.states())) == recorded > 0
    shown += printed + said + repr(received)
    for path in out.rglob("*"):
        shown += path.name + (path.read_text("latin-1") if path.is_file() else "")
    assert not [part for part in SECRET_PARTS if part in shown]


def test_a_kill_leaves_readable_files_and_the_last_will(tmp_path, clip):
    with (
        Mosquitto(tmp_path) as broker,
        subscriber(broker) as received,
        live(clip, "--out", tmp_path, "--jsonl", "-", "--mqtt", broker.url()) as process,
    ):
        reached_s = read_until(process, 3)["time"]
        process.kill()
        wait_for(lambda: not statuses(received)[-1]["online"])
    results = Results(next(tmp_path.glob("clip/2*")))
    assert not results.summary["complete"]
    assert list(results.states())[-1].time_s >= reached_s - 2
    assert decoded(next(tmp_path.glob("clip/recordings/*.mp4")))[-1][0] >= reached_s - 2
    assert toolsight("report", results.folder, "--out", tmp_path / "again").returncode == 0
    (table,) = (tmp_path / "again").rglob("hands.csv")
    assert (
        table.read_text().splitlines()[:3]
        == (results.folder / "hands.csv").read_text().splitlines()[:3]
    )


def test_a_disk_that_takes_no_more_gives_one_error_and_detection_goes_on(tmp_path, clip):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    files = "--out", tmp_path, "--jsonl", tmp_path / "states.jsonl"
    with live(clip, *files, "--metrics", port := free_port(), preexec_fn=limit_files) as process:
        wait_for(lambda: listens(port) and fetch(port, "/healthz")[1].count("too large") >= 3)
        wait_for(
            lambda: re.search(r"frames_total.* ([4-9]\d|\d{3})\.0", fetch(port, "/metrics")[1])
        )
        process.terminate()
        said = process.communicate(timeout=30)[1]
    assert said.count("File too large") == 1
    assert "Traceback" not in said
    assert [json.loads(line) for line in (tmp_path / "states.jsonl").read_text().splitlines()]
    assert "dropped" in said.splitlines()[-1]
    assert process.returncode == 1


def test_it_ends_when_its_only_reader_has_gone(clip):
    with live(clip, "--loop", "--jsonl", "-") as process:
        assert json.loads(process.stdout.readline())["delay_s"] == 0
        process.stdout.close()
        assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--delay", "all"], "delay must be 0 to 30"),
        (["--keep-gb", "1"], "needs --out"),
        (["--record", "cases"], "needs --out"),
        (["--control", "--metrics", "9108"], "TOOLSIGHT_CONTROL_TOKEN"),
        (["--duration", "0"], "--duration must be more than 0"),
        (["--metrics", "x"], "--metrics takes a port"),
        (["--mqtt", "nurse:hunter2@hub"], "a broker's address is"),
    ],
)
def test_a_wrong_call_gets_one_line(clip, arguments, cause):
    result = toolsight("live", clip, *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
    assert "hunter2" not in result.stderr


def test_the_status_table():
    down = FeedStatus("room", "", "down", "no\x1b answer", None, 0, 9, 2, 1, 3.0, 4.0, None, ())
    lines = table_text(
        [down], [SinkStatus("log", "", 0), SinkStatus("hub", "away", 7)]
    ).splitlines()
    assert lines[1].split() == [
        "room",
        "down",
        "-",
        "0.0",
        "-",
        "2",
        "1",
        "-",
        "-",
        "no\\x1b",
        "answer",
    ]
    assert lines[2:] == ["hub: away, 7 dropped"]
