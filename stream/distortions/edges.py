"""Compares where two pictures' edges lie, whatever their light."""

from typing import Final, Literal

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array
from toolsight.stream.distortions.sample import Sample

Edges = Array
"""[row, column, (x, y)] float32: the direction of the edge, of length 0 (flat) to 1."""
Place = Literal["here", "shifted", "unknown"]

TILE: Final = 15
SEARCH: Final = 8
"""Pixels of the small copy: a tenth of the picture's width."""
LEAST_SHIFT: Final = 1.4
CLEARLY_HERE: Final = 0.6
TILE_MATCH: Final = 0.65
TILE_ENERGY: Final = 12.0


def edges_of(sample: Sample) -> Edges:
    x, y = (gradient.astype(np.float32) for gradient in cv2.spatialGradient(sample.small_luma))
    length = cv2.magnitude(x, y)
    # Faint edges count for less, by the picture's own measure and never down to its noise.
    length += max(0.5 * cv2.mean(length, sample.shown)[0], 4.0)
    edges = cv2.merge([x / length, y / length])
    edges[sample.shown == 0] = 0
    return edges


def agreement(edges: Edges, reference: Edges) -> float:
    """The share of the reference's edges that the picture has too."""
    return float(np.vdot(edges, reference) / (np.vdot(reference, reference) + 1))


def place_of(edges: Edges, reference: Edges) -> Place:
    """Each tile of the reference is looked for nearby. Hands and people hide some, or move."""
    if agreement(edges, reference) >= CLEARLY_HERE:
        return "here"
    padded = cv2.copyMakeBorder(edges, *[SEARCH] * 4, cv2.BORDER_CONSTANT)
    here = shifted = tiles = 0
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
            # A straight edge also matches further along itself.
            elif scores[SEARCH, SEARCH] < 0.7 * best:
                shifted += 1
    if shifted >= max(3, 0.3 * tiles, 2 * here):
        return "shifted"
    return "here" if here >= max(1, 0.1 * tiles) else "unknown"
