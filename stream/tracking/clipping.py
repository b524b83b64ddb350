"""Keeps estimated boxes inside the picture, whose size the smoother does not know."""

from toolsight.stream.hands.states import Hand, HandState
from toolsight.stream.settings.view import Region


def clipped(state: HandState, region: Region) -> HandState:
    left, right = _clipped(state.left, region), _clipped(state.right, region)
    if left is state.left and right is state.right:
        return state
    return HandState(state.frame, state.time_s, left, right)


def _clipped(hand: Hand, region: Region) -> Hand:
    if hand.box is None:
        return hand
    x1, y1, x2, y2 = hand.box
    left, top, right, bottom = region
    if left <= x1 < x2 <= right and top <= y1 < y2 <= bottom:
        return hand
    x1, y1, x2, y2 = max(x1, left), max(y1, top), min(x2, right), min(y2, bottom)
    if x1 < x2 and y1 < y2:
        return hand._replace(box=(x1, y1, x2, y2))
    return hand._replace(box=None, source="absent")
