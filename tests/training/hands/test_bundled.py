"""The bundled model as it is shipped, against the figures of its card."""

import numpy as np
import pytest
import torch

from benchmarks import hand_model, rooms
from toolsight.stream.hands.detector import HandDetector
from toolsight.stream.hands.fast import model_input
from toolsight.stream.models.folder import bundled_folder, precision_file
from toolsight.stream.video.frame import Frame
from toolsight.training.hands.checkpoints import load_network
from toolsight.training.hands.drawn_stills import labelled_stills
from toolsight.training.hands.losses import Outputs

pytestmark = pytest.mark.slow
MISSED = pytest.mark.xfail(reason="the model card reports this miss", raises=AssertionError)


@pytest.fixture(scope="module")
def figures(shared_data):
    return hand_model.still_figures(shared_data, None)


@pytest.mark.parametrize(
    "name", ["accuracy", "mean IoU", pytest.param("mAP50", marks=MISSED), "mAP50-95"]
)
def test_it_holds_its_floors_on_the_test_stills(figures, name):
    assert figures[name] >= hand_model.FLOORS[name]


def test_it_does_as_well_on_their_mirror_images(figures):
    gap = abs(figures["accuracy, mirrored"] - figures["accuracy"])
    assert gap <= hand_model.MAX_MIRROR_GAP


def test_it_sees_no_hand_where_there_is_none(shared_data):
    shares = hand_model.false_shares(shared_data, HandDetector(), most=75)
    assert max(shares.values()) < hand_model.MAX_FALSE_SHARE


def test_it_finds_hands_in_rooms_that_it_never_saw(shared_data):
    counts = rooms.rig_counts(shared_data, HandDetector(), every=3)["all"]
    # A third of the stills, to spare time: one hand is 0.03 here.
    assert counts["found"] >= 0.9 * counts["hands"] > 0
    assert counts["side"] >= 0.8 * counts["hands"]
    assert counts["false"] <= 0.2 * counts["pictures"]


def test_training_starts_from_the_weights_of_the_bundled_model():
    detector = HandDetector(precision_file(bundled_folder("hands"), "fp32"), "cpu")
    picture, _ = next(labelled_stills(0))
    shipped = [max(hand[0].scores) for hand in detector.observe_picture(picture).candidates]
    pictures = torch.from_numpy(model_input([Frame.from_rgb(picture)], detector.input_wh))
    scores = Outputs.of(load_network(), pictures.permute(0, 3, 1, 2) / 255).logits.sigmoid()
    left, right = (scores[..., first::2].max().item() for first in (1, 0))
    np.testing.assert_allclose(shipped, [left, right], atol=1e-3)
