"""How soon `toolsight live` is back after a fault, how soon it stops, and what a kill loses."""

import json
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from benchmarks.live.rig import KEYFRAME_INTERVAL_S, Cameras, cameras, verdict
from tests.needs import command
from tests.stream.live.servers import Mosquitto, statuses, subscriber, wait_for
from toolsight.stream.results.folder import Results

RESUME_S, STOP_S, LOSS_S, DELAY_S = 3 + KEYFRAME_INTERVAL_S, 2, 2, 1
Lines = list[dict[str, Any]]


@contextmanager
def live(*arguments: object) -> Iterator[tuple["subprocess.Popen[bytes]", Lines]]:
    """Yields, once results flow, the process and the growing list of its causal states."""
    full = command("live", *arguments, "--jsonl", "-", "--delay", DELAY_S)
    process = subprocess.Popen(full, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    lines: Lines = []
    causal = (line for line in map(json.loads, process.stdout or ()) if not line["delay_s"])
    threading.Thread(target=lines.extend, args=[causal], daemon=True).start()
    try:
        wait_for(lambda: len(lines) > 60)
        yield process, lines
    finally:
        process.kill()
        process.wait()


def report(what: str, seconds: float, target_s: float) -> None:
    print(f"{what}: {seconds:.2f} s, target {target_s} {verdict(seconds <= target_s)}")


def resuming(rig: Cameras) -> None:
    with Mosquitto(rig.folder) as broker, live(*rig.urls, "--mqtt", broker.url()) as (_, lines):
        server = rig.server
        for fail, mend in (server.kill, server.start), (server.freeze, server.thaw):
            fail()
            time.sleep(5)
            before = len(lines)
            mend()
            began = time.monotonic()
            wait_for(lambda: len(lines) > before)  # noqa: B023
            report(
                f"results after the server's {fail.__name__}", time.monotonic() - began, RESUME_S
            )
        broker.kill()
        time.sleep(2.1)
        broker.start()
        began = time.monotonic()
        with subscriber(broker) as received:
            wait_for(lambda: statuses(received))
            report("status after the broker's kill", time.monotonic() - began, RESUME_S)


def stopping(rig: Cameras, stop: signal.Signals) -> None:
    """With a camera that never answers, and a frozen broker."""
    out = rig.folder / stop.name
    with socket.create_server(("127.0.0.1", 0)) as mute, Mosquitto(rig.folder) as broker:
        sources = f"room={rig.urls[0]}", f"rtsp://127.0.0.1:{mute.getsockname()[1]}/"
        with live(*sources, "--out", out, "--mqtt", broker.url()) as (process, lines):
            broker.freeze()
            time.sleep(2.5 * (stop == signal.SIGKILL))
            process.send_signal(stop)
            began = time.monotonic()
            process.wait()
            took_s = time.monotonic() - began
    results = Results(next(out.glob("room/2*")))
    if stop != signal.SIGKILL:
        assert results.summary["complete"]
        report(f"exit after {stop.name}", took_s, STOP_S)
        return
    due_s = lines[-1]["time"] - DELAY_S
    report("rows lost beyond the delay", due_s - list(results.states())[-1].time_s, LOSS_S)
    recorded_s = length_s(next(out.glob("room/recordings/*.mp4")))
    report("video lost beyond the delay", due_s - recorded_s, LOSS_S)


def length_s(video: Path) -> float:
    with av.open(video) as container:
        return max(frame.time for frame in container.decode(video=0))


def main() -> None:
    with cameras() as rig:
        resuming(rig)
        for stop in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            stopping(rig, stop)


if __name__ == "__main__":
    main()
