"""Which frames of a video are worth a person's time to correct."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Final, Literal, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.hands.states import Hand, HandState, Observation
from toolsight.stream.settings.detection import MIN_CONFIDENCE

Reason = Literal["varied", "uncertain", "nothing_found", "disagrees"]

TURNS: Final[tuple[Reason, ...]] = ("varied", "uncertain", "nothing_found", "uncertain", "varied")
"""The mix of every five picks. Frames where nothing was found hide the model's worst misses."""
THUMBNAIL_WH: Final = (16, 12)
MIN_DOUBT: Final = 0.4
SAME_PICTURE: Final = 0.004
"""Thumbnails that differ by less than this, one grey level in the mean, show the same moment."""
FINDINGS_WEIGHT: Final = 0.1
"""A change of tool counts as much as a change of a seventh in the picture's brightness."""
MAX_CANDIDATES: Final = 2000
SETTLING_S: Final = 0.5


class Glimpse(NamedTuple):
    """What is kept of a frame while its video is read."""

    observation: Observation
    thumbnail: Pixels
    disagrees: bool
    """With a person's timeline."""

    @classmethod
    def of(cls, observation: Observation, picture: Pixels, disagrees: bool = False) -> "Glimpse":
        small = cv2.resize(picture, THUMBNAIL_WH, interpolation=cv2.INTER_AREA)
        return cls(observation, np.asarray(small, np.uint8), disagrees)


def choose_frames(glimpses: Sequence[Glimpse], tool_count: int, count: int) -> dict[int, Reason]:
    """Indices into `glimpses`: each pick is the one least like those before it, of its kind.

    A video that stands still gives fewer than `count`.
    """
    scores = np.array([_best_scores(glimpse.observation, tool_count) for glimpse in glimpses])
    ranked = np.sort(np.pad(scores, ((0, 0), (0, 0), (1, 0))))
    found = ranked[..., -1] >= MIN_CONFIDENCE
    # A hand that is clearly out of the picture is no cause for doubt.
    doubt = np.where(found, 1 - ranked[..., -1] + ranked[..., -2], ranked[..., -1] / MIN_CONFIDENCE)
    doubt = doubt.max(1)
    weights: dict[Reason, Floats] = {
        "varied": found.any(1).astype(float),
        "uncertain": found.any(1) * (doubt >= MIN_DOUBT) * doubt,
        "nothing_found": (~found.any(1)).astype(float),
        "disagrees": np.array([glimpse.disagrees for glimpse in glimpses], float),
    }
    looks = np.array([glimpse.thumbnail.ravel() for glimpse in glimpses], np.float32)
    looks /= 255 * np.sqrt(looks.shape[1])
    findings = FINDINGS_WEIGHT * scores.reshape(len(scores), -1)

    novelty = np.ones(len(glimpses))
    chosen: dict[int, Reason] = {}
    while len(chosen) < count and novelty.any():
        # Every other pick is a known mistake, while there are any.
        mistake: tuple[Reason, ...] = () if len(chosen) % 2 else ("disagrees",)
        wanted = TURNS[sum(reason != "disagrees" for reason in chosen.values()) % len(TURNS)]
        reason = next(r for r in (*mistake, wanted, *TURNS) if (weights[r] * novelty).any())
        index = int(np.argmax(weights[reason] * novelty))
        chosen[index] = reason
        unlike = np.linalg.norm(looks - looks[index], axis=1)
        distance = unlike + np.linalg.norm(findings - findings[index], axis=1)
        novelty = np.minimum(novelty, distance * (unlike >= SAME_PICTURE))
    return dict(sorted(chosen.items()))


def _best_scores(observation: Observation, tool_count: int) -> list[tuple[float, ...]]:
    return [hand[0].scores if hand else (0.0,) * tool_count for hand in observation.candidates]


def pick_frames(
    states: Iterable[HandState], count: int, taken: Collection[int] = ()
) -> list[HandState]:
    """A few frames worth boxing, in order: unlike each other in tools, places and time.

    They are also unlike the frames numbered in `taken`. No picture is decoded.
    """
    every = list(states)
    step = max(1, len(every) // MAX_CANDIDATES)
    near = [s for number, s in enumerate(every) if number % step == 0 or s.frame in taken]
    if not near:
        return []
    traits, worth = _traits(near), _worth(near)
    novelty = np.full(len(near), np.inf)

    def take(index: int) -> None:
        np.minimum(novelty, np.linalg.norm(traits - traits[index], axis=1), out=novelty)

    for index, state in enumerate(near):
        if state.frame in taken:
            take(index)
    picked: list[int] = []
    unusual = np.linalg.norm(traits - np.median(traits, axis=0), axis=1)
    while len(picked) < count and novelty.any():
        # The first is the most usual frame; each later one is the least like those before it.
        gain = 1 / (1 + unusual) if np.isinf(novelty).all() else novelty
        picked.append(int(np.argmax(worth * gain)))
        take(picked[-1])
    return [near[index] for index in sorted(picked)]


def _traits(states: Sequence[HandState]) -> Floats:
    """Another tool counts as much as a move across most of the field, or the whole recording."""
    tools = list({hand.tool: None for state in states for hand in state.hands})
    held = np.eye(len(tools))[[[tools.index(hand.tool) for hand in s.hands] for s in states]]
    boxes = np.array([[hand.box or (0, 0, 0, 0) for hand in state.hands] for state in states])
    places = boxes.reshape(len(states), -1) / max(boxes.max(), 1)
    times = np.array([[state.time_s] for state in states])
    return np.hstack([held.reshape(len(states), -1) / 2, places, times / (np.ptp(times) or 1)])


def _worth(states: Sequence[HandState]) -> Floats:
    """Most with both hands in sight. Little while a tool changes hands, which nobody can label."""

    def of_hand(hand: Hand) -> float:
        # A hand that has a tool but was not seen is a miss, or a person has named its tool.
        return 1.0 if hand.seen else 0.6 if hand.tool else 0.15

    worth = np.array([of_hand(state.left) + of_hand(state.right) for state in states])
    times = np.array([state.time_s for state in states])
    pairs = [(state.left.tool, state.right.tool) for state in states]
    stretch = np.cumsum([0, *(before != after for before, after in pairwise(pairs))])
    earlier = stretch[np.searchsorted(times, times - SETTLING_S)]
    later = stretch[np.searchsorted(times, times + SETTLING_S, "right") - 1]
    return np.where(earlier == later, worth, worth / 4)
