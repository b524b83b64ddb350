import numpy as np
import pytest

from toolsight.stream.hands.general import Sighting, merged
from toolsight.stream.hands.pairing import Pairing
from toolsight.stream.hands.states import Observation
from toolsight.stream.settings.view import View
from toolsight.stream.smoothing.methods import unsmoothed
from toolsight.stream.video.frame import Frame

TOOLS = "forceps", "scissors", "empty"


def hand(x, y=150, score=0.8, left=0.5, size=100, tools=(1, 0, 0)):
    return Sighting((x, y, x + size, y + size), score, np.outer([left, 1 - left], tools))


def chosen(sightings, pairing=None, time_s=0.0, mirror=False):
    """The state's left and right hand."""
    geometry = Frame.from_rgb(np.zeros((480, 640, 3), np.uint8), View(mirror)).geometry
    candidates = (pairing or Pairing()).choose(sightings, geometry, time_s)
    return unsmoothed(Observation(0, time_s, candidates), TOOLS).hands


def places(*arguments, **options):
    return tuple(hand.box and hand.box[0] for hand in chosen(*arguments, **options))


def test_a_hand_of_unsure_side_and_tool_is_one_hand():
    left, right = chosen([hand(100, score=0.6, left=0.55, tools=(0.3, 0.4, 0.3))])
    assert (left.tool, left.confidence, right.box) == ("scissors", pytest.approx(0.6), None)


def test_two_hands_that_both_look_right_are_a_left_and_a_right():
    assert places([hand(100, left=0.1), hand(220, left=0.4)]) == (220, 100)


@pytest.mark.parametrize(("mirror", "expected"), [(False, (100, 300)), (True, (300, 100))])
def test_from_the_surgeons_own_eyes_the_left_hand_is_on_the_left(mirror, expected):
    lefts = (0.6, 0.4) if mirror else (0.4, 0.6)
    hands = [hand(100, 380, left=lefts[0]), hand(300, 380, left=lefts[1])]
    assert places(hands, mirror=mirror) == expected


def test_a_clear_hand_far_away_does_not_split_the_pair():
    pair = [hand(20, score=0.7, left=0.2), hand(130, score=0.7, left=0.8)]
    assert places([hand(540, 0, score=0.9, left=0.8), *pair]) == (130, 20)


def test_part_of_a_hand_is_not_its_partner():
    assert places([hand(100, left=0.9, size=150), hand(120, 170, 0.6, 0.1, size=80)]) == (100, None)


def test_an_assistant_who_reaches_in_does_not_take_over():
    pair = [hand(100, score=0.7, left=0.2), hand(210, score=0.7, left=0.8)]
    assistant, pairing = hand(150, 40, score=0.85, left=0.8), Pairing()
    assert places([assistant, *pair]) == (150, 100)
    assert places(pair, pairing) == places([assistant, *pair], pairing, 0.2) == (210, 100)


def test_sides_hold_through_a_wrong_look_but_follow_lasting_evidence():
    pairing = Pairing()
    usual, swapped = ([hand(100, left=p), hand(210, left=1 - p)] for p in (0.1, 0.9))
    looks = [usual] * 10 + [swapped] * 25
    found = [places(look, pairing, number / 5) for number, look in enumerate(looks)]
    assert set(found[:13]) == {(210, 100)}
    assert set(found[-5:]) == {(100, 210)}


def test_looks_are_averaged_and_one_that_missed_a_hand_counts():
    both, once = merged([[hand(100, left=1), hand(400)], [hand(110, left=0.5)]])
    assert (both.box[0], both.score, both.chances[0, 0]) == pytest.approx((105, 0.8, 0.75))
    assert (once.box[0], once.score) == pytest.approx((400, 0.4))
