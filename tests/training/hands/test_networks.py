from pathlib import Path

import pytest
import torch

from toolsight.stream.errors import ModelError, SettingsError
from toolsight.training.hands.checkpoints import build_network, load_network, save_network
from toolsight.training.hands.class_list import ClassList
from toolsight.training.hands.losses import Outputs
from toolsight.training.hands.networks import build_student, load_teacher, load_trained
from toolsight.training.hands.recipe import Recipe

DATA = (Path("unread"),)
PICTURES = torch.rand(1, 3, 64, 96, generator=torch.Generator().manual_seed(0))
OTHER_TOOLS = ClassList(("left empty", "right empty", "Left_Clamp", "Right_Clamp"))


def logits(network):
    return Outputs.of(network.eval(), PICTURES).logits.detach()


def test_known_classes_keep_their_weights_and_new_ones_start_from_their_hand():
    bundled = load_network()
    before, after = logits(bundled), logits(build_student(Recipe(DATA), OTHER_TOOLS))
    assert list(bundled.names.values())[6:] == ["Right_Empty", "Left_Empty"]
    torch.testing.assert_close(after[..., :2], before[..., [7, 6]])
    torch.testing.assert_close(after[..., 2], before[..., 1::2].mean(2))


def test_a_wider_head_is_pruned_to_its_strongest_channels(tmp_path):
    layout = build_network("slim", OTHER_TOOLS.names).yaml | {"head_widths": [96, 64]}
    wide = build_network(layout, OTHER_TOOLS.names)
    for branch in wide.model[-1].cv3:
        for layer in branch[:2]:
            torch.nn.init.uniform_(layer.bn.bias)
            layer.bn.weight.data[::2] = layer.bn.bias.data[::2] = 0
    save_network(wide, file := tmp_path / "wide.safetensors")
    narrow = build_student(Recipe(DATA, start=str(file), network="slim"), OTHER_TOOLS)
    assert narrow.model[-1].cv3[0][-1].in_channels == 32
    torch.testing.assert_close(logits(narrow), logits(load_network(file)))


def test_an_ultralytics_checkpoint_with_other_classes_is_a_start(tmp_path):
    coco = build_network("n", [f"thing{number}" for number in range(80)])
    torch.save({"model": coco, "train_args": {"imgsz": 640}}, file := tmp_path / "yolov5nu.pt")
    student = build_student(Recipe(DATA, start=str(file)), OTHER_TOOLS)
    assert student.input_wh == (640, 480)
    assert torch.equal(student.model[0].conv.weight, coco.model[0].conv.weight)


def test_a_saved_network_keeps_its_own_activation(tmp_path):
    build_network("slim", OTHER_TOOLS.names)
    save_network(build_network("n", OTHER_TOOLS.names, (96, 64)), tmp_path / "weights.safetensors")
    stock = load_trained(str(tmp_path))
    assert (type(stock.model[0].act), stock.input_wh) == (torch.nn.SiLU, (96, 64))
    assert type(load_network().model[0].act) is torch.nn.ReLU


def test_a_start_of_another_size_is_refused():
    with pytest.raises(SettingsError, match="not a network of size n"):
        build_student(Recipe(DATA, start="bundled", network="n"), OTHER_TOOLS)


def test_a_teacher_must_know_every_tool():
    with pytest.raises(ModelError, match="does not know Left_Clamp"):
        load_teacher("bundled", OTHER_TOOLS, torch.device("cpu"))
    teacher = load_teacher("bundled", ClassList(OTHER_TOOLS.names[:2]), torch.device("cpu"))
    assert teacher.class_ids.tolist() == [7, 6]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.safetensors", b"text", "not a hand detector"), ("b.pt", b"models.yolo", "classic YOLOv5")],
)
def test_a_file_that_is_no_checkpoint_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        load_trained(str(tmp_path / name))
