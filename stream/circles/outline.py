"""What the default network reads and says, and the circles that follow from it.

The network gives a row of numbers for each cell of 4x4 pixels: whether a circle's outline passes
there, exactly where, where its centre lies, and how it is drawn.
"""

import math
from collections.abc import Iterator
from typing import Any, Final

import numpy as np

from toolsight.stream.circles.fit import Shape
from toolsight.stream.circles.geometry import Circle
from toolsight.stream.common.arrays import Array

CELL_PX: Final = 4
SIZE_MULTIPLE: Final = 8
NEAR_PX: Final = 3.0
"""A cell is on the outline if its middle is this near."""
CENTRE_UNIT_PX: Final = 16.0
CHANNELS: Final = 8
ON_OUTLINE, FILLED, LOG_HALF_WIDTH, LOG_SOFTNESS = 0, 5, 6, 7
TO_OUTLINE, TO_CENTRE = slice(1, 3), slice(3, 5)

MAX_DEVIATIONS: Final = 10.0
MIN_CELL_LOGIT: Final = -2.5
MIN_SEED_BELIEF: Final = 0.4
MIN_CELLS: Final = 3
MAX_CELLS: Final = 20_000
MAX_CANDIDATES: Final = 6
TOLERANCES_PX: Final = (4.0, 2.0, 1.0)
MIN_RADIUS_PX: Final = 3.0
CENTRE_PULL: Final = 0.002
"""The weight of the cells' guesses at the centre. It decides only where the arc is short."""


def standardized(pictures: Any) -> Any:
    """[..., height, width] floats at mean 0 and deviation 1, for arrays and tensors alike."""
    centred = pictures - pictures.mean(axis=(-2, -1), keepdims=True)
    deviation = (centred * centred).mean(axis=(-2, -1), keepdims=True) ** 0.5
    return (centred / (deviation + 1e-12)).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)


def network_input(picture: Array) -> Array:
    """[1, height, width, 1], padded with zeros to a size that the network takes."""
    height, width = picture.shape
    shape = height + -height % SIZE_MULTIPLE, width + -width % SIZE_MULTIPLE
    padded = np.zeros(shape, np.float32)
    padded[:height, :width] = standardized(picture)
    return padded[None, :, :, None]


def cell_middles(index: Any) -> Any:
    return index * CELL_PX + (CELL_PX - 1) / 2


def candidates(cells: Array, picture_shape: tuple[int, ...]) -> Iterator[Shape]:
    """The circles in [rows, columns, CHANNELS], starting with that of the surest cell.

    Points are complex numbers here, row + column * 1j, which keeps the array calls few.
    """
    table = cells.reshape(-1, CHANNELS)
    chosen = np.flatnonzero(table[:, ON_OUTLINE] > MIN_CELL_LOGIT)
    chosen = chosen[np.argsort(-table[chosen, ON_OUTLINE])[:MAX_CELLS]]
    table = table[chosen].astype(float)
    rows, cols = np.divmod(chosen, cells.shape[1])
    middles = cell_middles(rows) + 1j * cell_middles(cols)
    points = middles + table[:, TO_OUTLINE] @ (1, 1j)
    centres = middles + table[:, TO_CENTRE] @ (CENTRE_UNIT_PX, CENTRE_UNIT_PX * 1j)
    weights = _probability(table[:, ON_OUTLINE]) ** 2

    for _ in range(MAX_CANDIDATES):
        if np.count_nonzero(weights > MIN_SEED_BELIEF**2) < MIN_CELLS:
            return
        seed = weights.argmax()
        radius = max(abs(points[seed] - centres[seed]), MIN_RADIUS_PX)
        akin = abs(centres - centres[seed]) < 0.5 * radius + 2
        off = abs(abs(points - centres[seed]) - radius)
        members = akin & (off < 0.3 * radius + 2)
        votes = weights * members
        for tolerance in TOLERANCES_PX:
            centre, radius = _through(points, centres, votes)
            off = abs(abs(points - centre) - radius)
            akin = abs(centres - centre) < 0.5 * radius + 2
            votes = weights * akin / (1 + np.square(np.square(off / tolerance))) + 1e-9 * members
        weights = weights * ~(akin & (off < NEAR_PX) | members & (votes > 1e-8))
        weights[seed] = 0
        if radius >= MIN_RADIUS_PX:
            means = (votes @ table / votes.sum()).tolist()
            support = _support(cells, picture_shape, centre, radius)
            yield Shape(
                Circle(centre.real, centre.imag, radius, support),
                means[FILLED] > 0,
                min(math.exp(min(means[LOG_HALF_WIDTH], 5)), radius),
                min(math.exp(min(means[LOG_SOFTNESS], 5)), radius),
            )


def _probability(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _through(points: Array, centres: Array, votes: Array) -> tuple[complex, float]:
    """Kåsa's circle through weighted points, drawn slightly towards the guessed centres."""
    shares = votes / votes.sum()
    mean = complex(shares @ points)
    offsets = points - mean
    weighted = shares * offsets
    squares = (offsets * offsets.conj()).real
    spread, skew = float(shares @ squares), complex(weighted @ offsets)
    guess = complex(shares @ centres) - mean
    pull = 2 * CENTRE_PULL * (spread + abs(guess) ** 2) + 1e-9
    # The normal equations are (spread + pull) * c + skew * conj(c) = target.
    target, diagonal = complex(weighted @ squares) + pull * guess, spread + pull
    centre = (diagonal * target - skew * target.conjugate()) / (diagonal**2 - abs(skew) ** 2)
    return mean + centre, math.sqrt(spread + abs(centre) ** 2)


_AROUND: Final = np.exp(2j * np.pi * np.arange(64) / 64)


def _support(cells: Array, picture_shape: tuple[int, ...], centre: complex, radius: float) -> float:
    """The network's mean belief along the part of the outline that lies in the picture."""
    around = centre + (0.5 + 0.5j) + radius * _AROUND
    rows, cols = around.real, around.imag
    seen = (rows >= 0) & (rows < picture_shape[0]) & (cols >= 0) & (cols < picture_shape[1])
    index = (rows[seen] / CELL_PX).astype(int), (cols[seen] / CELL_PX).astype(int), ON_OUTLINE
    # An arc under an eighth of a turn hardly tells a circle from any other curve.
    return float(_probability(cells[index]).sum()) / max(len(index[0]), len(_AROUND) // 8)
