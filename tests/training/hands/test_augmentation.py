from concurrent.futures import ThreadPoolExecutor
from random import Random

import cv2
import numpy as np
import pytest
import torch

from toolsight.stream.common.boxes import iou
from toolsight.training.hands import augmentation
from toolsight.training.hands.augmentation import Augmenter
from toolsight.training.hands.batches import BatchMaker
from toolsight.training.hands.dataset import Label
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.sample_sources import PictureStore, rarity
from toolsight.training.hands.training_data import TrainingData

SIZE_WH = (192, 128)


@pytest.fixture(params=[None, (128, 96)], ids=["whole", "window"])
def rendered(request, monkeypatch):
    """Renders of an ellipse whose left half is red and right half green, colours untouched."""
    monkeypatch.setattr(augmentation, "_recolour", lambda *_: None)
    monkeypatch.setattr(augmentation, "_degrade", lambda *_: None)
    picture = np.zeros((240, 320, 3), np.uint8)
    cv2.ellipse(picture, (140, 110), (40, 24), 0, 90, 270, (255, 0, 0), -1)
    cv2.ellipse(picture, (140, 110), (40, 24), 0, -90, 90, (0, 255, 0), -1)
    sample = picture, [Label(0, (100 / 320, 86 / 240, 181 / 320, 135 / 240))]

    def render(flip):
        augmenter = Augmenter(flip, [1, 0], SIZE_WH, request.param)
        for seed in range(200):
            canvas, drawn = np.empty((*augmenter.canvas_wh[::-1], 3), np.uint8), []
            draw = lambda: drawn.append(1) or sample  # noqa: B023, E731
            labels = augmenter.render(draw, canvas, Random(seed))
            if len(drawn) == 1 and labels and 0 < min(labels[0].box) < max(labels[0].box) < 1:
                red, green = (np.argwhere(canvas[..., channel] > 127) for channel in (0, 1))
                label = labels[0]._replace(box=np.multiply(labels[0].box, augmenter.canvas_wh * 2))
                yield label, np.vstack([red, green]), red[:, 1].mean() > green[:, 1].mean()

    return render


def test_a_box_follows_its_hand(rendered):
    overlaps = [
        iou(label.box, (*pixels.min(0)[::-1], *pixels.max(0)[::-1] + 1))
        for label, pixels, _ in rendered("swap")
    ]
    assert len(overlaps) > 50
    assert min(overlaps) > 0.88


@pytest.mark.parametrize(
    ("flip", "seen"),
    [("swap", {(False, 0), (True, 1)}), ("naive", {(False, 0), (True, 0)}), ("none", {(False, 0)})],
)
def test_only_a_swapping_flip_changes_the_hand(rendered, flip, seen):
    assert {(bool(mirrored), label.class_id) for label, _, mirrored in rendered(flip)} == seen


def test_a_window_finds_a_hand_in_a_corner_and_shows_it_at_the_model_s_scale():
    sample = np.zeros((480, 640, 3), np.uint8), [Label(0, (0.85, 0.0, 0.95, 0.1))]
    augmenter = Augmenter("none", [1, 0], (384, 288), (128, 128), strength=0.01)
    canvas = np.empty((128, 128, 3), np.uint8)
    renders = [augmenter.render(lambda: sample, canvas, Random(seed)) for seed in range(300)]
    widths = [128 * (labels[0].box[2] - labels[0].box[0]) for labels in renders if labels]
    assert 0.85 < len(widths) / len(renders) < 0.97  # The rest show the room.
    assert np.median(widths) == pytest.approx(38.4, rel=0.1)


def test_a_batch_depends_on_seed_and_step_but_not_on_threads(make_data_set):
    training_data = TrainingData(Recipe((make_data_set(),)))
    sample_sources = training_data.sample_sources(PictureStore(SIZE_WH))
    augmenter = Augmenter("swap", training_data.classes.mirrored, SIZE_WH)

    def make(seed, step, threads):
        with ThreadPoolExecutor(threads) as pool:
            return BatchMaker(sample_sources, 8, seed, pool).make(step, augmenter)

    first = make(0, 5, 1)
    assert all(map(torch.equal, first, make(0, 5, 3)))
    assert not torch.equal(first.pictures, make(0, 6, 1).pictures)
    assert not torch.equal(first.pictures, make(1, 5, 1).pictures)


def test_a_rare_class_is_drawn_more_often():
    usual, rare = ((None, [Label(class_id, (0, 0, 1, 1))]) for class_id in (0, 1))
    assert rarity([usual] * 4 + [rare, (None, [])]) == [1, 1, 1, 1, 2, 1]


def test_a_long_video_is_sampled_from_end_to_end(shared_data):
    video, store = shared_data / "videos/unlabelled/P022_tissue1.mp4", PictureStore((64, 64))
    every, few = store.frames(video, 1000), store.frames(video, 10)
    assert 5 <= len(few) <= 10
    assert any(np.array_equal(few[-1], frame) for frame in every[-len(every) // 5 :])
