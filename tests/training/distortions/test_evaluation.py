import numpy as np
import pytest

from toolsight.training.distortions.evaluation import score, scoring_chunks
from toolsight.training.distortions.settings import Recipe
from toolsight.training.distortions.stored import open_samples


@pytest.fixture(scope="module")
def chunk(photos):
    """24 distorted pictures, then the clean sources."""
    (chunk,) = scoring_chunks(open_samples([photos], ["train", "valid", "test"], Recipe()), 24)
    return chunk


def oracle(chunk):
    corners = chunk.corners[:, :1]
    scores = np.eye(5, dtype=np.float32)[chunk.labels[:, :1], 1:]
    return np.concatenate([corners.min(2), corners.max(2), scores], 2)


def test_the_truth_scores_one(chunk):
    scores = score(lambda _: oracle(chunk), [chunk])
    assert (scores.precision.map50, scores.precision.map50_95) == pytest.approx((1, 1))
    assert (scores.found, scores.regions) == (24, 24)
    assert (scores.false_alarms, scores.clean_pictures) == (0, 12)


def test_swapped_kinds_lose_their_ap(chunk):
    scores = score(lambda _: oracle(chunk)[..., [0, 1, 2, 3, 5, 4, 6, 7]], [chunk])
    expected = {"blob": 0, "blur": 0, "channel_change": 1, "distortion": 1}
    assert scores.precision.ap50 == pytest.approx(expected)
    assert scores.found == (chunk.labels > 2).sum()


def test_only_a_finding_at_the_threshold_is_a_false_alarm(chunk):
    rows = oracle(chunk)
    rows[-2:, 0] = [[0, 0, 1, 1, 0, 0.9, 0, 0], [0, 0, 1, 1, 0, 0.4, 0, 0]]
    assert [score(lambda _: rows, [chunk], at).false_alarms for at in (0.3, 0.5, 0.95)] == [2, 1, 0]
