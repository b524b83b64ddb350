import pytest

from toolsight.stream.errors import InputError
from toolsight.training.coco import Boxes, average_precision

BOX, ELSEWHERE = [0, 0, 100, 100], [200, 200, 300, 300]
NOTHING = Boxes([], [], [])


def test_perfect_predictions_score_one_and_print_nothing(capsys):
    score = average_precision([Boxes([BOX], [0])], [Boxes([BOX], [0], [0.9])], ["a"])
    assert (score.map50, score.map50_95) == pytest.approx((1, 1))
    assert capsys.readouterr().out == ""


def test_a_loose_box_counts_only_at_low_overlaps():
    loose = Boxes([[0, 0, 100, 62]], [0], [0.9])
    score = average_precision([Boxes([BOX], [0])], [loose], ["a"])
    assert (score.map50, score.map50_95) == pytest.approx((1, 0.3))


def test_a_more_confident_false_alarm_on_a_clean_picture_halves_the_precision():
    predictions = [Boxes([BOX], [0], [0.5]), Boxes([ELSEWHERE], [0], [0.9])]
    score = average_precision([Boxes([BOX], [0]), NOTHING], predictions, ["a"])
    assert score.map50 == pytest.approx(0.5)


def test_a_missed_class_scores_zero_and_an_absent_one_is_left_out():
    truths = [Boxes([BOX, ELSEWHERE], [0, 2])]
    score = average_precision(truths, [Boxes([BOX, BOX], [0, 1], [0.9, 0.9])], ["a", "b", "c"])
    assert score.ap50 == pytest.approx({"a": 1, "c": 0})


def test_no_predictions_at_all_score_zero():
    assert average_precision([Boxes([BOX], [0])], [NOTHING], ["a"]).map50 == 0


def test_no_truth_is_an_error():
    with pytest.raises(InputError, match="no true box"):
        average_precision([NOTHING], [NOTHING], ["a"])
