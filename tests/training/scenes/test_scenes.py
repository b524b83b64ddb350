import numpy as np
import pytest

from toolsight.stream.errors import InputError
from toolsight.training.hands.recipe import Recipe
from toolsight.training.hands.training_data import TrainingData
from toolsight.training.scenes import painting
from toolsight.training.scenes.pasting import Dress, HandPaster
from toolsight.training.scenes.reading import Scenes
from toolsight.training.scenes.sources import read_hand_photos, read_still

SIZE_WH = 196, 140


def cutouts_of(scenery):
    data = TrainingData(Recipe(**scenery))
    return read_still(data.training[0][0], data.classes.pairs)[1]


def test_a_cutout_knows_its_wrist_and_the_tip_of_its_tool(scenery):
    right, left = cutouts_of(scenery)
    assert (right.hand[:2], left.hand[:2]) == (("right", "needle_driver"), ("left", "empty"))
    np.testing.assert_allclose(right.wrist - right.middle, (0, -27), atol=2)
    np.testing.assert_allclose(right.tip - right.middle, (0, 65), atol=2)
    assert (right.size, left.tip) == (50, None)


def test_a_scene_depends_on_its_seed_and_number_alone(scenery):
    data = TrainingData(Recipe(**scenery))
    first, again, other = (Scenes(data, SIZE_WH, seed) for seed in (1, 1, 2))
    assert first[0][0].shape == (140, 196, 3)
    assert np.array_equal(first[5][0], again[5][0])
    assert not np.array_equal(first[5][0], other[5][0])


def test_scenes_hold_both_sides_open_labels_and_empty_rooms(scenery):
    scenes = Scenes(TrainingData(Recipe(**scenery)), SIZE_WH, 0)
    drawn = [scenes[number][1] for number in range(120)]
    hands = [hand for scene in drawn for hand in scene]
    held = {(side, tool) for side in ("left", "right") for tool in ("needle_driver", "empty")}
    assert {hand[:2] for hand in hands} == held | {(None, None)}
    assert 3 <= sum(not scene for scene in drawn) <= 25
    corners = np.array([hand.points for hand in hands])
    assert (corners[:, 0] < corners[:, 1]).all()
    assert (corners > -1e-3).all()
    assert (corners < np.add(SIZE_WH, 1e-3)).all()


def test_a_pasted_pair_is_boxed_and_lies_as_a_body_holds_it(scenery, monkeypatch):
    monkeypatch.setattr(painting, "reglove", lambda picture, *_: picture)
    paster, dress = HandPaster(cutouts_of(scenery)), Dress(np.zeros(3), np.array([0, 0, 250]), 20)
    turns = []
    for seed in range(40):
        picture = np.zeros((400, 400, 3), np.uint8)
        hands = {
            h.side: h.points for h in paster.surgeon(picture, dress, np.random.default_rng(seed))
        }
        red, green, blue = picture.astype(int).transpose(2, 0, 1)
        glove, sleeve = (np.argwhere(c - red > 100)[:, ::-1] for c in (green, blue))
        inside = [
            ((glove >= p.min(0) - 3) & (glove <= p.max(0) + 3)).all(1) for p in hands.values()
        ]
        assert np.any(inside, 0).all()
        if len(hands) == 2:
            ahead, across = glove.mean(0) - sleeve.mean(0), hands["right"][0] - hands["left"][0]
            turns.append(ahead[0] * across[1] - ahead[1] * across[0])
    assert len(turns) > 25
    assert np.mean(np.array(turns) > 0) > 0.85


def test_a_hand_without_area_is_refused_by_its_line(tmp_path):
    (tmp_path / "labels.csv").write_text("file,hand,x1,y1,x2,y2\na.png,left,9,9,9,20\n")
    with pytest.raises(InputError, match=r"line 2.*no area"):
        read_hand_photos(tmp_path)
