"""The bundled model as it is shipped, against the figures of its card."""

import numpy as np
import pytest
import torch

from benchmarks import hand_model
from toolsight.stream.hands.detector import HandDetector, model_input
from toolsight.stream.models.folder import bundled_folder, precision_file
from toolsight.stream.video.frame import Frame
from toolsight.training.hands.checkpoints import load_network
from toolsight.training.hands.drawn_stills import labelled_stills
from toolsight.training.hands.losses import Outputs


def test_it_holds_its_figures_on_the_test_stills_and_their_mirror_images(shared_data):
    figures = hand_model.still_figures(shared_data, None)
    # INT8 rounds differently from one CPU to the next, and one box is 0.004 of the accuracy.
    for name in ("accuracy", "mean IoU", "mAP50", "mAP50-95"):
        assert figures[name] >= hand_model.FLOORS[name] - 0.01, name
    assert figures["accuracy, mirrored"] == pytest.approx(figures["accuracy"], abs=0.02)


def test_it_sees_no_hand_where_there_is_none(shared_data):
    shares = hand_model.false_shares(shared_data, HandDetector())
    assert max(shares.values()) < hand_model.MAX_FALSE_SHARE


def test_training_starts_from_the_weights_of_the_bundled_model():
    detector = HandDetector(precision_file(bundled_folder("hands"), "fp32"), "cpu")
    picture, _ = next(labelled_stills(0))
    shipped = [max(hand[0].scores) for hand in detector.observe_picture(picture).candidates]
    pictures = torch.from_numpy(model_input([Frame.from_rgb(picture)], detector.input_wh))
    scores = Outputs.of(load_network(), pictures.permute(0, 3, 1, 2) / 255).logits.sigmoid()
    left, right = (scores[..., first::2].max().item() for first in (1, 0))
    np.testing.assert_allclose(shipped, [left, right], atol=1e-3)
