import cv2
import numpy as np
import pytest
import torch
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.ssd import SSD
from torchvision.ops import box_convert, box_iou

from toolsight.training.distortions.batches import as_batch, turned
from toolsight.training.distortions.loss import cell_labels, multibox_loss
from toolsight.training.distortions.network import CLASSES, Decoder, Ssd, per_default_box
from toolsight.training.distortions.samples import pack
from toolsight.training.distortions.settings import Recipe
from toolsight.training.distortions.stored import open_samples


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return Ssd("slim")


@pytest.fixture(scope="module")
def reference():
    """torchvision's SSD, for its matcher, box coder and loss alone."""
    return SSD(None, DefaultBoxGenerator([[2]]), (300, 300), CLASSES, head=torch.nn.Identity())


def batch_of(photos, recipe, count=8):
    return as_batch(pack(map(open_samples([photos], ["train"], recipe).sample, range(count))))


def test_the_batched_loss_and_its_gradient_equal_torchvisions(photos, network, reference):
    _, labels, corners = batch_of(photos, Recipe(regions=3))
    assert (labels[:, 1] > 0).any()
    anchors = box_convert(network.default_boxes, "cxcywh", "xyxy")
    offsets, logits = (torch.randn(8, len(anchors), n, requires_grad=True) for n in (4, CLASSES))
    targets = [
        {"labels": kinds[kinds > 0], "boxes": torch.cat(points[kinds > 0].aminmax(dim=1), 1)}
        for kinds, points in zip(labels, corners, strict=True)
    ]
    matches = [reference.proposal_matcher(box_iou(one["boxes"], anchors)) for one in targets]
    outputs = {"bbox_regression": offsets, "cls_logits": logits}
    expected = sum(reference.compute_loss(targets, outputs, [anchors] * 8, matches).values())
    actual = multibox_loss(offsets, logits, network.default_boxes, labels, corners)
    torch.testing.assert_close(actual, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(x, [offsets, logits]) for x in (actual, expected))
    )


def test_a_false_alarm_on_a_clean_picture_is_punished(photos, network):
    _, labels, corners = batch_of(photos, Recipe(clean_share=1), 2)
    logits = torch.zeros(2, len(network.default_boxes), CLASSES)
    logits[..., 0] = 30
    offsets = torch.zeros_like(logits[..., :4])
    assert multibox_loss(offsets, logits, network.default_boxes, labels, corners) < 1e-3
    logits[0, 100, 2] = 40
    assert multibox_loss(offsets, logits, network.default_boxes, labels, corners) > 4


@torch.no_grad()
def test_rows_and_decoded_boxes_equal_torchvisions(network, reference):
    maps = network.feature_maps(torch.rand(1, 3, 300, 300))
    expected, predictions = network.head(maps), network.predictions(maps)
    torch.testing.assert_close(per_default_box(predictions), tuple(expected.values()))
    anchors = box_convert(network.default_boxes, "cxcywh", "xyxy")
    boxes = reference.box_coder.decode_single(expected["bbox_regression"][0], anchors)
    torch.testing.assert_close(Decoder(network)(*predictions)[0, :, :4], boxes)


def test_cell_labels_follow_the_region_through_flips_and_turns(photos):
    source = open_samples([photos], ["train"], Recipe(("blur",)))
    sample = source.sample(0)
    cv2.fillConvexPoly(sample.pixels, np.array(sample.regions[0].corners), (0, 0, 0))
    random, seen = np.random.default_rng(0), set()
    for _ in range(60):
        pictures, labels, corners = turned(as_batch(pack([sample])), random)
        painted, cells = (pictures == 0).all(3), cell_labels(labels, corners, 300)
        assert cells.unique().tolist() == [0, 2]
        assert (painted & (cells > 0)).sum() / (painted | (cells > 0)).sum() > 0.9
        seen.add(tuple(corners[0, 0, 0].tolist()))
    assert len(seen) == 8
