import pytest

from toolsight.stream.errors import InputError
from toolsight.training.coco import Boxes
from toolsight.training.hands.scoring import score

NAMES = ("Right_Scissors", "Left_Scissors", "Right_Empty", "Left_Empty", "gauze")
RIGHT, LEFT, ELSEWHERE = (0, 0, 10, 10), (20, 0, 30, 10), (50, 50, 60, 60)
TRUTH = Boxes([RIGHT, LEFT], [0, 3])


@pytest.mark.parametrize(
    ("prediction", "found"),
    [
        (Boxes([RIGHT], [0], [0.25]), "scissors"),
        (Boxes([RIGHT], [0], [0.24]), None),
        (Boxes([(0, 0, 10, 5)], [0], [0.9]), "scissors"),
        (Boxes([(0, 0, 10, 4.9)], [0], [0.9]), None),
        (Boxes([RIGHT, RIGHT], [0, 2], [0.6, 0.7]), "empty"),
        (Boxes([RIGHT, ELSEWHERE], [0, 0], [0.6, 0.7]), None),
        (Boxes([RIGHT, RIGHT], [0, 4], [0.6, 0.9]), "scissors"),
        (Boxes([(0, 0, 10, 3)], [2], [0.9]), "empty"),
        (Boxes([ELSEWHERE], [2], [0.9]), None),
        (Boxes([RIGHT], [1], [0.9]), None),
        (Boxes([], [], []), None),
    ],
)
def test_only_the_top_prediction_of_the_right_hand_counts(prediction, found):
    scores = score([TRUTH], [prediction], NAMES)
    assert scores.confusion["right", "scissors", found] == 1
    assert scores.accuracy_by_hand == {"left": 0, "right": found == "scissors"}
    assert scores.accuracy == (found == "scissors") / 2


def test_a_hand_that_is_not_there_shows_in_the_confusion_and_the_ap():
    truths = [Boxes([RIGHT], [0]), Boxes([], [])]
    scores = score(truths, [Boxes([RIGHT], [0], [0.5]), Boxes([RIGHT], [0], [0.9])], NAMES)
    assert scores.confusion["right", None, "scissors"] == 1
    assert scores.accuracy == 1
    assert scores.precision.map50 == pytest.approx(0.5)


def test_a_missed_hand_counts_as_no_overlap():
    assert score([TRUTH], [Boxes([(0, 0, 10, 8)], [0], [0.9])], NAMES).mean_iou == 0.4


def test_a_set_without_hands_is_refused():
    with pytest.raises(InputError, match="no true box of a hand"):
        score([Boxes([RIGHT], [4])], [TRUTH], NAMES)
