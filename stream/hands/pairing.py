"""Which of the hands in view are the surgeon's, and which of those is the left."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Final, NamedTuple

from toolsight.stream.common.boxes import Box, area, iou, shared_area
from toolsight.stream.hands.fast import Candidates
from toolsight.stream.hands.general import Sighting
from toolsight.stream.hands.states import CANDIDATES_PER_HAND, Candidate
from toolsight.stream.hands.windows import hand_size, size_of
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.video.geometry import Geometry

LEAST_ALONE: Final = 0.5
LEAST_BESIDE: Final = MIN_CONFIDENCE
"""The scores that make a sighting the first hand, and its partner."""
RUNNER_UP: Final = 0.8 * MIN_CONFIDENCE
"""Other hands may continue a track, but never start one."""
LOYALTY: Final = 0.25
"""Added to the score of a hand that was the surgeon's in the last look."""
SIDE_MEMORY_S: Final = 3.0
FORGET_S: Final = 1.5
SAME_TRACK_IOU: Final = 0.25


class _Hand(NamedTuple):
    sighting: Sighting
    leftness: float
    """Log odds that it is a left hand, averaged along its track."""
    watched_s: float
    """For how long the track has been followed, up to the length of the memory."""
    seen_s: float
    known: bool

    @property
    def strength(self) -> float:
        return self.sighting.score + LOYALTY * self.known


class Pairing:
    """One for a still, or one for all the looks at a feed."""

    def __init__(self) -> None:
        self._tracks: list[_Hand] = []

    def choose(self, sightings: Sequence[Sighting], view: Geometry, time_s: float) -> Candidates:
        """Each side's first candidate is the surgeon's hand, if it reaches `MIN_CONFIDENCE`."""
        self._tracks = [track for track in self._tracks if time_s - track.seen_s <= FORGET_S]
        hands = [self._continued(sighting, time_s) for sighting in sightings]
        chosen = _surgeons(hands)
        self._tracks = [*chosen, *self._tracks][:2]
        left, right = _by_side(chosen, view)
        return _candidates(left, hands), _candidates(right, hands)

    def _continued(self, sighting: Sighting, time_s: float) -> _Hand:
        left, right = sighting.chances.sum(1).tolist()
        leftness = math.log((left + 0.03) / (right + 0.03))
        track = max(self._tracks, key=lambda t: iou(t.sighting.box, sighting.box), default=None)
        if not track or iou(track.sighting.box, sighting.box) < SAME_TRACK_IOU:
            return _Hand(sighting, leftness, 0.0, time_s, known=False)
        self._tracks = [other for other in self._tracks if other is not track]
        elapsed_s = max(time_s - track.seen_s, 1e-3)
        watched_s = min(track.watched_s + elapsed_s, SIDE_MEMORY_S)
        weight = elapsed_s / (watched_s + elapsed_s)
        leftness = weight * leftness + (1 - weight) * track.leftness
        return _Hand(sighting, leftness, watched_s, time_s, known=True)


def _surgeons(hands: Sequence[_Hand]) -> Sequence[_Hand]:
    """The one or two hands that most look like one person at work."""
    hands = [hand for hand in hands if hand.sighting.score >= LEAST_BESIDE]
    options = [
        option
        for count in (1, 2)
        for option in combinations(hands, count)
        if max(hand.strength for hand in option) >= LEAST_ALONE
    ]
    return max(options, key=_worth, default=())


def _worth(hands: Sequence[_Hand]) -> float:
    worth = sum(hand.strength for hand in hands)
    if len(hands) == 2:
        first, second = (hand.sighting.box for hand in hands)
        smaller, larger = sorted([area(first), area(second)])
        worth -= 2.0 * max(0.0, shared_area(first, second) / smaller - 0.5)  # Part of one hand.
        worth -= 0.25 * max(0.0, math.log(larger / smaller) - 0.7)
        worth -= 0.15 * _gap(first, second) / hand_size([first, second])
        worth += 0.1 * math.tanh(-hands[0].leftness * hands[1].leftness / 4)
    return worth


def _gap(first: Box, second: Box) -> float:
    across = max(first[0] - second[2], second[0] - first[2], 0)
    return math.hypot(across, max(first[1] - second[3], second[1] - first[3], 0))


def _by_side(hands: Sequence[_Hand], view: Geometry) -> tuple[_Hand | None, _Hand | None]:
    if not hands:
        return None, None
    if len(hands) == 1:
        return (hands[0], None) if hands[0].leftness >= 0 else (None, hands[0])
    first, second = hands
    odds = first.leftness - second.leftness
    odds += _from_below(first.sighting.box, second.sighting.box, view)
    return (first, second) if odds >= 0 else (second, first)


def _from_below(first: Box, second: Box, view: Geometry) -> float:
    """Log odds that the first is the left, where both arms come in over the lower edge.

    That is the surgeon's own point of view, from which the left hand is on the left.
    """
    _, top, _, bottom = view.region
    height = size_of(view.region)[1]
    if (
        min(first[3], second[3]) < bottom - 0.1 * height
        or min(first[1], second[1]) < top + 0.1 * height
    ):
        return 0.0
    on_the_left = first[0] + first[2] < second[0] + second[2]
    return 3.0 if on_the_left != view.view.mirror else -3.0


def _candidates(chosen: _Hand | None, hands: Sequence[_Hand]) -> tuple[Candidate, ...]:
    found = [_candidate(chosen.sighting, chosen.sighting.score)] if chosen else []
    for hand in hands:
        if hand is not chosen:
            found.append(_candidate(hand.sighting, min(hand.sighting.score, RUNNER_UP)))
    return tuple(found[:CANDIDATES_PER_HAND])


def _candidate(sighting: Sighting, score: float) -> Candidate:
    tools = sighting.chances.sum(0)
    return Candidate(sighting.box, tuple((score * tools / tools.max()).tolist()))
