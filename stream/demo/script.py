"""What the hands do, and when: stitch, tie and cut, in an order that the seed decides."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.demo.canvas import Placement
from toolsight.stream.demo.room import WOUND_MM, Room
from toolsight.stream.demo.shapes import FORCEPS, NEEDLE_DRIVER, SCISSORS, TIP_MM
from toolsight.stream.hands.states import EMPTY

STITCHES_PER_WOUND: Final = 7
LAMP_SWING_S: Final = 1.1


class Pose(NamedTuple):
    hand: Placement
    tool: str
    opening: float
    """0 is closed, 1 wide open."""


class Track:
    """One hand's key poses. It glides between them, and changes its tool only at one."""

    def __init__(self, room: Room, mirrored: bool, random: np.random.Generator) -> None:
        self._room, self._mirrored, self._random = room, mirrored, random
        self._sway_phases = random.uniform(0, 2 * math.pi, 3)
        self._times_s = [0.0]
        self._poses = [self._aimed(EMPTY, self._resting_spot(), 1.1, 0.8)]

    @property
    def end_s(self) -> float:
        return self._times_s[-1]

    @property
    def tool(self) -> str:
        return self._poses[-1].tool

    @property
    def changes_s(self) -> list[float]:
        """When a tool is taken or put down."""
        steps = zip(self._times_s[1:], pairwise(self._poses), strict=True)
        return [time_s for time_s, (before, after) in steps if before.tool != after.tool]

    def at(self, time_s: float) -> Pose:
        index = min(max(bisect_right(self._times_s, time_s), 1), len(self._times_s) - 1)
        start_s, end_s = self._times_s[index - 1 : index + 1]
        start, end = self._poses[index - 1 : index + 1]
        part = min(max((time_s - start_s) / (end_s - start_s), 0), 1)
        eased = part**3 * (10 - 15 * part + 6 * part**2)  # the minimum-jerk path of a reach
        # The sway dies out at each key pose, so that a tool is put down just where it will lie.
        sway = np.sin(time_s * np.array([4.3, 5.9, 3.1]) + self._sway_phases) * part * (1 - part)
        hand = start.hand._replace(
            origin=start.hand.origin * (1 - eased) + end.hand.origin * eased + 12 * sway[:2],
            angle=start.hand.angle * (1 - eased) + end.hand.angle * eased + 0.1 * sway[2],
        )
        return Pose(hand, start.tool, start.opening * (1 - eased) + end.opening * eased)

    def reach(self, seconds: float, tip: Floats, slope: float, opening: float) -> None:
        """`slope` is in radians: at 0 the hand points at the other one, at pi/2 at the camera."""
        self._add(seconds, self._aimed(self.tool, tip, slope, opening))

    def rest(self, seconds: float) -> None:
        self.reach(seconds, self._resting_spot(), 1.1, self._random.uniform(0.3, 1))

    def wait_until(self, time_s: float) -> None:
        if time_s > self.end_s:
            self._times_s.append(time_s)
            self._poses.append(self._poses[-1])

    def change_to(self, tool: str) -> None:
        if tool != self.tool and self.tool != EMPTY:
            self._add(0.8, Pose(self._room.slots[self.tool], EMPTY, 0.7))
            self.rest(0.6)
        if tool != self.tool:
            self._add(0.7, Pose(self._room.slots[tool], tool, 0.7))

    def _add(self, seconds: float, pose: Pose) -> None:
        self._times_s.append(self.end_s + seconds * self._random.uniform(0.85, 1.15))
        self._poses.append(pose)

    def _aimed(self, tool: str, tip: Floats, slope: float, opening: float) -> Pose:
        slope += self._random.normal(0, 0.09)
        angle = math.pi - slope if self._mirrored else slope
        hand = Placement(tip, angle, self._room.scale, self._mirrored)
        return Pose(hand._replace(origin=2 * tip - hand.pixels(TIP_MM[tool])), tool, opening)

    def _resting_spot(self) -> Floats:
        outward = self._random.uniform(50, 110) * (1 if self._mirrored else -1)
        below_edge = self._random.uniform(45, 85)
        return np.array([self._room.body_x + outward, self._room.table_y + below_edge])


@dataclass(frozen=True)
class Script:
    leading: Track
    """The hand with the needle driver and the scissors."""
    assisting: Track
    stitches_s: list[float]
    """When each stitch goes in."""
    lamp_swings_s: list[float]
    """When the lamp starts to swing through the view."""


def stitch_mm(index: int) -> float:
    """Where along the wound a stitch lies."""
    return WOUND_MM * 0.8 * (2 * (index % STITCHES_PER_WOUND) / (STITCHES_PER_WOUND - 1) - 1)


def write_script(room: Room, duration_s: float, random: np.random.Generator) -> Script:
    lead, assist = Track(room, False, random), Track(room, True, random)
    script = Script(lead, assist, [], [])

    def take(leading_tool: str, assisting_tool: str) -> None:
        lead.change_to(leading_tool)
        assist.change_to(assisting_tool)
        # Whichever is ready first moves in, rather than hover over its tray.
        first, last = sorted((lead, assist), key=lambda track: track.end_s)
        while last.end_s - first.end_s > 0.4:
            first.rest(0.8)

    def together() -> None:
        time_s = max(lead.end_s, assist.end_s)
        lead.wait_until(time_s)
        assist.wait_until(time_s)

    def near(stitch: int, x_mm: float, y_mm: float) -> Floats:
        return room.pad.pixels(random.normal((stitch_mm(stitch) + x_mm, y_mm), 3))

    def stitch() -> None:
        take(NEEDLE_DRIVER, FORCEPS)
        for _ in range(random.integers(1, 3, endpoint=True)):
            index = len(script.stitches_s)
            lead.reach(0.8, near(index, -6, -14), 0.95, 0)
            assist.reach(0.8, near(index, 12, -4), 1.05, 1)
            together()
            lead.reach(0.5, near(index, 0, 8), 0.7, 0.3)
            assist.reach(0.4, near(index, 14, -10), 0.95, 0)
            script.stitches_s.append(lead.end_s)
            lead.reach(0.7, near(index, *random.uniform((-90, -130), (-30, -70))), 0.6, 0)
            assist.reach(0.7, near(index, 36, -24), 1.1, 0.6)

    def tie() -> None:
        take(NEEDLE_DRIVER, EMPTY)
        index = len(script.stitches_s) - 1
        for x_mm, y_mm in ((0, -50), (-14, -84), (4, -46)):
            lead.reach(0.55, near(index, x_mm, y_mm), 0.65, random.uniform())
            assist.reach(0.55, near(index, 50 - x_mm, -140 - y_mm), 0.9, 0.1)
        lead.reach(0.5, near(index, -80, -20), 0.9, 0)
        assist.reach(0.5, near(index, 110, -70), 1.1, 0)

    def cut() -> None:
        take(SCISSORS, str(random.choice([EMPTY, assist.tool])))
        index = len(script.stitches_s) - 1
        assist.reach(0.8, near(index, 50, -80), 0.9, 0)
        lead.reach(0.9, near(index, 6, -24), 0.7, 1)
        together()
        for opening in (0, 1, 0):
            lead.reach(0.35, near(index, 10, -22), 0.65, opening)
        lead.rest(0.6)
        assist.rest(1.2)

    lead.rest(0.6)
    assist.rest(0.9)
    if random.random() < 0.3:
        cut()
    while min(lead.end_s, assist.end_s) <= duration_s:
        stitch()
        script.lamp_swings_s.append(script.stitches_s[-1] - random.uniform(0.2, 0.8))
        if random.random() < 0.75:
            tie()
        cut()
    return script
