"""Which candidate is the surgeon's left hand, and which the right."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box, iou
from toolsight.stream.hands.states import Candidate, Observation
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.smoothing.motion import Motion, centre_and_size, to_box
from toolsight.stream.smoothing.sides import Sides

FAINT: Final = 0.1
"""A candidate this weak continues a track, but cannot start one."""
LONGEST_FAINT_S: Final = 3.0
"""Without a limit, a track could cling for good to something that faintly looks like a hand."""
GATE: Final = 0.35
GATE_PER_S: Final = 1.5
"""How far from its track a hand may be, in box sizes. The gate widens while it is not seen,
and twice as fast while it is not looked for."""
SAME_HAND_IOU: Final = 0.7
TAKEOVER_LEAD: Final = 0.2
"""Score x seconds by which a challenger must lead: 0.3 s over a lost hand, 1 s at 0.9 to 0.7."""


class Claim(NamedTuple):
    """A candidate that may be a certain hand."""

    weight: float
    """The score, plus up to 1 for lying where the hand was expected."""
    score: float
    box: Box
    scores: tuple[float, ...]
    on_track: bool


Choice = tuple[Claim | None, Claim | None]
"""The hand, and the best claim away from its track."""


class _Follower:
    """Stays with the tracked hand until one elsewhere has outscored it for a while."""

    def __init__(self) -> None:
        self._lead = 0.0
        self._seen_s = self._seen_clearly_s = -math.inf

    def claims(
        self,
        candidates: Sequence[Candidate],
        expected: Motion | None,
        time_s: float,
        elapsed_s: float,
    ) -> list[Claim]:
        """Likeliest first."""
        least = FAINT if time_s - self._seen_clearly_s < LONGEST_FAINT_S else MIN_CONFIDENCE
        gate = GATE + GATE_PER_S * (time_s - self._seen_s + elapsed_s)
        found = []
        for box, scores in candidates:
            score = max(scores)
            if score < least:
                break
            nearness = _nearness(box, expected, gate) if expected else 0.0
            if nearness or score >= MIN_CONFIDENCE:
                found.append(Claim(score + nearness, score, box, scores, nearness > 0))
        found.sort(reverse=True)
        return found

    def choose(self, claims: list[Claim], tracked: bool, time_s: float, elapsed_s: float) -> Choice:
        chosen = rival = None
        for claim in reversed(claims):
            if claim.on_track:
                chosen = claim
            else:
                rival = claim
        if rival or self._lead:
            gain = (rival.score if rival else 0.0) - (chosen.score if chosen else FAINT)
            self._lead = max(0.0, self._lead + gain * elapsed_s)
        if rival and (not tracked or self._lead >= TAKEOVER_LEAD):
            chosen, self._lead = rival, 0.0
        if chosen:
            self._seen_s = time_s
            if chosen.score >= MIN_CONFIDENCE:
                self._seen_clearly_s = time_s
        return chosen, rival


class Association:
    def __init__(self) -> None:
        self._left, self._right = _Follower(), _Follower()
        self._sides = Sides()
        self._left_lead: float | None = None
        """While both sides claim one physical hand: positive if it is the left's."""

    def choose(
        self,
        observation: Observation,
        elapsed_s: float,
        at_left: Motion | None,
        at_right: Motion | None,
    ) -> tuple[Choice, Choice]:
        _, time_s, candidates, network = observation
        if network == "fast":  # The general network's sides have been followed over time already.
            candidates = self._sides.hold(candidates, at_left, at_right, elapsed_s)
        left = self._left.claims(candidates[0], at_left, time_s, elapsed_s)
        right = self._right.claims(candidates[1], at_right, time_s, elapsed_s)
        lefts, rights = _foremost(left, at_left), _foremost(right, at_right)
        if lefts and rights and iou(lefts.box, rights.box) >= SAME_HAND_IOU:
            if self._is_left(lefts, rights, elapsed_s):
                right = _apart(right, lefts)
            else:
                left = _apart(left, rights)
        else:
            self._left_lead = None
        on_left = self._left.choose(left, at_left is not None, time_s, elapsed_s)
        return on_left, self._right.choose(right, at_right is not None, time_s, elapsed_s)

    def _is_left(self, lefts: Claim, rights: Claim, elapsed_s: float) -> bool:
        """The hand stays with the side that tracked it, until the other has led for a while."""
        if self._left_lead is None:
            self._left_lead = math.copysign(TAKEOVER_LEAD, lefts.weight - rights.weight)
        lead = self._left_lead + (lefts.score - rights.score) * elapsed_s
        self._left_lead = max(-TAKEOVER_LEAD, min(TAKEOVER_LEAD, lead))
        return self._left_lead >= 0


def _nearness(box: Box, expected: Motion, gate: float) -> float:
    """From 1 on the expected spot to 0 at the edge of the gate and beyond."""
    centre, size = centre_and_size(box)
    side_px = max(abs(size), abs(expected[2]), 1.0) * 0.5**0.5
    return max(0.0, 1 - abs(centre - expected[0]) / (gate * side_px))


def _foremost(claims: list[Claim], expected: Motion | None) -> Claim | None:
    """A hand that was missed still claims its place: it may have been taken for the other."""
    if claims:
        return claims[0]
    if expected:
        return Claim(1.0, FAINT, to_box(expected), (), True)
    return None


def _apart(claims: list[Claim], taken: Claim) -> list[Claim]:
    return [claim for claim in claims if iou(claim.box, taken.box) < SAME_HAND_IOU]
