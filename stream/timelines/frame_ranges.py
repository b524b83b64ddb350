"""One hand's timeline as lines of `first_frame last_frame tool`, the VTS data set's format."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from toolsight.stream.errors import InputError
from toolsight.stream.hands.states import EMPTY
from toolsight.stream.text.reading import canonical_name, read_text

TOOL_OF_CODE: Final = {"t0": EMPTY, "t1": "needle_driver", "t2": "forceps", "t3": "scissors"}
LOOKS_LIKE_A_RANGE: Final = re.compile(r"^[-.:0-9]+ | [tT][0-9]$")
MAX_FRAME: Final = 20_000_000
"""More than three days at 60 frames a second."""


def read_frame_ranges(path: Path) -> list[str | None]:
    """The tool in each frame from 0 to the last one named; None where no line covers it.

    A tool is a code from T0 to T3, or a name. Text above the first range is a title.
    """
    tools: list[str | None] = []
    for first, last, tool, line in sorted(_ranges(path)):
        if first < len(tools):
            raise InputError(
                f"{path}, line {line}: frame {first} is also in another line's range "
                "(a range includes its last frame)"
            )
        tools += [None] * (first - len(tools)) + [tool] * (last + 1 - first)
    if not tools:
        raise InputError(f"{path} holds no line such as '0 296 T1': first frame, last frame, tool")
    return tools


def frame_ranges_text(ranges: Iterable[tuple[int, int, str | None]]) -> str:
    """From first frame, last frame and tool. A tool without a code keeps its name."""
    codes = {tool: code.upper() for code, tool in TOOL_OF_CODE.items()}
    lines = (f"{first} {last} {codes.get(tool, tool)}\n" for first, last, tool in ranges if tool)
    return "".join(lines)


def _ranges(path: Path) -> list[tuple[int, int, str, int]]:
    ranges: list[tuple[int, int, str, int]] = []
    for line, text in enumerate(read_text(path).split("\n"), 1):
        cells = re.findall(r"""[^\s,;|"']+""", text.partition("#")[0])
        numbers = [re.fullmatch(r"(-?[0-9]{1,12})(\.0+)?", cell) for cell in cells[:2]]
        if not cells or not (ranges or LOOKS_LIKE_A_RANGE.search(" ".join(cells))):
            continue
        tool = canonical_name(" ".join(cells[2:]))
        frames = [int(number[1]) for number in numbers if number]
        if len(frames) < 2 or not tool[:1].isalpha():
            cause = f"expected first frame, last frame and tool, not {text.strip()[:60]!r}"
        elif not 0 <= frames[0] <= frames[1] <= MAX_FRAME:
            cause = f"frames must rise, from 0 to at most {MAX_FRAME}, not {frames[0]} {frames[1]}"
        elif tool not in TOOL_OF_CODE and re.fullmatch(r"t\d+(_.*)?", tool):
            cause = f"{' '.join(cells[2:])!r} is no tool: write T0, T1, T2, T3 or the tool's name"
        else:
            ranges.append((frames[0], frames[1], TOOL_OF_CODE.get(tool, tool), line))
            continue
        raise InputError(f"{path}, line {line}: {cause}")
    return ranges
