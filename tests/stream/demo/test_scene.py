from itertools import pairwise

import av
import numpy as np
import pytest

from toolsight.stream.common.boxes import iou
from toolsight.stream.demo import DEFAULT_SECONDS, DEFAULT_SEED, scene
from toolsight.stream.demo.clips import write_clip
from toolsight.stream.demo.scene import Scene
from toolsight.stream.errors import SettingsError
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.training.hands.dataset import read_dataset
from toolsight.training.hands.drawn_stills import CLASS_NAMES, write_stills


def truths(seed, seconds=DEFAULT_SECONDS):
    drawn = Scene(seed, seconds)
    return [drawn.truth(frame / 30) for frame in range(int(seconds * 30))]


def test_a_seed_gives_one_scene_whatever_the_length():
    assert np.array_equal(Scene(5, 4).picture(3), Scene(5, 60).picture(3))


@pytest.mark.parametrize("other", [Scene(6, 4), Scene(5, 4, for_training=True)])
def test_other_seeds_and_training_give_other_scenes(other):
    assert np.abs(Scene(5, 4).picture(0).astype(int) - other.picture(0)).mean() > 10


@pytest.mark.parametrize(("seed", "time_s"), [(0, 0.2), (0, 3.0), (0, 12.5), (2, 4.0)])
def test_true_boxes_fit_the_pixels_of_each_hand_and_its_tool(monkeypatch, seed, time_s):
    drawn, paste, boxes = Scene(seed, 13), scene.paste, []

    def paste_hands_alone(picture, sprite, placement, **effects):
        if "smear_px" in effects:
            paste(alone := np.zeros_like(picture), sprite, placement)
            rows, columns = np.nonzero(alone[:, :: -1 if drawn.left_handed else 1].max(2) > 15)
            boxes.append((columns.min(), rows.min(), columns.max(), rows.max()))

    monkeypatch.setattr(scene, "paste", paste_hands_alone)
    drawn.picture(time_s)
    left, right = drawn.truth(time_s)
    # The surgeon faces the camera, so their right hand is on the picture's left.
    np.testing.assert_allclose([right.box, left.box], sorted(boxes), atol=2)


def test_the_default_clip_shows_every_tool_and_a_short_occlusion():
    hands = [hand for pair in truths(DEFAULT_SEED) for hand in pair]
    assert {hand.tool for hand in hands} == {"scissors", "needle_driver", "forceps", "empty"}
    assert 3 <= sum(hand.hidden > 0.7 for hand in hands) <= 15


@pytest.mark.parametrize("seed", range(4))
def test_hands_move_without_jumps_and_never_share_a_tool(seed):
    for before, after in pairwise(truths(seed, 40)):
        assert after[0].tool != after[1].tool or after[0].tool == "empty"
        assert all(iou(a.box, b.box) > 0.5 for a, b in zip(before, after, strict=True))


def test_a_clip_holds_the_scene_its_truth_and_a_notice(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", seconds=2, fps=10)
    with av.open(clip.video) as container:
        assert "synthetic" in container.metadata["comment"]
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(frames) == len(clip.truth) == 20
    assert np.abs(frames[15].astype(int) - Scene(0, 2).picture(1.5)).mean() < 4
    for index, timeline in enumerate(clip.timelines):
        assert read_frame_ranges(timeline) == [hands[index].tool for hands in clip.truth]
        assert len(set(read_frame_ranges(timeline))) == 2


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), 1e9])
def test_an_impossible_length_is_refused(tmp_path, seconds):
    with pytest.raises(SettingsError):
        write_clip(tmp_path / "clip.mp4", seconds=seconds)


def test_stills_make_a_data_set_with_every_class(tmp_path):
    write_stills(tmp_path, range(12))
    data = read_dataset(tmp_path)
    assert (data.names, data.warnings) == (CLASS_NAMES, ())
    assert {split: len(stills) for split, stills in data.splits.items()} == {
        "train": 66,
        "valid": 6,
    }
