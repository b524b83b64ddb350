"""Hand and tool, read from class names such as `Left_Needle_driver`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from toolsight.stream.errors import ModelError
from toolsight.stream.hands.states import EMPTY, SIDES, Side


def split_class_name(name: str) -> tuple[Side, str] | None:
    """`Left_Needle_driver`, `needle driver (left)` -> ("left", "needle_driver")."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    sides = [side for side in SIDES if side in words]
    if len(sides) != 1:
        return None
    return sides[0], "_".join(word for word in words if word not in (sides[0], "hand")) or EMPTY


@dataclass(frozen=True)
class HandClasses:
    tools: tuple[str, ...]
    class_ids: tuple[tuple[int | None, ...], ...]
    """[hand][tool] -> class id, or None where the model lacks that pair."""

    @classmethod
    def from_names(cls, names: Sequence[str]) -> "HandClasses":
        """Classes that name no hand are left out."""
        pairs = [split_class_name(name) for name in names]
        tools = tuple(dict.fromkeys(pair[1] for pair in pairs if pair))
        if not tools:
            raise ModelError(
                f"no class names a hand and its tool, as Left_Forceps does: {list(names)[:5]}"
            )
        class_ids = tuple(
            tuple(pairs.index((side, tool)) if (side, tool) in pairs else None for tool in tools)
            for side in SIDES
        )
        return cls(tools, class_ids)
