"""One colour per tool, for videos, reports and plots."""

import zlib
from typing import Final

Rgb = tuple[int, int, int]

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
KNOWN: Final[dict[str | None, Rgb]] = {
    "scissors": (213, 94, 0),
    "needle_driver": (0, 114, 178),
    "forceps": (0, 158, 115),
    "empty": (176, 182, 190),
    None: (72, 76, 84),
}
OTHERS: Final[tuple[Rgb, ...]] = (
    (230, 159, 0),
    (86, 180, 233),
    (204, 121, 167),
    (240, 228, 66),
    (136, 34, 85),
    (153, 153, 51),
    (51, 34, 136),
    (140, 86, 75),
    (170, 68, 153),
    (68, 170, 153),
    (238, 102, 119),
)


def tool_colour(tool: str | None) -> Rgb:
    """None is the unknown tool. A user's own tool keeps its colour from run to run."""
    return KNOWN.get(tool) or OTHERS[zlib.crc32(str(tool).encode()) % len(OTHERS)]
