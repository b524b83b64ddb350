from types import SimpleNamespace

import pytest
import torch
from ultralytics.utils.loss import v8DetectionLoss
from ultralytics.utils.ops import xyxy2xywh

from toolsight.training.hands import losses
from toolsight.training.hands.checkpoints import build_network
from toolsight.training.hands.losses import (
    Outputs,
    Truth,
    detection_loss,
    distillation_loss,
    teacher_agrees,
)
from toolsight.training.hands.objective import Teacher

BOXES = torch.tensor([[[8.0, 8, 70, 60], [50, 20, 120, 90]], [[30, 40, 36, 46], [0, 0, 0, 0]]])
TRUTH = Truth(torch.tensor([[0, 1], [1, -1]]), BOXES)
PICTURES = torch.rand(2, 3, 96, 128, generator=torch.Generator().manual_seed(0))


def untrained(layout):
    torch.manual_seed(0)
    network = build_network(layout, ["Right_Empty", "Left_Empty"]).train()
    for branch in network.model[-1].cv2:  # Boxes of a hand's size, so that anchors are matched.
        branch[-1].bias.data -= torch.arange(64) % 16 * 0.5
    return network


@pytest.mark.parametrize("layout", ["slim", "n"])
def test_the_detection_loss_and_its_gradient_are_those_of_ultralytics(layout):
    network = untrained(layout)
    network.args = SimpleNamespace(box=losses.BOX_GAIN, cls=losses.CLASS_GAIN, dfl=losses.BINS_GAIN)
    batch = {
        "batch_idx": torch.tensor([0, 0, 1]),
        "cls": torch.tensor([0, 1, 1]),
        "bboxes": xyxy2xywh(BOXES.view(4, 4)[:3]) / torch.tensor([128, 96, 128, 96]),
    }
    parts = v8DetectionLoss(network)(network(PICTURES), batch)[0] / len(PICTURES)
    ours = detection_loss(Outputs.of(network, PICTURES), TRUTH, torch.ones(2))
    assert parts.min() > 0.5
    assert ours.item() == pytest.approx(parts.sum().item(), rel=1e-4)
    stem = network.model[0].conv.weight
    mine, theirs = (torch.autograd.grad(loss, stem)[0] for loss in (ours, parts.sum()))
    assert (mine - theirs).norm() < 1e-3 * theirs.norm()


def test_an_unlabelled_picture_is_not_taken_for_an_empty_one():
    outputs = Outputs.of(untrained("slim"), PICTURES)
    truth = Truth(torch.tensor([[0, 1], [-1, -1]]), BOXES * torch.tensor([1, 0]).view(2, 1, 1))
    for labelled, learns in (([1.0, 0], False), ([1.0, 1], True)):
        loss = detection_loss(outputs, truth, torch.tensor(labelled))
        assert torch.autograd.grad(loss, outputs.logits)[0][1].any() == learns


def test_a_teacher_is_followed_only_where_it_matches_the_labels():
    outputs = Outputs.of(untrained("slim"), PICTURES)
    logits = torch.full_like(outputs.logits, -9)
    logits[:, 20, 1] = 3
    teacher = outputs._replace(logits=logits)
    seen = teacher.boxes()[:, 20:21].detach()
    assert teacher_agrees(teacher, Truth(torch.tensor([[1], [0]]), seen)).tolist() == [True, False]
    assert not teacher_agrees(teacher, Truth(torch.tensor([[1], [1]]), seen + 500)).any()
    assert not teacher_agrees(teacher, Truth(torch.tensor([[-1], [-1]]), seen * 0)).any()


def test_distillation_pulls_towards_the_teacher_on_taught_pictures_alone():
    student, stock = (Outputs.of(untrained(layout), PICTURES) for layout in ("slim", "n"))

    def pull(teacher):
        loss = distillation_loss(student, teacher, torch.nn.Identity(), torch.tensor([1.0, 0]))
        return torch.autograd.grad(loss, student.logits)[0].abs().sum((1, 2)).tolist()

    same = student._replace(logits=student.logits.detach())
    assert pull(same) == pytest.approx([0, 0], abs=1e-5)
    taught, untaught = pull(stock._replace(logits=stock.logits + 4))
    assert taught > 0.1
    assert untaught == 0


def test_a_teacher_s_answer_to_a_mirrored_picture_is_its_answer_mirrored():
    network = untrained("slim").eval()
    for branch in (*network.model[-1].cv2, *network.model[-1].cv3):
        torch.nn.init.normal_(branch[-1].bias)
    teacher = Teacher(network, torch.tensor([0, 1]), torch.tensor([1, 0]))
    pictures = (PICTURES * 255).byte().permute(0, 2, 3, 1)
    plain, mirrored = teacher.outputs(pictures), teacher.outputs(pictures.flip(2))
    first, twin = 0, 128 // 16 - 1  # The top corners at stride 16.
    torch.testing.assert_close(plain.logits[:, first], mirrored.logits[:, twin].flip(1))
    x1, y1, x2, y2 = mirrored.boxes()[0, twin].tolist()
    assert plain.boxes()[0, first].tolist() == pytest.approx([128 - x2, y1, 128 - x1, y2], abs=0.01)
