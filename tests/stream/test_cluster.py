"""A real Ray cluster of two nodes on loopback."""

import os
import signal
import subprocess
import time
from importlib.util import find_spec

import psutil
import pytest
from PIL import Image

from tests.media import write_video
from tests.needs import command, free_port, require, toolsight
from toolsight.stream.analysis import cluster as clusters
from toolsight.stream.demo.scene import Scene
from toolsight.training.studies import read_records

pytestmark = pytest.mark.slow

SAME_FILES = "hands.csv", "segments.csv", "observations.bin"


@pytest.fixture(scope="module")
def cluster():
    """Shared, since it starts slowly. The test that kills its second node comes last."""
    require(find_spec("ray"), "ray")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's switch for loopback only.
        patch.setenv("RAY_health_check_period_ms", "500")
        patch.setenv("RAY_health_check_initial_delay_ms", "0")
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
        nodes = Cluster(True, head_node_args=node | {"include_dashboard": False})
        try:
            yield nodes.address, nodes.add_node(**node)
        finally:
            nodes.shutdown()


def test_a_study_gives_the_local_results(tmp_path, cluster, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # As on the nodes: threads change the rounding.
    (tmp_path / "photos").mkdir()
    for seed in range(8):
        Image.fromarray(Scene(seed, 5).picture(2)).save(tmp_path / f"photos/{seed}.png")
    call = "distortions study photos --noise 0,40 --repeats 1 --steps 3 --batch 2 --device cpu"
    call += " --train-pictures 8 --test-pictures 8 --out"
    records = []
    for out, *flags in ["spread", "--cluster", cluster[0]], ["local"]:
        run = toolsight(*call.split(), out, *flags, cwd=tmp_path)
        assert run.returncode == 0, run.stderr
        records.append(read_records(tmp_path / out))
    assert len(records[0]) == 2
    assert records[0] == records[1]


def test_a_job_that_keeps_killing_its_worker_fails_alone(cluster, monkeypatch):
    def work(job):
        return os._exit(1) if job == "deadly" else 1 / job

    monkeypatch.setattr(clusters, "RETRIES", 1)
    done = dict(clusters.spread(work, ["deadly", 0, 2], cluster[0], failed=lambda _, why: why))
    assert done == {
        "deadly": "its worker died 2 times (WorkerCrashedError)",
        0: "ZeroDivisionError: division by zero",
        2: 0.5,
    }


def test_results_equal_local_ones_although_a_node_is_killed(tmp_path, cluster):
    address, second_node = cluster
    (videos := tmp_path / "videos").mkdir()
    pictures = [Scene(0, 5).picture(n / 2) for n in range(10)]
    for number in range(3):
        write_video(videos / f"{number}.mp4", pictures[number:] * 10)
    (videos / "empty.mp4").touch()
    out = tmp_path / "spread"
    call = "analyze", videos, "--no-video", "--network", "fast", "--out"

    with subprocess.Popen(
        command(*call, out, "--cluster", address), stderr=subprocess.PIPE, text=True
    ) as run:
        raylet = psutil.Process(second_node.all_processes["raylet"][0].process.pid)
        while not any(is_writing(worker, out) for worker in raylet.children(recursive=True)):
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.02)
        for process in [*raylet.children(recursive=True), raylet]:
            os.kill(process.pid, signal.SIGKILL)
        messages = run.stderr.read()

    assert "1 of 4 videos failed" in messages
    assert run.returncode == 1
    toolsight(*call, tmp_path / "local")
    assert sorted(folder.name for folder in out.iterdir()) == ["0", "1", "2"]
    for file in (f"{number}/{name}" for number in range(3) for name in SAME_FILES):
        assert (out / file).read_bytes() == (tmp_path / "local" / file).read_bytes()


def is_writing(process, folder):
    """Not just holding a draft's lock: an empty draft is left alone for a minute."""
    try:
        paths = [file.path for file in process.open_files()]
        return any(path.startswith(str(folder)) and path.endswith(".bin") for path in paths)
    except psutil.Error:
        return False


def test_a_dead_address_is_named_at_once(tmp_path):
    require(find_spec("ray"), "ray")
    run = toolsight("analyze", "a.mp4", "--out", tmp_path, "--cluster", f"127.0.0.1:{free_port()}")
    assert run.returncode == 1
    assert run.stderr.startswith("error: no Ray cluster at 127.0.0.1")
