"""Hand and tool, read from class names such as `Left_Needle_driver`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from toolsight.stream.errors import ModelError
from toolsight.stream.hands.states import EMPTY, SIDES, Side
from toolsight.stream.text.reading import words_of

SHORT_SIDES: Final[dict[str, Side]] = {
    **dict.fromkeys(("l", "lh", "lt", "lhand", "lefthand"), "left"),
    **dict.fromkeys(("r", "rh", "rt", "rhand", "righthand"), "right"),
}


def split_class_name(name: str) -> tuple[Side, str] | None:
    """`Left_Needle_driver`, `needle driver (left)`, `L_needle_driver` -> left, needle_driver."""
    words = words_of(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^[LR])(?=[A-Z][a-z])", " ", name).lower())
    sides: dict[str, Side] = {side: side for side in SIDES if side in words}
    # A short form counts only at either end, and without a long one: `Right_L_hook`.
    ends = {word: SHORT_SIDES[word] for word in words[:1] + words[-1:] if word in SHORT_SIDES}
    if len(named := sides or ends) != 1:
        return None
    ((side_word, side),) = named.items()
    return side, "_".join(word for word in words if word not in (side_word, "hand")) or EMPTY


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
