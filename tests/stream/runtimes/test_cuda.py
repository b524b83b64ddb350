"""What a GPU's runtime does around its session, with the CPU standing in."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from toolsight.stream.errors import DeviceError
from toolsight.stream.models.folder import bundled_folder
from toolsight.stream.runtimes import cuda, machine
from toolsight.stream.runtimes.choice import load_runtime
from toolsight.stream.runtimes.gpu_thread import on_gpu_thread
from toolsight.stream.runtimes.onnx_runtime import open_session

BLANK = np.zeros((1, 288, 384, 3), np.uint8)


def stand_in(monkeypatch, failure):
    """`failure(captures)` gives the error of a session on the card, if any."""

    def opened(file, hardware, threads, batch_size=0):
        if hardware == "cuda" and (cause := failure(batch_size > 0)):
            raise RuntimeError(cause)
        return open_session(file, "cpu", threads, batch_size)

    monkeypatch.setattr(machine, "nvidia_card", lambda: "Test card")
    monkeypatch.setattr(cuda, "open_session", opened)


def test_a_failed_capture_is_tried_again_without(monkeypatch, caplog):
    stand_in(monkeypatch, lambda captures: captures and "not permitted when stream is capturing")
    runtime = load_runtime(None, "hands", "cuda")
    assert runtime.description.startswith("cuda (Test card")
    assert runtime.run(BLANK)[0].shape[:3] == (1, 2, 3)
    assert "without a CUDA graph" in caplog.text


@pytest.mark.parametrize(
    ("cause", "ending"),
    [
        ("CUDA failure 2: out of memory", "see nvidia-smi"),
        ("CUDA driver version is insufficient", "for CUDA 13"),
        ("libcudnn.so.9: cannot open shared object file", "pip install '.[gpu]'"),
        ("no kernel image is available", "(no kernel image is available)"),
    ],
)
def test_a_failure_names_its_own_cause_and_cure(monkeypatch, cause, ending):
    stand_in(monkeypatch, lambda captures: cause)
    with pytest.raises(DeviceError, match=cause) as raised:
        load_runtime(None, "hands", "cuda")
    assert str(raised.value).endswith(ending)


def test_one_thread_opens_runs_and_frees_every_session(monkeypatch):
    calls = []

    def note(what):
        calls.append((what, threading.current_thread()))

    def opened(*arguments):
        note("open")
        session = open_session(*arguments)
        weakref.finalize(session, note, "free")
        return session

    def run_bound(held, batch, run=cuda._run_bound):
        note("run")
        return run(held, batch)

    monkeypatch.setattr(cuda, "open_session", opened)
    monkeypatch.setattr(cuda, "_run_bound", run_bound)
    for _ in range(2):
        with ThreadPoolExecutor(2) as pool:
            runtime = pool.submit(cuda.GpuRuntime, bundled_folder("hands") / "int8.onnx", "cpu", 1)
            list(pool.map(runtime.result().run, [BLANK] * 2))
        del runtime
        gc.collect()
    thread = on_gpu_thread(threading.current_thread)
    assert calls == [(what, thread) for what in ["open", *["run"] * 5, "free"] * 2]
