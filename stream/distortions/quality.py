"""Measures a picture's light, contrast and sharpness, and names what is wrong with them."""

from typing import Final, NamedTuple

import cv2
import numpy as np

from toolsight.stream.common.arrays import Array, Floats, Pixels
from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.distortions.sample import Sample

TILES_WH: Final = (8, 6)
EDGE_SPAN: Final = 6
"""An edge is sharp if it does in one pixel most of what it does in this many."""
LEAST_EDGE: Final = 16
"""A tile with no stronger edge says nothing about focus."""
BURNT_LEVEL: Final = 250
BORDER_LEVEL: Final = 12
"""Darker pixels may be a scope's border or black bars, which no smoke reaches."""


class Quality(NamedTuple):
    """Levels run from 0 to 255."""

    mean: float
    highlights: float
    """The level that 3% of the picture exceeds."""
    burnt: float
    """The share of the picture in which a colour is at its limit."""
    veil: float
    """The weakest colour of the darkest parts. Smoke and fog add white to it."""
    contrast: float
    colour: float
    """The mean difference between a pixel's strongest and weakest colour."""
    detail: float
    """The height of the stronger edges."""
    sharpness: float
    """Of the sharper tiles: about 0.8 for a crisp edge, and 0.17 for the softest."""


class Tiles(NamedTuple):
    level: Floats
    edge: Floats
    """The largest step between neighbouring pixels. 0 beside a mask."""


def measure(sample: Sample) -> tuple[Quality, Tiles]:
    red, green, blue = cv2.split(sample.small_rgb)
    strongest, weakest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    inside = cv2.bitwise_and(cv2.compare(strongest, BORDER_LEVEL, cv2.CMP_GT), sample.shown)  # type: ignore[call-overload]
    mean, contrast = cv2.meanStdDev(sample.small_luma, mask=sample.shown)
    levels = _shares_below(strongest, sample.shown)
    edges, wide_edges = _tile_edges(sample, 1), _tile_edges(sample, EDGE_SPAN)
    textured = wide_edges >= LEAST_EDGE
    ratios = np.sort(edges[textured] / wide_edges[textured])
    quality = Quality(
        mean=max(float(mean[0, 0]) - 16, 0) * 255 / 219,
        highlights=float(levels.searchsorted(0.97)),
        burnt=float(1 - levels[BURNT_LEVEL - 1]),
        veil=float(_shares_below(weakest, inside).searchsorted(0.02)),
        contrast=float(contrast[0, 0]) * 255 / 219,
        colour=cv2.mean(cv2.subtract(strongest, weakest), sample.shown)[0],
        detail=float(np.sort(wide_edges, None)[-4]),
        sharpness=float(ratios[int(0.75 * len(ratios))]) if len(ratios) else 0.0,
    )
    tile_levels = cv2.resize(sample.small_luma, TILES_WH, interpolation=cv2.INTER_AREA)
    return quality, Tiles(tile_levels.astype(np.float32), edges)


def _shares_below(levels: Array, where: Array) -> Floats:
    counts: Floats = cv2.calcHist([levels], [0], where, [256], [0, 256]).ravel().cumsum()
    return counts / max(counts[-1], 1)


def _tile_edges(sample: Sample, span: int) -> Floats:
    """The largest difference in each tile between two pixels that are `span` apart."""
    luma, steps = sample.luma, np.zeros_like(sample.luma)
    corner = luma[:-span, :-span]
    across, down = (
        cv2.absdiff(corner, luma[:-span, span:]),
        cv2.absdiff(corner, luma[span:, :-span]),
    )
    cv2.max(across, down, steps[:-span, :-span])
    # Down to the small copy's rows, where the masks are known.
    rows: Pixels = steps.reshape(len(sample.shown), -1, steps.shape[1]).max(1)
    rows &= sample.shown.repeat(rows.shape[1] // sample.shown.shape[1], 1)
    columns = rows.reshape(TILES_WH[1], -1, rows.shape[1]).max(1)
    edges: Floats = columns.reshape(*TILES_WH[::-1], -1).max(2).astype(np.float32)
    return edges


def fault_by_itself(now: Quality) -> PictureFault | None:
    """For a picture with nothing to compare it with. Only a plain fault is named."""
    if now.burnt > 0.45:
        return "overexposed"
    if now.highlights < 100 and now.mean < 65 and now.detail < 90:
        return "dark"
    # An X-ray has no black either, nor do crisp things on a plain, pale cloth.
    if now.veil > 48 + 1.3 * now.contrast and now.colour > 1 and now.detail < 5 * now.contrast:
        return "hazy"
    if now.sharpness < 0.37:
        return "out_of_focus"
    return None


def fault_against(now: Quality, normal: Quality) -> PictureFault | None:
    """In this order, since a burnt-out picture is also veiled, and a veiled one also soft."""
    burnt, gain = now.burnt - normal.burnt, now.mean / max(normal.mean, 1)
    peak = now.highlights / max(normal.highlights, 1)
    # The second case is a field under a lamp, of which little is lit at all.
    if (burnt > 0.15 and gain > 1.3) or (burnt > 0.05 and gain > 1.6):
        return "overexposed"
    if (peak < 0.65 and gain < 0.6) or (peak < 0.85 and gain < 0.5):
        return "dark"
    if now.veil > normal.veil + 30 and now.contrast < 0.85 * normal.contrast:
        return "hazy"
    if now.sharpness < 0.62 * normal.sharpness:
        return "out_of_focus"
    return None
