"""The hands in a frame that the detector did not look at, from the looks on either side."""

from typing import Final

from toolsight.stream.hands.states import Hand, HandState, NotLooked, absent

REACH_S: Final = 1.0
"""A look says nothing about frames that are further from it."""


def state_between(frame: NotLooked, before: HandState | None, after: HandState | None) -> HandState:
    """Tool and confidence are the nearer look's.

    Without a later look the box stays put: hands turn too often for a guess to do better.
    """
    index, time_s = frame
    if before and after and after.time_s - before.time_s <= 2 * REACH_S:
        share = (time_s - before.time_s) / (after.time_s - before.time_s)
        near, far, share = (before, after, share) if share <= 0.5 else (after, before, 1 - share)
        left, right = _hand(near.left, far.left, share), _hand(near.right, far.right, share)
        return HandState(index, time_s, left, right)
    for look in before, after:
        if look and abs(look.time_s - time_s) <= REACH_S:
            left, right = _hand(look.left, look.left, 0), _hand(look.right, look.right, 0)
            return HandState(index, time_s, left, right)
    return HandState(index, time_s, absent("left"), absent("right"))


def _hand(near: Hand, far: Hand, share: float) -> Hand:
    side, tool, confidence, box, source = near
    if box is None:
        return near
    if far.box:
        (x1, y1, x2, y2), (u1, v1, u2, v2) = box, far.box
        box = (
            x1 + share * (u1 - x1),
            y1 + share * (v1 - y1),
            x2 + share * (u2 - x2),
            y2 + share * (v2 - y2),
        )
    return Hand(side, tool, confidence, box, "interpolated" if source == "detected" else source)
