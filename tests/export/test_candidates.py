import pytest
import torch

from toolsight.export.hands import CandidateChoice
from toolsight.stream.hands.classes import HandClasses

BINS, COLUMNS, ROWS = 16, 12, 4
NAMES = ["Left_Empty", "Left_Forceps", "Right_Empty"]


def choose(anchors):
    """From {column of row 1: (cells to the left, top, right and bottom edge, scores)}."""
    bins, scores = torch.zeros(4, BINS, ROWS, COLUMNS), torch.zeros(len(NAMES), ROWS, COLUMNS)
    for column, (cells, own) in anchors.items():
        bins[range(4), cells, 1, column] = 50
        scores[:, 1, column] = torch.tensor(own)
    choice = CandidateChoice(HandClasses.from_names(NAMES), [16], (16 * COLUMNS, 16 * ROWS), BINS)
    return choice.choose(bins.view(1, 4 * BINS, -1), scores.logit().view(1, len(NAMES), -1))[0]


def test_a_lone_anchor_keeps_its_box_and_scores():
    left, right = choose({2: ([2, 1, 2, 2], [0.2, 0.7, 0])})
    assert left[0].tolist() == pytest.approx([8, 8, 72, 56, 0.2, 0.7], abs=1e-3)
    assert not left[1:, 4:].any() and not right[:, 4:].any()
    assert left.isfinite().all() and right.isfinite().all()


def test_neighbours_move_the_box_but_not_the_scores_and_a_far_anchor_stays_apart():
    left, _ = choose(
        {
            2: ([2, 1, 3, 2], [0.6, 0.5, 0]),
            3: ([3, 1, 2, 2], [0.1, 0.55, 0]),
            4: ([4, 1, 2, 2], [0.1, 0.55, 0]),
            9: ([1, 1, 1, 1], [0.4, 0, 0]),
        }
    )
    x1, _, x2, _, empty, forceps = left[0].tolist()
    assert x1 == pytest.approx(8, abs=1e-3) and 89 < x2 < 96
    assert (empty, forceps) == pytest.approx((0.6, 0.5))
    assert left[1].tolist() == pytest.approx([136, 8, 168, 40, 0.4, 0], abs=1e-3)
