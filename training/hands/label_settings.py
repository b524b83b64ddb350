"""What `toolsight label` is asked for. Nothing heavy is imported, so `--help` can show it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from toolsight.stream.errors import SettingsError
from toolsight.stream.hands.states import EMPTY, SIDES
from toolsight.stream.text.reading import canonical_name

DEFAULT_FRAMES: Final = 50
MAX_FRAMES: Final = 1000
MAX_TOOLS: Final = 100
MAX_TOOL_LETTERS: Final = 50
"""With its hand, a name then fits CVAT's 64 characters."""


def tool_names(given: Iterable[str]) -> tuple[str, ...]:
    """From `"scalpel, clamp"` or a list of such texts."""
    text = given if isinstance(given, str) else ",".join(given)
    return tuple(name for name in re.split("[,;]", text) if name.strip())


@dataclass(frozen=True)
class LabelSettings:
    frames: int = DEFAULT_FRAMES
    """How many to pick from each video."""
    tools: tuple[str, ...] = ()
    """The data set's tools, in place of the model's. The empty hand is always added."""

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= MAX_FRAMES:
            raise SettingsError(f"pick 1 to {MAX_FRAMES} frames a video, not {self.frames}")
        if len(self.tools) > MAX_TOOLS:
            raise SettingsError(f"{len(self.tools)} tools are more than the limit of {MAX_TOOLS}")
        for tool in self.tools:
            name = canonical_name(tool)
            if not 1 <= len(name) <= MAX_TOOL_LETTERS:
                raise SettingsError(f"a tool's name has 1 to {MAX_TOOL_LETTERS} letters: {tool!r}")
            if {*SIDES, "hand"} & set(name.split("_")):
                raise SettingsError(
                    f"{tool!r}: name the tool without 'left', 'right' or 'hand', which class "
                    "names keep for the hand (write rightangle, for example)"
                )

    def tools_given(self, model_tools: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*map(canonical_name, self.tools or model_tools), EMPTY]))
