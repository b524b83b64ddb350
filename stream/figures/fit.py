"""Whether the detector suits the camera, judged only where somebody works."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.hands.states import SIDES, Side
from toolsight.stream.settings.detection import MIN_CONFIDENCE
from toolsight.stream.tracking.series import Series

MIN_SEEN_SHARE: Final = 0.6
MIN_FITTING_SHARE: Final = 0.25
MIN_FITTING_SCORE: Final = 0.6
"""Between the fast network's mean score on real video and on turned, blurred or dark copies.

The general network scores lower even where it is right, so it is judged by what it sees alone.
"""
MIN_SIGHTED_SHARE: Final = 0.05
"""With fewer sightings and no work, the scores are those of stray shapes in an empty room."""
NOBODY: Final = (
    "Hardly any hands were seen. If somebody works in this video, check that the hands are in "
    "view and large, or teach the model this camera."
)


class Fit(NamedTuple):
    score: float | None
    fits: bool
    poorly_seen: list[Side]
    warnings: list[str]


def judge_fit(parts: Sequence[Series], seen: Mapping[Side, float], worked: bool) -> Fit:
    """`parts` are the stretches of work, or all of the video if nobody `worked`."""
    # A smoother is sure of itself on any video, so the raw scores decide.
    best = np.concatenate([reduce(np.maximum, part.scores.T).ravel() for part in parts])
    looks = np.count_nonzero(~np.isnan(best))
    sighted = best[best >= MIN_CONFIDENCE]
    score = round(float(sighted.mean(dtype=float)), 3) if len(sighted) else None
    best_seen = max(seen.values())
    by_fast = np.concatenate([~part.general for part in parts for _ in SIDES])
    fast_scores = best[by_fast & (best >= MIN_CONFIDENCE)]
    if not worked and best_seen < MIN_FITTING_SHARE and len(sighted) <= MIN_SIGHTED_SHARE * looks:
        return Fit(score, True, list(SIDES), [NOBODY])

    poorly_seen = [side for side in SIDES if seen[side] < MIN_SEEN_SHARE]
    if worked and best_seen < MIN_FITTING_SHARE:
        sign = f"it saw a hand only {best_seen:.0%} of the working time"
    elif len(fast_scores) > len(sighted) / 2 and fast_scores.mean() < MIN_FITTING_SCORE:
        sign = f"its mean score is {fast_scores.mean():.2f}, under the usual {MIN_FITTING_SCORE}"
    else:
        return Fit(score, True, poorly_seen, [_gap(side, seen[side]) for side in poorly_seen])
    misfit = (
        f"The detector does not seem to fit this camera: {sign}. Do not rely on these results. "
        "Check that the hands are in view, upright, sharp and large, or teach the model this "
        "camera."
    )
    return Fit(score, False, poorly_seen, [misfit])


def _gap(side: Side, share: float) -> str:
    return f"The {side} hand was seen only {share:.0%} of the time, so its figures miss much."
