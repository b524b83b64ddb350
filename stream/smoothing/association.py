"""Which candidate is the surgeon's hand."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

from stream.boxes import iou
from stream.hands.states import Candidate
from stream.settings import MIN_CONFIDENCE
from stream.smoothing.box_filter import Motion, centre_and_size

FAINT: Final = 0.1
"""A candidate this weak continues a track, but cannot start one."""
GATE: Final = 0.4
"""How far from its track a hand may be, in box sizes, beyond the track's own uncertainty."""
SAME_HAND_IOU: Final = 0.7
TAKEOVER_LEAD: Final = 0.2
"""Score x seconds by which a hand elsewhere must beat the tracked one to replace it."""


class Claim(NamedTuple):
    weight: float
    candidate: Candidate
    on_track: bool


def claims(candidates: Sequence[Candidate], expected: Motion | None) -> list[Claim]:
    """The candidates that may be this hand, likeliest first."""
    found = []
    for candidate in candidates:
        score = max(candidate.scores)
        if score < FAINT:
            break
        if expected:
            centre, size = centre_and_size(candidate.box)
            scale = max(abs(size), abs(expected.size), 1.0) / math.sqrt(2)
            reach = GATE + 3 * math.sqrt(expected.centre_variance)
            distance = abs(centre - expected.centre) / scale / reach
            if distance < 1:
                found.append(Claim(score + 1 - distance, candidate, True))
                continue
        if score >= MIN_CONFIDENCE:
            found.append(Claim(score, candidate, False))
    if len(found) > 1:
        found.sort(key=lambda claim: -claim.weight)
    return found


def share_out(left: list[Claim], right: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """One physical hand, detected as both left and right, goes to the stronger claim."""
    if not left or not right:
        return left, right
    if left[0].weight >= right[0].weight:
        right = _without(right, left[0])
        return left[:1] + (_without(left[1:], right[0]) if right else left[1:]), right
    right, left = share_out(right, left)
    return left, right


def _without(rivals: list[Claim], taken: Claim) -> list[Claim]:
    box = taken.candidate.box
    return [claim for claim in rivals if iou(claim.candidate.box, box) < SAME_HAND_IOU]


class Follower:
    """Stays with the tracked hand until another has outscored it for a while."""

    def __init__(self) -> None:
        self._lead = 0.0

    def choose(self, options: list[Claim], tracked: bool, elapsed_s: float) -> Claim | None:
        own = rival = None
        for claim in reversed(options):
            if claim.on_track:
                own = claim
            else:
                rival = claim
        if rival or self._lead:
            gain = (max(rival.candidate.scores) if rival else 0) - (
                max(own.candidate.scores) if own else FAINT
            )
            self._lead = max(0.0, self._lead + gain * elapsed_s)
        if rival and (not tracked or self._lead >= TAKEOVER_LEAD):
            self._lead = 0.0
            return rival
        return own
