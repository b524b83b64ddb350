"""One suite over every runtime. The CUDA ones run wherever a GPU exists."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

from toolsight.export.hands import hand_agreement
from toolsight.export.model import MIN_AGREEMENT
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import DeviceError, ModelError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.general import GeneralNetwork
from toolsight.stream.models.folder import GENERAL_NAME, backbone_file, bundled_folder
from toolsight.stream.runtimes import machine
from toolsight.stream.runtimes.choice import cpu_runtime, load_runtime, model_info
from toolsight.stream.runtimes.cuda import GpuRuntime
from toolsight.stream.runtimes.onnx_runtime import SessionRuntime
from toolsight.stream.settings.analysis import Analysis
from toolsight.stream.settings.detection import Detection
from toolsight.stream.settings.smoothing import Smoothing
from toolsight.stream.video.frame import Frame
from toolsight.training.hands.exporting import calibration_samples

HANDS = bundled_folder("hands")
gpu = pytest.mark.skipif(not machine.nvidia_card(), reason="needs an NVIDIA GPU")
openvino = pytest.mark.skipif(not find_spec("openvino"), reason="OpenVINO is for x86 only")


def case(name, precision, build, *marks):
    return pytest.param((precision, build), id=f"{name}-{precision}", marks=marks)


@pytest.fixture(scope="module")
def pictures(shared_data):
    names = (shared_data / "vts/valid.txt").read_text().split()[:11]
    return calibration_samples([shared_data / "vts/images" / name for name in names], (384, 288))


@pytest.fixture(scope="module")
def expected(pictures):
    return SessionRuntime(HANDS / "fp32.onnx", 1, 2).run(pictures)


@pytest.fixture(
    scope="module",
    params=[
        case("openvino", "int8", lambda file: cpu_runtime(file, "throughput"), openvino),
        case("openvino", "fp32", lambda file: cpu_runtime(file, "latency"), openvino),
        case("onnxruntime", "int8", lambda file: SessionRuntime(file, 2, 1)),
        case("bound-cpu", "fp32", lambda file: GpuRuntime(file, "cpu", 4)),
        case("cuda-graph-32", "fp16", lambda file: GpuRuntime(file, "cuda", 32), gpu),
        case("cuda-graph-1", "fp16", lambda file: GpuRuntime(file, "cuda", 1), gpu),
        case("cuda-graph-32", "fp32", lambda file: GpuRuntime(file, "cuda", 32), gpu),
        case("cuda-plain", "fp16", lambda file: GpuRuntime(file, "cuda"), gpu),
        case("plain-cpu", "fp32", lambda file: GpuRuntime(file, "cpu")),
    ],
)
def runtime(request):
    precision, build = request.param
    return build(HANDS / f"{precision}.onnx")


def test_agrees_with_fp32_on_a_batch_that_needs_padding(runtime, pictures, expected):
    outputs = runtime.run(pictures)
    assert outputs[0].shape == expected[0].shape
    # A GPU runs FP32 convolutions in TF32, which has the precision of FP16.
    precision = "fp16" if "cuda" in runtime.description else runtime.signature.file.stem
    assert hand_agreement(expected, outputs) >= MIN_AGREEMENT[precision]


def test_threads_get_their_own_results_and_keep_them(runtime, pictures):
    alone = [runtime.run(picture[None])[0].copy() for picture in pictures[:6]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda picture: runtime.run(picture[None])[0], pictures[:6]))
    np.testing.assert_allclose(together, alone, atol=1e-3)
    assert not np.allclose(together[0], together[1], atol=1)


def test_describes_its_model(runtime):
    assert model_info(runtime).input_wh == (384, 288)
    assert runtime.signature.input_shape[1:] == (288, 384, 3)
    assert runtime.signature.input_type == np.uint8


@pytest.mark.slow
@pytest.mark.parametrize(
    "build",
    [
        pytest.param(lambda file: cpu_runtime(file, "latency"), id="openvino", marks=openvino),
        pytest.param(lambda file: GpuRuntime(file, "cuda"), id="cuda", marks=gpu),
    ],
)
def test_every_engine_finds_the_same_hands_with_the_general_network(build, pictures):
    network = GeneralNetwork(HANDS / GENERAL_NAME, None, "cpu", "latency")
    frame = Frame.from_rgb(pictures[0])
    expected = network.look(frame, 300)[:2]
    network.backbone = build(backbone_file())
    found = network.look(frame, 300)[:2]
    assert len(expected) == 2
    for hand in expected:
        assert max(iou(hand.box, other.box) for other in found) > 0.85


@gpu
@pytest.mark.parametrize("task", ["hands", "circles", "distortions"])
def test_auto_takes_the_gpu(task):
    runtime = load_runtime(None, task)
    assert runtime.description.startswith("cuda")
    shape = [axis or 96 for axis in runtime.signature.input_shape[1:]]
    outputs = runtime.run(np.ones([3, *shape], runtime.signature.input_type))
    assert all(len(output) == 3 and np.isfinite(output).all() for output in outputs)


@gpu
def test_gpu_pipeline_names_the_tools_that_the_cpu_names(shared_data):
    from toolsight.stream.analysis.recording import track
    from toolsight.stream.settings.analysis import Span

    video = shared_data / "videos/side_view.mp4"
    settings = Analysis(Smoothing("none"), span=Span(10, 20), detection=Detection("fast", "all"))
    on_gpu, on_cpu = (
        [hand.tool for state in track(video, settings, detector) for hand in state.hands]
        for detector in (HandDetector(device="cuda"), HandDetector(HANDS / "fp32.onnx", "cpu"))
    )
    assert len(on_gpu) == 600
    assert np.mean(np.equal(on_gpu, on_cpu)) > 0.99


def test_cuda_fails_rather_than_fall_back(monkeypatch):
    monkeypatch.setattr(machine, "nvidia_card", lambda: None)
    with pytest.raises(DeviceError, match="NVIDIA"):
        load_runtime(None, "hands", "cuda")


@pytest.mark.skipif(machine.nvidia_card() is not None, reason="needs a machine without a GPU")
def test_a_card_that_does_not_work_gets_the_cure(monkeypatch, caplog, capfd):
    monkeypatch.setattr(machine, "nvidia_card", lambda: "Test card")
    with pytest.raises(DeviceError, match=r"Test card.*pip install '\.\[gpu\]'"):
        load_runtime(None, "hands", "cuda")
    assert load_runtime(None, "hands", "auto").description.startswith("cpu")
    assert "[gpu]" in caplog.text
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.onnx", None, "no such model"),
        ("empty.onnx", b"", "not an ONNX model"),
        ("text.onnx", b"hello" * 50, "not an ONNX model"),
        ("best.pt", b"PK", "python export.py --include onnx"),
        (".", None, "not a model folder"),
    ],
)
def test_a_wrong_model_is_named_in_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=cause) as raised:
        HandDetector(tmp_path / name)
    assert "\n" not in str(raised.value)


def test_a_model_for_another_task_is_refused():
    with pytest.raises(ModelError, match="for hands, not for circles"):
        load_runtime(HANDS, "circles", "cpu")


@pytest.mark.slow
def test_signals_still_work_after_models_are_freed():
    program = """
import gc, signal, toolsight
first, second = toolsight.CircleDetector(), toolsight.CircleDetector()
del first
gc.collect()
del second
gc.collect()
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted")
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "interrupted\n")
