"""Where a hand is: a Kalman filter, and a backward pass over whatever future is known.

Points and sizes are complex numbers, x + iy: both axes share one covariance, and plain numbers
are many times faster than arrays this small. Variances are in squared box sizes.
"""

import math
from collections import deque
from typing import Final, NamedTuple

from stream.boxes import Box

CENTRE_NOISE: Final = 0.02**2
SIZE_NOISE: Final = 0.04**2
SIZE_DRIFT_PER_S: Final = 0.2**2
SPEED_SPREAD: Final = 0.8**2
"""Of a hand's velocity, in box sizes a second."""
SPEED_MEMORY_S: Final = 0.25
"""Velocity fades over this time, so that the box of a lost hand comes to rest."""
MAX_GAP_S: Final = 1.0
"""No box is imputed for longer, and a hand that returns later starts a new track."""
SETTLE_S: Final = 0.2
"""Frames further ahead than this no longer move a box."""


class Motion(NamedTuple):
    centre: complex
    velocity: complex
    size: complex
    centre_variance: float
    covariance: float
    velocity_variance: float
    size_variance: float


class _Step(NamedTuple):
    time_s: float
    seen_s: float
    """When the hand was last seen, at this step or before."""
    motion: Motion | None
    """None while the hand is absent."""
    link: tuple[Motion, float, float] | None
    """How the step before led here: its prediction, and its velocity's travel and fading."""


def centre_and_size(box: Box) -> tuple[complex, complex]:
    x1, y1, x2, y2 = box
    return complex((x1 + x2) / 2, (y1 + y2) / 2), complex(x2 - x1, y2 - y1)


def _predict(motion: Motion, elapsed_s: float) -> tuple[Motion, float, float]:
    centre, velocity, size, xx, xv, vv, ss = motion
    fade = math.exp(-elapsed_s / SPEED_MEMORY_S)
    travel = SPEED_MEMORY_S * (1 - fade)
    kick = SPEED_SPREAD * (1 - fade * fade)
    predicted = Motion(
        centre + travel * velocity,
        fade * velocity,
        size,
        xx + travel * (2 * xv + travel * vv) + kick * travel * elapsed_s / 3,
        fade * (xv + travel * vv) + kick * travel / 2,
        fade * fade * vv + kick,
        ss + SIZE_DRIFT_PER_S * elapsed_s,
    )
    return predicted, travel, fade


def _correct(motion: Motion, box: Box) -> Motion:
    centre, velocity, size, xx, xv, vv, ss = motion
    seen_centre, seen_size = centre_and_size(box)
    surprise = seen_centre - centre
    gain, velocity_gain = xx / (xx + CENTRE_NOISE), xv / (xx + CENTRE_NOISE)
    size_gain = ss / (ss + SIZE_NOISE)
    return Motion(
        centre + gain * surprise,
        velocity + velocity_gain * surprise,
        size + size_gain * (seen_size - size),
        xx * (1 - gain),
        xv * (1 - gain),
        vv - velocity_gain * xv,
        ss * (1 - size_gain),
    )


class BoxFilter:
    def __init__(self) -> None:
        self._last = _Step(-math.inf, -math.inf, None, None)
        self._link: tuple[Motion, float, float] | None = None
        self._steps: deque[_Step] = deque()
        self._settled: deque[Box | None] = deque()

    def expect(self, time_s: float) -> Motion | None:
        """Where the hand should be in the next frame. `observe` follows, with what was there."""
        last = self._last
        tracked = last.motion and time_s - last.seen_s <= MAX_GAP_S + 1e-6
        self._link = (
            _predict(last.motion, time_s - last.time_s) if tracked and last.motion else None
        )
        return self._link[0] if self._link else None

    def observe(self, time_s: float, box: Box | None, new_track: bool = False) -> None:
        link = None if new_track else self._link
        if box is None:
            step = _Step(time_s, self._last.seen_s, link[0] if link else None, link)
        elif link:
            step = _Step(time_s, time_s, _correct(link[0], box), link)
        else:
            centre, size = centre_and_size(box)
            first = Motion(centre, 0j, size, CENTRE_NOISE, 0.0, SPEED_SPREAD, SIZE_NOISE)
            step = _Step(time_s, time_s, first, None)
        self._last = step
        self._steps.append(step)

    def decide(self) -> tuple[Box | None, float]:
        """The box in the oldest undecided frame, and the seconds since the hand was seen."""
        if not self._settled:
            self._settle()
        step = self._steps.popleft()
        return self._settled.popleft(), step.time_s - step.seen_s

    def _settle(self) -> None:
        """One Rauch-Tung-Striebel pass settles every frame whose near future is known."""
        steps: list[_Step] = []
        start_s = self._steps[0].time_s
        for step in self._steps:
            steps.append(step)
            in_gap = step.motion and step.seen_s < step.time_s
            if step.time_s > start_s + 3 * SETTLE_S and not in_gap:
                break
        settled_s = max(start_s, steps[-1].seen_s - SETTLE_S)
        if not steps[-1].motion:
            settled_s = steps[-1].time_s
        link = None
        centre = velocity = size = 0j
        for time_s, _, motion, earlier_link in reversed(steps):
            if motion and link:
                (p_centre, p_velocity, p_size, p_xx, p_xv, p_vv, p_ss), travel, fade = link
                _, _, _, xx, xv, vv, ss = motion
                determinant = p_xx * p_vv - p_xv * p_xv
                off, off_velocity = centre - p_centre, velocity - p_velocity
                pull = (p_vv * off - p_xv * off_velocity) / determinant
                push = travel * pull + fade * (p_xx * off_velocity - p_xv * off) / determinant
                centre = motion.centre + xx * pull + xv * push
                velocity = motion.velocity + xv * pull + vv * push
                size = motion.size + ss / p_ss * (size - p_size)
            elif motion:
                centre, velocity, size = motion[:3]
            link = earlier_link
            if time_s <= settled_s:
                low, high = centre - size / 2, centre + size / 2
                self._settled.appendleft(
                    (low.real, low.imag, high.real, high.imag) if motion else None
                )
