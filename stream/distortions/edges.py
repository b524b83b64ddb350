"""Compares where two pictures' edges lie, whatever their light."""

from typing import Final, Literal

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Pixels

Edges = Array
"""[row, column, (x, y)] float32: the direction of the edge, of length 0 (flat) to 1."""
Place = Literal["here", "shifted", "covered", "unknown"]
"""`covered`: too little is in sight to tell. `unknown`: nothing in sight is recognised."""

TILE: Final = 15
SEARCH: Final = 8
"""Pixels of the small copy: a tenth of the picture's width."""
LEAST_SHIFT: Final = 1.4
CLEARLY_HERE: Final = 0.6
PARTLY_HERE: Final = 0.3
TILE_MATCH: Final = 0.65
TILE_ENERGY: Final = 12.0
RIGID_TILES_WH: Final = (5, 4)
RIGID_MATCH: Final = 0.9
RIGID_SHARE: Final = 0.15


def edges_of(small_luma: Pixels, shown: Pixels) -> Edges:
    x, y = (gradient.astype(np.float32) for gradient in cv2.spatialGradient(small_luma))
    length: Array = cv2.magnitude(x, y)
    # Faint edges count for less, by the picture's own measure and never down to its noise.
    length += max(0.5 * cv2.mean(length, shown)[0], 4.0)
    return cv2.copyTo(cv2.merge([x / length, y / length]), shown)


def agreement(edges: Edges, reference: Edges) -> float:
    """The share of the reference's edges that the picture has too."""
    return float(np.vdot(edges, reference) / (np.vdot(reference, reference) + 1))


def place_of(edges: Edges, reference: Edges) -> Place:
    """Each tile of the reference is looked for nearby. Hands and people hide some, or move."""
    if (agreed := agreement(edges, reference)) >= CLEARLY_HERE:
        return "here"
    padded = cv2.copyMakeBorder(edges, SEARCH, SEARCH, SEARCH, SEARCH, cv2.BORDER_CONSTANT)
    here = in_middle = shifted = tiles = 0
    for top in range(0, len(reference) - TILE + 1, TILE):
        for left in range(2, reference.shape[1] - TILE + 1, TILE):
            tile = reference[top : top + TILE, left : left + TILE]
            if np.vdot(tile, tile) < TILE_ENERGY:
                continue
            around = padded[top : top + TILE + 2 * SEARCH, left : left + TILE + 2 * SEARCH]
            scores = cv2.matchTemplate(around, tile, cv2.TM_CCORR_NORMED)
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            tiles += 1
            if best < TILE_MATCH:
                continue
            if np.hypot(x - SEARCH, y - SEARCH) < LEAST_SHIFT:
                here += 1
                # A twist or a zoom leaves the middle where it was.
                in_middle += 0 < top < len(reference) - TILE and TILE < left < 4 * TILE
            # A straight edge also matches further along itself.
            elif scores[SEARCH, SEARCH] < 0.7 * best:
                shifted += 1
    if shifted >= max(3, 0.3 * tiles, 2 * (here - in_middle)):
        return "shifted"
    if here >= max(1, 0.1 * tiles) or (agreed >= PARTLY_HERE and shifted < 2):
        return "here"
    textured = tile_products(edges, edges, (10, 6)) > 0.12
    return "covered" if agreed >= 0.1 and textured.mean() < 0.7 else "unknown"


def is_rigid(edges: Edges, other: Edges) -> bool:
    """Whether some parts are alike to a fraction of a pixel, which no hand-held camera manages."""
    shared, own, others = (
        tile_products(a, b, RIGID_TILES_WH)
        for a, b in ((edges, other), (edges, edges), (other, other))
    )
    energy = (own + others) / 2
    textured = energy > 0.05
    alike = textured & (shared > RIGID_MATCH * energy)
    return bool(alike.sum() >= max(2, RIGID_SHARE * textured.sum()))


def tile_products(edges: Edges, other: Edges, tiles_wh: tuple[int, int]) -> Array:
    return np.asarray(cv2.resize(edges * other, tiles_wh, interpolation=cv2.INTER_AREA).sum(2))
