"""What stands still: the floor, the surgeon's gown, the table, the trays and the suturing pad.

Everything is laid out for a right-handed surgeon who faces the camera.
"""

import math
from dataclasses import dataclass
from typing import Final

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels
from toolsight.stream.demo.canvas import Placement
from toolsight.stream.demo.shapes import FORCEPS, NEEDLE_DRIVER, SCISSORS, TIP_MM
from toolsight.stream.demo.solids import Colour

WIDTH: Final = 640
HEIGHT: Final = 480
WOUND_MM: Final = 62
"""Half of the wound's length."""

GLOVES: Final = [
    (96, 160, 232), (240, 222, 186), (150, 124, 214), (104, 198, 170), (238, 240, 240),
    (214, 170, 132), (70, 122, 205), (160, 116, 84),
]  # fmt: skip
GOWNS: Final = [(112, 164, 196), (72, 140, 132), (222, 226, 232), (70, 98, 150), (146, 190, 184)]
TABLES: Final = [(34, 104, 112), (76, 84, 94), (150, 106, 74), (58, 116, 92), (46, 88, 138)]
FLOORS: Final = [(186, 190, 188), (196, 188, 168), (92, 102, 116), (150, 166, 174), (58, 62, 74)]
SKINS: Final = [(236, 184, 156), (224, 164, 132), (186, 128, 94), (136, 92, 68)]
LINERS: Final = [(44, 84, 134), (36, 98, 98), (70, 120, 168), (108, 130, 150)]


@dataclass(frozen=True)
class Room:
    picture: Pixels
    glove: Colour
    gown: Colour
    scale: float
    """Pixels a millimetre."""
    body_x: float
    table_y: float
    """The table's far edge."""
    pad: Placement
    """The wound runs along its x axis."""
    slots: dict[str, Placement]
    """Where the hand is when it takes or leaves each tool."""


def furnish(random: np.random.Generator) -> Room:
    def pick(colours: list[tuple[int, int, int]]) -> Colour:
        red, green, blue = np.clip(random.choice(colours) + random.normal(0, 6, 3), 0, 255).tolist()
        return red, green, blue

    scale, body_x = random.uniform(0.66, 0.84), random.uniform(295, 345)
    table_y = random.uniform(150, 205)
    glove, gown = pick(GLOVES), pick(GOWNS)
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    _floor(picture, pick(FLOORS), random)
    _gown(picture, gown, body_x, scale, random)
    _table(picture, pick(TABLES), table_y, random)

    pad_centre = np.array([body_x + random.uniform(-5, 25), table_y + random.uniform(145, 175)])
    pad = Placement(pad_centre, random.uniform(-0.25, 0.25), scale)
    _pad(picture, pad, pick(SKINS))

    slots, liner = {}, pick(LINERS)
    pair = random.permutation([NEEDLE_DRIVER, SCISSORS]).tolist()
    for tools, x, lean in ((pair, random.uniform(80, 100), 1), ([FORCEPS], 560, -1)):
        centre = np.array([x + random.uniform(-8, 8), table_y + random.uniform(125, 160)])
        tray = Placement(centre, math.pi / 2 + lean * random.uniform(-0.05, 0.2), scale)
        _tray(picture, tray, 26 + 32 * len(tools), liner)
        for index, tool in enumerate(tools):
            slant = 0.243 if tool == FORCEPS else 0  # forceps lie askew in the hand
            tip = tray.pixels((80, 82 * (index - (len(tools) - 1) / 2)))
            hand = Placement(tip, tray.angle + lean * slant, scale, mirrored=lean < 0)
            slots[tool] = hand._replace(origin=2 * tip - hand.pixels(TIP_MM[tool]))
    _shade(picture, _spotlight(pad_centre) * (1 + 0.012 * _noise(random, 320, 240)))
    return Room(picture, glove, gown, scale, body_x, table_y, pad, slots)


def fixed_point(points: Floats) -> Array:
    """For OpenCV's drawing with `shift=4`, which places lines between pixels."""
    return np.round(points * 16).astype(np.int32)


def _floor(picture: Pixels, colour: Colour, random: np.random.Generator) -> None:
    picture[:] = colour
    joint, tile = _dimmed(colour, 0.86), int(random.integers(60, 110))
    for x in range(-tile * 3 + int(random.integers(tile)), WIDTH + tile * 3, tile):
        cv2.line(picture, (x, 0), (x + (x - WIDTH // 2) // 3, 240), joint, 2, cv2.LINE_AA)
    for y in range(int(random.integers(tile // 2)), 240, tile // 2):
        cv2.line(picture, (0, y), (WIDTH, y), joint, 2, cv2.LINE_AA)
    for centre in random.uniform((0, 0), (90, 50)), random.uniform((550, 0), (640, 50)):
        cart = Placement(centre, random.uniform(-0.2, 0.2), 1)
        steel = _dimmed((200, 206, 214), random.uniform(0.3, 1.1))
        _slab(picture, cart, (70, 48), 8, steel, 26)
        for spot in random.uniform(-1, 1, (3, 2)) * (46, 28):
            red, green, blue = (random.uniform(90, 210) + random.normal(0, 28, 3)).tolist()
            supply = cart._replace(origin=cart.pixels(spot))
            _slab(picture, supply, random.uniform(8, 22, 2), 3, (red, green, blue), 7)
    picture[:240] = cv2.GaussianBlur(picture[:240], (0, 0), 2.5)


def _gown(
    picture: Pixels, colour: Colour, body_x: float, scale: float, random: np.random.Generator
) -> None:
    across = (np.arange(WIDTH, dtype=np.float32) - body_x) / (185 * scale)
    across = across * np.linspace(0.94, 1.08, 240, dtype=np.float32)[:, None]
    roundness = 0.5 + 0.4 * np.sqrt(np.clip(1 - across**2, 0, 1))
    shade = roundness * (1 + 0.06 * _noise(random, 44, 4)[:240])
    cover = np.clip((1 - np.abs(across)) * 90, 0, 1)[..., None]
    cast = np.clip(0.3 + 0.42 * np.abs(across), 0, 1)[..., None]
    picture[:240] = np.clip(
        picture[:240] * cast * (1 - cover) + cover * shade[..., None] * colour, 0, 255
    )


def _table(picture: Pixels, colour: Colour, table_y: float, random: np.random.Generator) -> None:
    top = Placement(np.array([WIDTH / 2, table_y + 400]), random.uniform(-0.04, 0.04), 1)
    _fill(picture, _rounded(top, (500, 400), 1), _dimmed(colour, 1.25))
    _fill(picture, _rounded(top, (500, 396), 1), colour)
    for _ in range(3):
        x1, x2 = random.integers(0, WIDTH) + random.integers(-50, 50, 2)
        for shift, light in ((0, 0.93), (2, 1.07)):
            ends = (int(x1) + shift, int(table_y) + 18), (int(x2) + shift, HEIGHT)
            cv2.line(picture, *ends, _dimmed(colour, light), 1, cv2.LINE_AA)
    _shade(picture, 1 + 0.025 * _noise(random, 9, 14))
    gauze = Placement(random.uniform((150, 440), (500, 465)), random.uniform(0, 3), 1)
    for turn in (0, 0.3):
        _slab(picture, gauze._replace(angle=gauze.angle + turn), (24, 24), 3, (236, 236, 230), 2)


def _pad(picture: Pixels, pad: Placement, skin: Colour) -> None:
    _slab(picture, pad, (142, 98), 14, (226, 224, 216), 7)
    _slab(picture, pad, (120, 76), 20, skin, 8)
    along = np.linspace(-1, 1, 25)
    for half_width, colour in ((9, _dimmed(skin, 0.9)), (6, (196, 84, 78)), (3, (122, 28, 36))):
        lip = np.column_stack([along * (WOUND_MM + half_width), half_width * (1 - along**2)])
        _fill(picture, pad.pixels(np.vstack([lip, -lip])), colour)


def _tray(picture: Pixels, tray: Placement, half_width_mm: float, liner: Colour) -> None:
    _slab(picture, tray, (116, half_width_mm + 8), 18, (206, 212, 220), 7)
    _fill(picture, _rounded(tray, (110, half_width_mm + 2), 14), (132, 140, 152))
    _fill(picture, _rounded(tray, (105, half_width_mm - 3), 10), liner)


def _slab(
    picture: Pixels,
    at: Placement,
    half_size: Floats | tuple[float, float],
    radius: float,
    colour: Colour,
    thickness_px: int,
) -> None:
    outline = _rounded(at, half_size, radius)
    shadow = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(shadow, [(outline + np.array([3, thickness_px + 4])).astype(np.int32)], 80)
    light = cv2.cvtColor(255 - cv2.blur(shadow, (11, 11)), cv2.COLOR_GRAY2RGB)
    cv2.multiply(picture, light, dst=picture, scale=1 / 255)
    for drop in range(thickness_px, 0, -2):
        _fill(picture, outline + np.array([0, drop]), _dimmed(colour, 0.72))
    _fill(picture, outline, colour)


def _rounded(at: Placement, half_size: Floats | tuple[float, float], radius: float) -> Floats:
    angles = (np.arange(32) + 0.5) * math.pi / 16
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return at.pixels(np.sign(circle) * (np.asarray(half_size) - radius) + radius * circle)


def _fill(picture: Pixels, outline: Floats, colour: Colour) -> None:
    cv2.fillPoly(picture, [fixed_point(outline)], colour, cv2.LINE_AA, shift=4)


def _spotlight(centre: Floats) -> Floats:
    x = (np.arange(WIDTH, dtype=np.float32) - float(centre[0])) / 330
    y = (np.arange(HEIGHT, dtype=np.float32) - float(centre[1]) + 50) / 300
    return np.asarray(0.7 + 0.36 * np.outer(np.exp(-y * y), np.exp(-x * x)))


def _noise(random: np.random.Generator, columns: int, rows: int) -> Array:
    coarse = random.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def _shade(picture: Pixels, light: Array) -> None:
    cv2.multiply(picture, cv2.merge([light] * 3), dst=picture, dtype=cv2.CV_8U)


def _dimmed(colour: Colour, light: float) -> Colour:
    return colour[0] * light, colour[1] * light, colour[2] * light
