import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from typer.testing import CliRunner
from ultralytics import YOLO

import toolsight
from tests.media import number_in, numbered, write_video
from toolsight.export import quantization
from toolsight.export.hands import export_hands
from toolsight.stream.common.boxes import iou
from toolsight.stream.errors import InputError, ModelError, OutputError
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.video.pictures import read_picture
from toolsight.training.hands.checkpoints import load_network
from toolsight.training.hands.exporting import calibration_samples
from toolsight.ui.cli.main import app


@pytest.fixture(scope="module")
def stills(shared_data):
    names = (shared_data / "vts/train.txt").read_text().split()[:6]
    return [shared_data / "vts/images" / name for name in names]


def assert_finds_what_the_bundled_model_finds(model, stills):
    ours, theirs = HandDetector(), HandDetector(model)
    assert theirs.tools == ours.tools
    for picture in map(read_picture, stills):
        expected, found = (toolsight.detect(picture, detector=d) for d in (ours, theirs))
        for wanted, hand in zip(expected.hands, found.hands, strict=True):
            assert hand.tool == wanted.tool
            assert iou(hand.box, wanted.box) > 0.8


def test_the_command_writes_three_checked_files(tmp_path, stills):
    call = ["export", "--out", str(tmp_path), *(f"--calibration={still}" for still in stills)]
    run = CliRunner().invoke(app, call)
    assert run.stdout.count("agreement") == 3, run.exception
    for precision in "fp32", "fp16", "int8":
        assert_finds_what_the_bundled_model_finds(tmp_path / f"{precision}.onnx", stills[:2])
    assert isinstance(CliRunner().invoke(app, call).exception, OutputError)


def test_pictures_without_hands_check_nothing_and_are_refused(tmp_path):
    black = write_video(tmp_path / "a.mp4", np.zeros((1, 48, 64, 3), np.uint8))
    run = CliRunner().invoke(app, ["export", f"--out={tmp_path / 'out'}", f"--calibration={black}"])
    assert isinstance(run.exception, InputError)
    assert not (tmp_path / "out").exists()


def test_a_video_that_states_no_length_is_sampled_to_its_end(tmp_path):
    samples = calibration_samples([write_video(tmp_path / "a.h264", numbered(256))], (128, 96))
    assert list(map(number_in, samples)) == list(range(0, 256, 2))


def test_a_file_that_differs_fails_the_export(tmp_path, stills, monkeypatch):
    def spoil(graph, *_):
        weights = max(graph.graph.initializer, key=lambda t: "layers.1." in t.name and len(t.dims))
        weights.CopyFrom(numpy_helper.from_array(-numpy_helper.to_array(weights), weights.name))
        return graph

    monkeypatch.setattr(quantization, "quantize", spoil)
    network, samples = load_network(), calibration_samples(stills[:2], (384, 288))
    with pytest.raises(ModelError, match="int8 export differs"):
        export_hands(network, list(network.names.values()), samples, tmp_path, ["fp32", "int8"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"dynamic": True}, {"nms": True}], ids=str)
def test_an_ultralytics_export_finds_the_same_hands(tmp_path, stills, options):
    torch.save({"model": load_network(), "train_args": {}}, tmp_path / "best.pt")
    model = YOLO(tmp_path / "best.pt")
    exported = model.export(format="onnx", imgsz=(288, 384), simplify=False, **options)
    assert_finds_what_the_bundled_model_finds(exported, stills[:3])


def classic_yolov5(path, names, rows):
    """The input, output and metadata of the classic exporter, around fixed predictions."""
    output = np.array([rows], np.float32)
    nodes = [
        helper.make_node("ReduceMin", ["images"], ["darkest"], keepdims=0),
        helper.make_node("Add", ["rows", "darkest"], ["output0"]),
    ]
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("images", (1, 3, 640, 640)), ("output0", output.shape))
    ]
    graph = helper.make_graph(nodes, "yolov5", *ports, [numpy_helper.from_array(output, "rows")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"stride": "32", "names": str(dict(enumerate(names)))})
    onnx.save(model, path)
    return path


def test_a_classic_yolov5_export_with_other_tools(tmp_path):
    rows = [[100, 200, 40, 60, 0.8, 0.1, 0.9, 0], [400, 300, 80, 80, 0.2, 0.9, 0, 0]]
    model = classic_yolov5(tmp_path / "a.onnx", ["Right_Clamp", "Left_Scalpel", "tray"], rows)
    state = toolsight.detect(np.zeros((960, 1280, 3), np.uint8), detector=HandDetector(model))
    assert (state.left.tool, state.left.box) == ("scalpel", (160, 180, 240, 300))
    assert state.left.confidence == pytest.approx(0.72)
    assert state.right.source == "absent"


def test_a_detector_of_other_things_is_refused(tmp_path):
    model = classic_yolov5(tmp_path / "a.onnx", ["person", "car"], [[0] * 7])
    with pytest.raises(ModelError, match=r"a\.onnx: no class names a hand"):
        HandDetector(model)
