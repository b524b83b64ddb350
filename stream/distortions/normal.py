"""What a feed's picture is usually like. No I/O, thread or clock."""

from typing import Final, NamedTuple

import numpy as np

from toolsight.stream.distortions.kinds import PictureFault
from toolsight.stream.distortions.quality import Quality, Tiles, fault_against, fault_by_itself

MEMORY_CHECKS: Final = 600
"""Long, or a lens that fogs over a minute would become normal."""
UNCHANGED_SHARE: Final = 0.2
LEAST_STEP: Final = 12
SAME_SCENE_CORRELATION: Final = 0.4


class Judgement(NamedTuple):
    fault: PictureFault | None
    same_scene: bool = True
    """Whether light and dark still lie where they did. They do not behind a hand."""


class NormalPicture:
    def __init__(self, trusted: bool = False) -> None:
        """`trusted` takes the first picture as normal, however it looks."""
        self._trusted, self._count = trusted, 0
        self._quality = np.zeros(len(Quality._fields))
        self._tiles: Tiles | None = None

    def judge(self, quality: Quality, tiles: Tiles) -> Judgement:
        """Learns from the picture if nothing is wrong with it."""
        if self._tiles is None:
            fault = None if self._trusted else fault_by_itself(quality)
        else:
            fault = fault_against(quality, Quality(*self._quality.tolist()))
        if fault is None:
            self._learn(quality, tiles)
        elif self._tiles is not None:
            if _partly_unchanged(tiles, self._tiles):
                return Judgement(None)
            return Judgement(fault, _same_scene(tiles, self._tiles))
        return Judgement(fault)

    def _learn(self, quality: Quality, tiles: Tiles) -> None:
        self._count = min(self._count + 1, MEMORY_CHECKS)
        self._quality += (np.array(quality) - self._quality) / self._count
        level, edge = self._tiles or tiles
        self._tiles = Tiles(
            level + (tiles.level - level) / self._count, edge + (tiles.edge - edge) / self._count
        )


def _partly_unchanged(now: Tiles, normal: Tiles) -> bool:
    """A lamp, a shadow or a hand changes part of the picture; a fault changes all of it."""
    textured = normal.edge >= LEAST_STEP
    same_level = abs(now.level - normal.level) < 0.1 * normal.level
    same_edge = abs(now.edge - normal.edge) < 0.2 * normal.edge
    return bool((textured & same_level & same_edge).sum() > UNCHANGED_SHARE * textured.sum())


def _same_scene(now: Tiles, normal: Tiles) -> bool:
    a, b = now.level - now.level.mean(), normal.level - normal.level.mean()
    return bool((a * b).sum() > SAME_SCENE_CORRELATION * np.sqrt((a * a).sum() * (b * b).sum()))
