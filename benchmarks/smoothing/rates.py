"""The rates of stream/smoothing/tool_chain.py, as the real timelines give them."""

from collections import Counter
from itertools import pairwise, permutations
from pathlib import Path

from benchmarks.smoothing.procedures import FPS
from toolsight.stream.hands.states import EMPTY
from toolsight.stream.smoothing.tool_chain import BETWEEN_TOOLS
from toolsight.stream.timelines.frame_ranges import read_frame_ranges
from toolsight.stream.timelines.metrics import runs

LONGEST_BETWEEN_S = 3


def measure_rates(data: Path) -> dict[str, dict[str, float]]:
    """Changes per second in each phase. One is added to each count between two plain tools."""
    between = {tool: phase for phase, tool in BETWEEN_TOOLS.items()}
    seconds: dict[str, float] = Counter()
    changes: Counter[tuple[str, str]] = Counter()
    for path in sorted((data / "vts/timelines").glob("tools_*/*.txt")):
        timeline = runs(read_frame_ranges(path))
        phases: list[str] = []
        for run in timeline:
            phase, length_s = run.tool or EMPTY, (run.stop - run.start) / FPS
            if phase == EMPTY and phases and run != timeline[-1] and length_s < LONGEST_BETWEEN_S:
                phase = between.get(phases[-1], EMPTY)
            phases.append(phase)
            seconds[phase] += length_s
        changes.update(pairwise(phases))
    changes.update(permutations(seconds.keys() - BETWEEN_TOOLS.keys(), 2))
    return {
        old: {
            new: float(f"{changes[old, new] / seconds[old]:.2g}")
            for new in sorted(seconds)
            if changes[old, new]
        }
        for old in sorted(seconds)
    }
