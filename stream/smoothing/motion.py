"""The Kalman model of a moving box.

Points and sizes are complex numbers, x + iy: both axes share one covariance, and plain numbers
are many times faster than arrays this small. Variances are in squared box sizes, so that the
model holds at any resolution.
"""

import math
from typing import Final

from toolsight.stream.common.boxes import Box

CENTRE_NOISE: Final = 0.05**2
NOISE_FALL: Final = 4.0
"""The noise is `CENTRE_NOISE` at score 0, and falls as the detector's real jitter does."""
SIZE_NOISE_FACTOR: Final = 4.0
SPEED_VARIANCE: Final = 0.05
"""Of a resting hand's velocity, in box sizes a second. Low is steady but slow to start."""
RESTLESSNESS: Final = 3.0
TOP_SPEED: Final = 2.0
"""A moving hand is less predictable: its variance grows with its squared speed, up to this."""
SIZE_DRIFT_S: Final = 0.01
"""A box changes shape when its hand moves: the drift a second, as a share of that variance."""
SPEED_MEMORY_S: Final = 0.25
"""Velocity fades over this time, so that the box of a lost hand comes to rest."""


Motion = tuple[complex, complex, complex, float, float, float, float]
"""Centre, velocity and size; the covariances xx, xv and vv of the first two; the size's variance.

A plain tuple, since a named one costs as much to make as the whole filter step.
"""
Prediction = tuple[Motion, float, float]
"""The expected motion, and what became of the velocity: its travel time and its remaining share."""
Estimate = tuple[complex, complex, complex]
"""Centre, velocity and size."""


def centre_and_size(box: Box) -> tuple[complex, complex]:
    x1, y1, x2, y2 = box
    return complex((x1 + x2) / 2, (y1 + y2) / 2), complex(x2 - x1, y2 - y1)


def to_box(motion: Motion | Estimate) -> Box:
    half = motion[2] / 2
    low, high = motion[0] - half, motion[0] + half
    return low.real, low.imag, high.real, high.imag


def first_sighting(box: Box, score: float) -> Motion:
    centre, size = centre_and_size(box)
    noise = _noise(score)
    return centre, 0j, size, noise, 0.0, SPEED_VARIANCE, SIZE_NOISE_FACTOR * noise


def predict(motion: Motion, elapsed_s: float) -> Prediction:
    centre, velocity, size, xx, xv, vv, ss = motion
    fade = math.exp(-elapsed_s / SPEED_MEMORY_S)
    travel = SPEED_MEMORY_S * (1 - fade)
    unrest = SPEED_VARIANCE + RESTLESSNESS * min(abs(velocity) / (abs(size) + 1), TOP_SPEED) ** 2
    kick = unrest * (1 - fade * fade)
    expected = (
        centre + travel * velocity,
        fade * velocity,
        size,
        xx + travel * (2 * xv + travel * vv) + kick * travel * elapsed_s / 3,
        fade * (xv + travel * vv) + kick * travel / 2,
        fade * fade * vv + kick,
        ss + SIZE_DRIFT_S * unrest * elapsed_s,
    )
    return expected, travel, fade


def correct(expected: Motion, box: Box, score: float) -> Motion:
    centre, velocity, size, xx, xv, vv, ss = expected
    seen_centre, seen_size = centre_and_size(box)
    surprise = seen_centre - centre
    noise = _noise(score)
    gain, velocity_gain = xx / (xx + noise), xv / (xx + noise)
    size_gain = ss / (ss + SIZE_NOISE_FACTOR * noise)
    return (
        centre + gain * surprise,
        velocity + velocity_gain * surprise,
        size + size_gain * (seen_size - size),
        xx * (1 - gain),
        xv * (1 - gain),
        vv - velocity_gain * xv,
        ss * (1 - size_gain),
    )


def revise(motion: Motion, prediction: Prediction, outcome: Estimate) -> Estimate:
    """A Rauch-Tung-Striebel step: `motion` in hindsight, given how its prediction turned out."""
    centre, velocity, size, xx, xv, vv, ss = motion
    (next_centre, next_velocity, _, next_xx, next_xv, next_vv, next_ss), travel, fade = prediction
    off, off_velocity = outcome[0] - next_centre, outcome[1] - next_velocity
    determinant = next_xx * next_vv - next_xv * next_xv
    pull = (next_vv * off - next_xv * off_velocity) / determinant
    push = travel * pull + fade * (next_xx * off_velocity - next_xv * off) / determinant
    return (
        centre + xx * pull + xv * push,
        velocity + xv * pull + vv * push,
        size + ss / next_ss * (outcome[2] - size),
    )


def _noise(score: float) -> float:
    return CENTRE_NOISE * math.exp(-NOISE_FALL * score)
