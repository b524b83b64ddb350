"""Learns where a fixed camera points, and notices when it points elsewhere. No I/O or clock."""

from typing import Final

import cv2
import numpy as np

from toolsight.stream.distortions.edges import (
    CLEARLY_HERE,
    Edges,
    Place,
    agreement,
    is_rigid,
    place_of,
)

MEMORY_CHECKS: Final = 60
FIXED_AFTER_CHECKS: Final = 4
FIXED_AGAIN_AFTER_CHECKS: Final = 120
"""For a camera that was seen moving: a scope or a head rests now and then."""
SWAYS_AFTER_CHECKS: Final = 16
DRIFT_EVERY_CHECKS: Final = 20
LEAST_ENERGY: Final = 60.0
JOLT: Final = 0.6


class Position:
    def __init__(self, reference: Edges | None, may_sway: bool) -> None:
        """`may_sway` also takes a camera for fixed that wobbles about one place, as on a boom."""
        self.reference = reference
        """The mean of recent edges, in which what moves fades out. None for a moving camera."""
        self.checks = 0 if reference is None else MEMORY_CHECKS
        """How many checks have found the camera in its place."""
        self.steady = True
        """Whether the last two pictures were taken from one place."""
        self._anchor, self._may_sway = reference, may_sway
        self._swaying: tuple[Edges, int] | None = None
        self._last: Edges | None = None
        self._needed, self._unsteady = FIXED_AFTER_CHECKS, 0

    def push(self, edges: Edges) -> Place:
        last, self._last = self._last, edges
        if self.reference is None:
            self._wait_for_rest(edges, last)
            if self.reference is None and self._may_sway:
                self._wait_for_sway(edges)
            return "here"
        place = place_of(edges, self.reference)
        self.steady = place == "here" or (last is not None and is_rigid(edges, last))
        if place != "here":
            return place
        self.checks += 1
        cv2.accumulateWeighted(edges, self.reference, 1 / min(self.checks, MEMORY_CHECKS))
        if self.checks % DRIFT_EVERY_CHECKS == 0:
            self._check_drift(self.reference)
        return place

    def jolted(self, edges: Edges) -> bool:
        """Between two checks. Cheap while the picture stays much as it was."""
        if self.reference is None or self._last is None or agreement(edges, self._last) > JOLT:
            return False
        self._last = edges
        return place_of(edges, self.reference) != "here"

    def forget(self, moving: bool) -> None:
        self.reference = self._anchor = self._swaying = None
        self.checks, self._unsteady = 0, 0
        self._needed = FIXED_AGAIN_AFTER_CHECKS if moving else FIXED_AFTER_CHECKS

    def _wait_for_rest(self, edges: Edges, last: Edges | None) -> None:
        if self._anchor is not None and is_rigid(edges, self._anchor / self.checks):
            self._anchor, self.checks = self._anchor + edges, self.checks + 1
            if self.checks >= self._needed:
                self.reference, self._anchor = self._anchor / self.checks, None
            return
        # Black, or a colour card: nothing can be said of the camera.
        if last is not None and min(np.vdot(edges, edges), np.vdot(last, last)) > LEAST_ENERGY:
            self._unsteady += 1
        if self._unsteady >= FIXED_AFTER_CHECKS:
            self._needed = FIXED_AGAIN_AFTER_CHECKS
        self._anchor, self.checks = edges, 1

    def _wait_for_sway(self, edges: Edges) -> None:
        total, count = self._swaying or (edges, 0)
        if not count or agreement(edges, total / count) < CLEARLY_HERE:
            self._swaying = edges, 1
        elif count < SWAYS_AFTER_CHECKS:
            self._swaying = total + edges, count + 1
        else:
            self.reference, self.checks, self._anchor = total / count, count, None

    def _check_drift(self, reference: Edges) -> None:
        """The reference would follow an arm that sags, so it is compared with an old copy."""
        if self._anchor is not None and place_of(reference, self._anchor) == "shifted":
            self.reference = self._anchor.copy()
        elif self._anchor is None or agreement(reference, self._anchor) < 0.2:
            self._anchor = reference.copy()
