"""Which frames of a video are worth a person's time to correct."""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Floats, Pixels
from toolsight.stream.hands.states import Observation
from toolsight.stream.settings.detection import MIN_CONFIDENCE

Reason = Literal["varied", "uncertain", "nothing_found"]

TURNS: Final[tuple[Reason, ...]] = ("varied", "uncertain", "nothing_found", "uncertain", "varied")
"""The mix of every five picks. Frames where nothing was found hide the model's worst misses."""
THUMBNAIL_WH: Final = (16, 12)
MIN_DOUBT: Final = 0.4
SAME_PICTURE: Final = 0.004
"""Thumbnails that differ by less than this, one grey level in the mean, show the same moment."""
FINDINGS_WEIGHT: Final = 0.1
"""A change of tool counts as much as a change of a seventh in the picture's brightness."""


class Glimpse(NamedTuple):
    """What is kept of a frame while its video is read."""

    observation: Observation
    thumbnail: Pixels

    @classmethod
    def of(cls, observation: Observation, picture: Pixels) -> "Glimpse":
        small = cv2.resize(picture, THUMBNAIL_WH, interpolation=cv2.INTER_AREA)
        return cls(observation, np.asarray(small, np.uint8))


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
    }
    looks = np.array([glimpse.thumbnail.ravel() for glimpse in glimpses], np.float32)
    looks /= 255 * np.sqrt(looks.shape[1])
    findings = FINDINGS_WEIGHT * scores.reshape(len(scores), -1)

    novelty = np.ones(len(glimpses))
    chosen: dict[int, Reason] = {}
    while len(chosen) < count and novelty.any():
        wanted = TURNS[len(chosen) % len(TURNS)]
        reason = next(r for r in (wanted, *TURNS) if (weights[r] * novelty).any())
        index = int(np.argmax(weights[reason] * novelty))
        chosen[index] = reason
        unlike = np.linalg.norm(looks - looks[index], axis=1)
        distance = unlike + np.linalg.norm(findings - findings[index], axis=1)
        novelty = np.minimum(novelty, distance * (unlike >= SAME_PICTURE))
    return dict(sorted(chosen.items()))


def _best_scores(observation: Observation, tool_count: int) -> list[tuple[float, ...]]:
    return [hand[0].scores if hand else (0.0,) * tool_count for hand in observation.candidates]
