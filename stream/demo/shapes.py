"""A right hand, its tools, a sleeve and a lamp, in millimetres.

The wrist is the origin, the fingers point along x, and the thumb is on the side of negative y.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

import numpy as np

from toolsight.stream.common.arrays import Floats
from toolsight.stream.demo.solids import Material, Relief, Rod, relief
from toolsight.stream.hands.states import EMPTY

SCISSORS: Final = "scissors"
NEEDLE_DRIVER: Final = "needle_driver"
FORCEPS: Final = "forceps"

TIP_MM: Final = {
    SCISSORS: (262, -43),
    NEEDLE_DRIVER: (266, -43),
    FORCEPS: (222, -62),
    EMPTY: (146, -54),
}
OPENING_STEPS: Final = 6
SLEEVE_MM: Final = 240
LAMP_RADIUS_MM: Final = 50

GLOVE = Material(None, gloss=0.16, softness_mm=1.7)
CLOTH = Material(None, gloss=0.03, softness_mm=1.5, folds_mm=1.5)
CUFF = Material((232, 234, 230), gloss=0, softness_mm=1)
STEEL = Material((176, 185, 196), gloss=0.42, softness_mm=0.3)
GOLD = Material((232, 178, 52), gloss=0.35, softness_mm=0.3)
BLACK = Material((36, 38, 44), gloss=0.28, softness_mm=0.3)

# Thumb to little finger, each from its base to its tip: x, y and height.
OPEN = np.array([
    [(20, -14, 2), (52, -43, 0), (79, -60, -4), (101, -72, -8)],
    [(90, -26, 10), (131, -35, 9), (155, -40, 2), (173, -43, -6)],
    [(94, -6, 12), (139, -8, 11), (166, -9, 3), (185, -10, -6)],
    [(90, 13, 10), (131, 19, 9), (156, 22, 2), (174, 24, -6)],
    [(81, 30, 6), (112, 42, 4), (130, 48, -1), (145, 53, -7)],
])  # fmt: skip
PINCH = np.array([
    [(20, -12, 8), (60, -42, 12), (97, -54, 10), (128, -57, 4)],
    [(88, -8, 20), (127, -14, 19), (143, -32, 11), (144, -51, 2)],
    [(93, 9, 14), (136, 6, 8), (155, -12, -3), (160, -32, -14)],
    [(88, 24, 6), (128, 26, -4), (146, 14, -16), (149, -3, -27)],
    [(78, 36, -3), (108, 43, -12), (124, 37, -22), (130, 25, -31)],
])  # fmt: skip
RING_GRIP = np.array([
    [(20, -12, 8), (56, -44, 13), (88, -60, 13), (114, -64, 0)],
    [(88, -2, 20), (130, 2, 20), (157, -10, 16), (176, -26, 11)],
    [(92, 14, 13), (135, 18, 6), (152, 2, -6), (147, -18, -12)],
    [(86, 27, 5), (122, 32, -6), (128, 4, -14), (118, -22, -6)],
    [(76, 38, -4), (103, 45, -13), (113, 33, -25), (106, 19, -33)],
])  # fmt: skip
GRIPS = {SCISSORS: RING_GRIP, NEEDLE_DRIVER: RING_GRIP, FORCEPS: PINCH, EMPTY: PINCH}
FINGER_RADII_MM = np.array([
    (19, 14.5, 11.5, 9.5),
    (13, 10.5, 9.3, 8.2),
    (13, 10.8, 9.5, 8.4),
    (12.5, 10.2, 9, 8),
    (11.5, 9.2, 8.2, 7.3),
])  # fmt: skip


@cache
def hand(tool: str, opening_step: int) -> Relief:
    """A hand with what it holds. An empty one opens from a pinch to spread fingers."""
    opening = opening_step / OPENING_STEPS
    spread = opening if tool == EMPTY else 0.15 * opening
    pose = GRIPS[tool] * (1 - spread) + OPEN * spread
    fingers = np.dstack([pose, FINGER_RADII_MM])
    wrist = [Rod([(-2, y, 0, 19), (16, y, 2, 19)], GLOVE) for y in (-8, 0, 8)]
    palm = [
        Rod([(10, y, 3, 18), (48, (y + knuckle[1]) / 2, knuckle[2] / 2 + 2, 18), knuckle], GLOVE)
        for y, knuckle in zip((-8, -2, 4, 10), fingers[1:, 0], strict=True)
    ]
    web = Rod([fingers[0, 1] - (6, -4, 3, 1), fingers[1, 0] - (14, 2, 6, 0)], GLOVE)
    return relief([*wrist, *palm, web, *(Rod(f, GLOVE) for f in fingers), *_tool(tool, opening)])


@cache
def lying_tool(tool: str) -> Relief:
    return relief(_tool(tool, 0.5))


@cache
def sleeve(cuffed: bool) -> Relief:
    """From the wrist or elbow at the origin back along x."""
    if not cuffed:
        return relief([Rod([(0, 0, 0, 47), (-SLEEVE_MM, 0, 0, 58)], CLOTH)])
    ribs = [Rod([(-6, y, 22 - y * y / 30, 4), (-44, y * 1.1, 24 - y * y / 30, 4)], CUFF)
            for y in range(-25, 26, 5)]  # fmt: skip
    cloth = [(-62, 0, 4, 35), (-110, 0, 0, 43), (-SLEEVE_MM, 0, 0, 48)]
    return relief([*ribs, Rod(cloth, CLOTH)])


@cache
def lamp() -> Relief:
    """The back of an operating lamp, its arm along negative y."""
    shell = Material((232, 236, 240), gloss=0.05, softness_mm=2.5)
    trim = Material((70, 132, 190), gloss=0.2, softness_mm=0.5)
    return relief([
        *(Rod(_arc((0, 0), radius, 0, 2 * np.pi, 10), shell) for radius in range(0, 40, 4)),
        Rod(_arc((0, 0), LAMP_RADIUS_MM - 4, 0, 2 * np.pi, 4), trim),
        Rod([(0, 0, 18, 11)] * 2, STEEL),
        Rod([(0, 0, 26, 5), (0, -70, 26, 5), (20, -220, 26, 5)], STEEL),
    ])  # fmt: skip


def _tool(tool: str, opening: float) -> Iterator[Rod]:
    for side in (-1, 1):
        if tool == FORCEPS:
            yield from _forceps_arm(side, opening)
        elif tool == SCISSORS:
            blade = [(186, 0, 4.2), (204, -1.5, 5.4), (240, -1, 3.8), (270, 0, 0.9)]
            yield from _ringed_half(side, 186, 0.03 + 0.14 * opening, blade, BLACK)
        elif tool == NEEDLE_DRIVER:
            jaw = [(238, 0, 4.4), (248, -1.5, 3.4), (264, -1, 2.2)]
            yield from _ringed_half(side, 238, 0.05 * opening, jaw, GOLD)
    if tool == NEEDLE_DRIVER:
        yield Rod([(136, -56, 9, 2.2), (136, -30, 9, 2.2)], GOLD)  # the ratchet
        yield Rod(_arc((254, -50), 13, -1.9, 1.1, 1.2), STEEL)  # the needle


def _ringed_half(
    side: int, pivot_x: float, angle: float, jaw: Sequence[Sequence[float]], ring: Material
) -> Iterator[Rod]:
    """A ring, a shank and a jaw, turned about the pivot. `jaw` has rows of x, y and radius."""
    cos, sin = np.cos(angle), np.sin(angle)
    shank = [(128, 12, 3), (152, 7, 3), (pivot_x, 0, 3.4)]
    steel = np.insert(np.array([*shank, *jaw], float), 2, 10 + side, axis=1)
    for joints, material in ((_arc((116, 17), 13, 0, 2 * np.pi, 3.1), ring), (steel, STEEL)):
        x, y = joints[:, 0] - pivot_x, joints[:, 1]
        turned = pivot_x + x * cos + y * sin, side * (y * cos - x * sin) - 43
        yield Rod(np.column_stack([*turned, joints[:, 2:]]), material)
    yield Rod([(pivot_x, -43, 15, 2.2)] * 2, BLACK)


def _forceps_arm(side: int, opening: float) -> Iterator[Rod]:
    gap = 2 + 6 * opening
    arm = [(66, 0, 3.6), (88, 1.5, 3.8), (140, 4 + gap / 2, 4.6), (176, 3 + gap / 2, 3.6)]
    rows = [(x, -24 - (x - 66) * 0.243 + side * y, 34 - x / 12, radius)
            for x, y, radius in (*arm, (222, gap, 1.1))]  # fmt: skip
    yield Rod(rows, STEEL)
    for x, y, height, _ in np.linspace(rows[2], rows[3], 6)[:-1]:
        yield Rod([(x - 0.7, y - 3, height + 5, 0.8), (x + 0.7, y + 3, height + 5, 0.8)], BLACK)


def _arc(centre: tuple[int, int], radius: float, start: float, end: float, rod: float) -> Floats:
    angles = np.linspace(start, end, 15 + int(radius / 3))
    x, y = centre[0] + radius * np.cos(angles), centre[1] + radius * np.sin(angles)
    return np.column_stack([x, y, np.full_like(x, 10), np.full_like(x, rod)])
